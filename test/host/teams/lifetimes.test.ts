import { expect, test } from "vitest";
import { application, start } from "../gate/application.ts";

const [hour, day] = [3600, 86_400];

test.each([
  ["a week's ttl", { ttl: 7 * day }, "confirm", 7 * day, hour],
  ["policy's ttl", {}, { verdict: "confirm", ttl: 2 * day }, 2 * day, hour],
  ["policy's yesTtl", {}, { verdict: "confirm", ttl: 2 * day, yesTtl: day }, 2 * day, day],
  ["a short yesTtl", {}, { verdict: "confirm", yesTtl: 30 }, 600, 30],
  ["a yesTtl that outlasts the question", {}, { verdict: "confirm", yesTtl: day }, 600, day],
])(
  "with %s, the prompt says how long a yes lasts, and it lasts just that long",
  async (_, options, pay, ttl, yesTtl) => {
    for (const [wait, status] of [
      [yesTtl - 1, "succeeded"],
      [yesTtl, "expired"],
    ]) {
      const app = application({ ...options, risk: { pay } });
      const prompt = await app.ask();
      expect(prompt).toMatchObject({ expiresAt: start + ttl, yesTtl });
      app.clock.now += 60;
      await app.answer(prompt);
      app.clock.now += wait;
      expect(await app.deploy({ ttl: 5 }).status()).toBe(status);
    }
  },
);

test("a yes that was never used reads as expired everywhere", async () => {
  const app = application({ ttl: 7 * day });
  const prompt = await app.ask();
  await app.answer(prompt);
  app.clock.now += hour;
  expect((await app.host.calls({ status: "ready" })).calls).toEqual([]);
  expect(await app.answer(prompt)).toMatchObject({ refusal: "too_late", message: expect.stringContaining("expired") });
  expect(await app.host.history(prompt.id)).toMatchObject({ status: "expired" });
  expect((await app.host.calls({ status: "expired" })).calls).toMatchObject([{ id: prompt.id }]);
  expect(app.events.filter(({ type }) => type === "ended")).toMatchObject([{ status: "expired" }]);
});

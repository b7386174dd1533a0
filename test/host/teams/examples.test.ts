import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { startService } from "../../../docs/examples/teams/background.ts";
import { memoryStore } from "../../../src/stores/memory.ts";
import { outputOf } from "../../docs/run-example.ts";
import { alice, bob, secret } from "../gate/application.ts";

test("the team's example prints what its comments say, in order", async () => {
  const comments = [...readFileSync("docs/examples/teams/team.ts", "utf8").matchAll(/console\.log.*; \/\/ (.*)/g)];
  let rest = await outputOf("teams/team.ts");
  for (const [, comment] of comments) {
    expect(rest).toContain(comment);
    rest = rest.slice(rest.indexOf(comment));
  }
  expect(comments).toHaveLength(10);
});

test("the background service tells each approver, and runs the call once when one of them agrees", async () => {
  const posts = [];
  const chat = createServer(async (request, response) => response.end(`${posts.push(await json(request))}`));
  await new Promise((resolve) => chat.listen(0, "127.0.0.1", resolve));
  vi.stubEnv("COUNTERSIGN_SECRET", secret);
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  const addresses = { webhook: `http://127.0.0.1:${chat.address().port}/`, inbox: "https://approve.example.com" };
  const store = memoryStore();
  const [first, second] = [startService(store, addresses), startService(store, addresses)];
  onTestFinished(() => second.worker.stop().finally(() => chat.close()));

  const args = { release: "<!channel> v2" };
  await first.gate.agent.dispatch({ principal: alice, key: "turn-1", tool: "deploy", args, background: true });
  await first.worker.stop();
  const text = "A call of deploy waits for your answer: https://approve.example.com";
  await expect.poll(() => posts.map(({ to }) => to).sort(), { timeout: 30_000 }).toEqual(["bob", "carol"]);
  expect(posts.map((post) => post.text)).toEqual([text, text]);

  const [{ id, digest }] = await second.gate.human.pending(bob);
  await second.gate.human.respond({ id, digest, by: bob, response: "affirmative" });
  await expect.poll(() => log.mock.calls, { timeout: 30_000 }).toEqual([["turn-1", "succeeded"]]);
});

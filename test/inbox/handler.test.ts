import { describe, expect, test } from "vitest";
import { z } from "zod";
import { StoreError, secret } from "../../src/host/index.ts";
import { createInbox } from "../../src/inbox/index.ts";
import { passkeys } from "../../src/passkeys/index.ts";
import { alice, application, bob, call, secret as gateSecret } from "../host/gate/application.ts";
import { directoryOf, origin, signingTeam } from "../receipts/team.ts";

/** An inbox at /approvals, and a visitor who follows redirects. */
function visiting(gate, options = {}) {
  const errors = [];
  const login = ({ headers }) => headers.has("user") && { tenant: "acme", subject: headers.get("user") };
  const inbox = createInbox({ gate, origin, path: "/approvals", login, onError: (e) => errors.push(e), ...options });
  async function open(path, { form, user = "alice", headers = {} } = {}) {
    const init = form ? { method: "POST", body: new URLSearchParams(form) } : {};
    const sent = Object.entries({ user, origin, ...headers }).filter(([, value]) => value);
    const address = new URL(path, `${origin}/approvals/`);
    const response = await inbox(new Request(address, { ...init, headers: sent }));
    if (response.status === 303) return open(response.headers.get("location"), { user });
    const html = (await response.text()).replace(/<(script|style)[^>]*>.*?<\/\1>/gs, "");
    const text = html
      .replace(/<\/?(bdi|wbr|span)[^>]*>/g, "")
      .replace(/(<[^>]*>|\s)+/g, " ")
      .replaceAll("&quot;", '"');
    return { status: response.status, headers: response.headers, html, text };
  }
  const send = ({ id, digest }, response, { form, ...more } = {}) =>
    open(`call?id=${id}`, { form: { digest, response, ...form }, ...more });
  return { inbox, open, send, errors };
}

describe("each answer's page names the call and says what happened", () => {
  test("a no after the payment says that it ran, and a yes after a no says that it did not", async () => {
    const app = application();
    const { send } = visiting(app);
    const [paid, stopped] = [await app.ask(), await app.ask(call({ args: { to: "y" } }))];
    expect((await send(paid, "affirmative")).text).toMatch(/Approved, not yet run.*Pay someone.*"x"/);
    await app.status();
    const lateNo = await send(paid, "negative");
    expect(lateNo.text).toMatch(/Your no came too late.*Ran and succeeded.*Pay someone.*"x"/);

    expect((await send(stopped, "negative")).text).toMatch(/Declined It did not run, and never will.*"y"/);
    const lateYes = await send(stopped, "affirmative");
    expect(lateYes.text).toMatch(/Your yes came too late.*It did not run, and never will.*"y"/);
    expect([lateNo.status, lateYes.status, app.runs.length]).toEqual([409, 409, 1]);
  });

  test("a yes that has expired unused no longer reads as approved, wherever it is looked at", async () => {
    const app = application();
    const { open, send } = visiting(app);
    const [unused, unanswered] = [await app.ask(), await app.ask(call({ key: "c2" }))];
    await send(unused, "affirmative");
    app.clock.now += 3600;
    for (const page of [await open("history"), await open(`call?id=${unused.id}`), await send(unused, "affirmative")]) {
      expect(page.text).toContain("Approved, but expired unused");
      expect(page.text).not.toContain("not yet run");
    }
    expect((await send(unanswered, "affirmative")).text).toMatch(/came too late.*Expired without approval/);
  });

  test("a no, or taking it back, stops a call that has its yes, and the agent reads the reason", async () => {
    for (const response of ["negative", "withdraw"]) {
      const app = application();
      const { send } = visiting(app);
      const prompt = await app.ask();
      await send(prompt, "affirmative");
      expect((await send(prompt, response, { form: { reason: "Not\r\nyet" } })).text).toContain("Taken back");
      expect((await app.agent.dispatch(call())).message).toContain('"Not\\nyet"');
    }
  });

  test("a yes with a reason beside it is no yes, and the reason is kept in its box", async () => {
    const app = application();
    const page = await visiting(app).send(await app.ask(), "affirmative", { form: { reason: "Only half" } });
    expect(page.text).toMatch(/Your yes was not recorded.*Needs your answer.*Only half/);
    expect(await app.status()).toBe("confirmation_required");
  });

  test("a failure, an unknown outcome and a pruned call are each told apart", async () => {
    const errors = { failed: new Error("no"), unknown: new DOMException("slow", "TimeoutError") };
    const app = application({}, { run: ({ to }) => Promise.reject(errors[to]) });
    const { open } = visiting(app);
    const ids = {};
    for (const to of ["failed", "unknown"]) {
      ids[to] = (await app.ask(call({ args: { to } }))).id;
      await app.approve(call({ args: { to } }));
      await app.status(call({ args: { to } }));
    }
    expect((await open("history")).text).toMatch(/Outcome unknown to "unknown".*Ran and failed to "failed"/);
    app.clock.now += 1;
    await app.host.prune({ olderThan: 0 });
    expect((await open(`call?id=${ids.failed}`)).text).toMatch(/Was started.*A call of "pay".*"alice" said yes/);
  });

  test("under another secret, an old page's answer gets plain words and not a bare error", async () => {
    const app = application();
    const prompt = await app.ask();
    const { open, send } = visiting(app.deploy({ secret: "fedcba9876543210fedcba9876543210" }));
    expect(await send(prompt, "affirmative")).toMatchObject({
      status: 404,
      text: expect.stringContaining("no such call"),
    });
    expect([(await open("")).status, (await open("history")).status]).toEqual([200, 200]);
    expect(app.faults()).toContain("a stored call cannot be used");
  });
});

describe("an edit", () => {
  const schema = z.object({
    to: z.string(),
    euros: z.number().transform((euros) => euros * 100),
    pin: secret(z.string()),
  });
  async function editing(args = { to: "x", euros: 5, pin: "7391" }, options = {}, inboxOptions = {}) {
    const app = application(options, { schema });
    const { id, digest } = await app.ask(call({ args }));
    const visitor = visiting(app, inboxOptions);
    const edit = (boxes, query = "") => visitor.open(`edit?id=${id}${query}`, { form: { digest, ...boxes } });
    return { ...visitor, app, id, edit };
  }

  test("starts from what was sent, keeps the secret unseen, and needs its own yes", async () => {
    const { app, id, open, edit } = await editing();
    const form = await open(`edit?id=${id}`);
    expect(form.text).toContain("to x euros JSON 5 pin is secret");
    expect(form.html + (await open(`edit?id=${id}&as=json`)).html).not.toContain("7391");
    expect((await edit({ box0: "y", box1: "5" })).text).toMatch(/Needs your answer.*edited by "alice".*"y" euros 500 /);
    await app.answer((await app.human.pending(alice))[0]);
    await app.host.resume(id);
    expect(app.runs).toEqual([{ to: "y", euros: 500, pin: "7391" }]);
    expect((await edit({ box0: "z" })).text).toMatch(/Your edit came too late.*See the edit.*Replaced by an edit/);
  });

  test("that is unfit says why, keeps what was typed, and leaves the question open", async () => {
    const { app, id, edit } = await editing();
    expect((await edit({ box0: "typed", box1: "5,50" })).text).toMatch(/"euros" is not JSON.*typed.*5,50/);
    expect(await edit({ box1: '"five"' })).toMatchObject({
      status: 422,
      text: expect.stringMatching(/The edit was refused.*expected number/),
    });
    expect((await edit({ box0: '{"to":"y","to":"z","euros":1}' }, "&as=json")).status).toBe(422);
    expect(await app.human.pending(alice)).toMatchObject([{ id }]);
  });

  test("that policy puts to someone else says so", async () => {
    const risk = ({ args }) => ({ verdict: "confirm", approver: args.to === "x" ? "bob" : "carol" });
    const app = application({ risk });
    const { id, digest } = await app.ask();
    const page = await visiting(app).open(`edit?id=${id}`, { form: { digest, box0: "y" }, user: "bob" });
    expect(page.text).toMatch(/for other people to answer.*Replaced by an edit/);
  });

  test("shows as JSON a text that a browser would change", async () => {
    const { id, open } = await editing({ to: "a\r\nb\u202e", euros: 5, pin: "7391" });
    expect((await open(`edit?id=${id}`)).text).toContain('to JSON "a\\r\\nb\\u202e"');
  });

  test("is given the application's context, and is offered only where the gate has the tool", async () => {
    const risk = ({ context }) => (context?.editor === "alice" ? "deny" : "confirm");
    const { app, open, edit } = await editing(undefined, { risk }, { context: (_, by) => ({ editor: by.subject }) });
    expect((await edit({ box0: "y" })).text).toContain("not permitted");
    expect((await open("")).text).toContain("Decline Edit Approve");
    expect((await visiting(app.deploy({ tools: {} })).open("")).text).toContain("Decline Approve");
  });
});

test("a grant is made only if it is ticked, and is then listed until it is revoked", async () => {
  const app = application({}, { grant: { label: ({ to }) => `<b>to ${to}`, uses: 3 } });
  const { open, send } = visiting(app);
  await send(await app.ask(), "affirmative");
  expect((await open("grants")).text).toContain("No standing grant");
  await send(await app.ask(call({ key: "c2" })), "affirmative", { form: { grant: "on" } });
  expect(await app.status(call({ key: "c3" }))).toBe("succeeded");
  const { text, html } = await open("grants");
  expect(text).toContain('"&lt;b&gt;to x" Allows 2 more calls of "pay"');

  const [, action] = /action="([^"]*)"/.exec(html);
  expect((await open(action, { form: {}, user: "bob" })).status).toBe(409);
  expect((await open(action, { form: {} })).text).toMatch(/to x" is revoked.*No standing grant/);
  expect(await app.status(call({ key: "c4" }))).toBe("confirmation_required");
});

test("a question that must be signed has no Approve until the person has a key, and takes no bare yes", async () => {
  const team = signingTeam();
  const prompt = await team.ask();
  const { open, send } = visiting(team, {
    passkeys: passkeys({ origin, secret: gateSecret, directory: directoryOf(team.keys) }),
  });
  expect((await open("", { user: "bob" })).text).toContain("Approve with passkey");
  expect((await open("", { user: "dan" })).text).toContain("Add a passkey to approve");
  expect((await visiting(team).open("", { user: "bob" })).text).toContain("cannot approve here");
  expect((await send(prompt, "affirmative", { user: "bob" })).text).toMatch(/not recorded.*0 of 2 agreed/);
});

describe("size", () => {
  test("a long question has its buttons only on the page that shows all of it", async () => {
    const app = application();
    const to = `${"word ".repeat(200_000)}end`;
    const { id } = await app.ask(call({ args: { to } }));
    const { open } = visiting(app);
    const list = await open("");
    expect([list.html.length < 5000, list.html.includes("<button")]).toEqual([true, false]);
    expect((await open(`card?id=${id}&as=update`)).html.length).toBeLessThan(5000);
    const { text } = await open(`call?id=${id}`);
    expect([text.includes(to), text.includes("Decline Approve")]).toEqual([true, true]);
  });

  test("every one of many questions is reached by the links, and so is every one in the history", async () => {
    const app = application();
    const prompts = [];
    for (let n = 0; n < 120; n++) prompts.push(await app.ask(call({ key: `c${n}` })));
    const { open } = visiting(app);
    async function idsFrom(path) {
      const { html } = await open(path);
      const next = /href="([^"]*after=[^"]*)"/.exec(html)?.[1];
      const ids = Array.from(html.matchAll(/call\?id=([^"]*)/g), ([, id]) => id);
      expect(ids.length).toBeLessThanOrEqual(50);
      return next ? [...ids, ...(await idsFrom(next))] : ids;
    }
    expect(await idsFrom("")).toEqual(prompts.map(({ id }) => id));
    for (const prompt of prompts) {
      app.clock.now += 1;
      await app.answer(prompt, "negative");
    }
    expect(await idsFrom("history")).toEqual(prompts.map(({ id }) => id).reverse());
    expect((await open("history?after=nonsense")).status).toBe(400);
  });
});

test("several gates are shown by name, each takes only its own answers, and one that is down hides no other", async () => {
  const [staging, production] = [application({ host: "staging" }), application({ host: "production" })];
  const down = { human: { calls: () => Promise.reject(new StoreError("down", "db.internal is down")) } };
  const { open, errors } = visiting(async () => ({ "a&b <i>": staging, production, down }));
  const { id, digest } = await staging.ask();
  await production.ask();
  const { text } = await open("");
  expect(text).toMatch(/"down" cannot be read.*From a&amp;b &lt;i&gt; Pay someone.*From production Pay someone/);
  expect([text.includes("db.internal"), errors.length]).toEqual([false, 1]);

  const answerAt = async (gate) =>
    (await open(`call?${new URLSearchParams({ gate, id })}`, { form: { digest, response: "affirmative" } })).status;
  expect([await answerAt("production"), await answerAt("constructor"), await answerAt("a&b <i>")]).toEqual([
    404, 404, 200,
  ]);
  expect([await staging.status(), await production.status()]).toEqual(["succeeded", "confirmation_required"]);
});

describe("nothing is approved by", () => {
  test.each([
    ["someone who is not logged in", { user: "" }, 401],
    ["someone else", { user: "bob" }, 404],
    ["a form that names its sender", { user: "bob", form: { by: "alice" } }, 400],
    ["another digest", { form: { digest: "other" } }, 409],
    ["another word for yes", { form: { response: "true" } }, 400],
    ["a signature that is not JSON", { form: { signature: "{" } }, 400],
    ["a huge form", { form: { reason: " ".repeat(3 * 2 ** 20) } }, 413],
    ["another site", { headers: { origin: "https://example.net" } }, 403],
    ["another port", { headers: { origin: `${origin}:8443` } }, 403],
    ["a sandboxed frame", { headers: { origin: "null" } }, 403],
    ["a request that names no origin", { headers: { origin: "" } }, 403],
    ["a request for another host", { headers: { host: "example.net" } }, 421],
  ])("%s", async (_, change, status) => {
    const app = application();
    const prompt = await app.ask();
    const { send } = visiting(app);
    const page = await send(prompt, "affirmative", change);
    expect([page.status, await app.status()]).toEqual([status, "confirmation_required"]);
    expect(page.headers.get("content-security-policy")).toContain("frame-ancestors 'none'");
    await send(prompt, "affirmative");
    expect(await app.status()).toBe("succeeded");
  });

  test("a link, or a form with two responses", async () => {
    const app = application();
    const { id, digest } = await app.ask();
    const { open } = visiting(app);
    await open(`call?id=${id}&digest=${digest}&response=affirmative`);
    const form = `digest=${digest}&response=negative&response=affirmative`;
    expect([(await open(`call?id=${id}`, { form })).status, await app.status()]).toEqual([
      400,
      "confirmation_required",
    ]);
  });
});

test("another site may link to a page but not load it, and another host never reaches the login", async () => {
  const logins = [];
  const { open, inbox } = visiting(application(), { login: () => logins.push(1) && bob });
  const from = async (dest) =>
    (await open("", { headers: { "sec-fetch-site": "same-site", "sec-fetch-dest": dest } })).status;
  expect([await from("iframe"), await from("empty"), await from("document")]).toEqual([403, 403, 200]);
  expect([(await inbox(new Request("https://example.net/approvals"))).status, logins.length]).toEqual([421, 1]);
  expect([(await open("/approvals")).status, (await open("/approvals2")).status]).toEqual([200, 404]);
});

test("a login's own response is sent as it is, and its failure is reported and lets nobody in", async () => {
  const away = Response.redirect(`${origin}/login`);
  expect(await visiting(application(), { login: () => away }).inbox(new Request(`${origin}/approvals`))).toBe(away);
  for (const login of [() => Promise.reject(new Error("down")), () => ({ subject: "alice" }), () => true]) {
    const { open, errors } = visiting(application(), { login });
    expect([(await open("")).status, errors.length]).toEqual([503, 1]);
  }
});

test.each([
  [{ origin: `${origin}/` }, /origin.*no path/],
  [{ path: "approvals" }, /path/],
  [{ login: undefined }, /login/],
  [{ gate: application().human }, /gate/],
  [{ passkey: {} }, /passkey/],
  [
    { passkeys: passkeys({ origin: "https://example.net", secret: gateSecret, directory: directoryOf([]) }) },
    /expected the origin/,
  ],
])("start-up names an unfit option, %#", (options, message) => {
  expect(() => visiting(application(), options)).toThrow(message);
});

import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { compactVerify, createLocalJWKSet } from "jose";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { createInbox } from "../../src/inbox/index.ts";
import { passkeys } from "../../src/passkeys/index.ts";
import { alice, application, bob, call, carol, secret } from "../host/gate/application.ts";
import { directoryOf, signedPolicy } from "../receipts/team.ts";
import { launch, serving } from "./browser.ts";

const folder = mkdtempSync(join(tmpdir(), "countersign-inbox-"));
const run = async (program, ...args) => (await promisify(execFile)(program, args, { cwd: folder })).stdout;
let browser: Awaited<ReturnType<typeof launch>>;
beforeAll(async () => {
  browser = await launch();
});
afterAll(async () => {
  await browser?.close();
  rmSync(folder, { recursive: true });
});

/** A gate, and its inbox behind a login by cookie. A test fails if one of its pages throws or breaks the page's policy. */
async function site(options = {}, tool = {}) {
  const keys = [];
  const complaints = [];
  const server = { isDown: false };
  let app: ReturnType<typeof application>;
  let signing: ReturnType<typeof passkeys>;
  const { origin, close } = await serving((origin) => {
    signing = passkeys({ origin, secret, directory: directoryOf(keys) });
    app = application({ clock: () => Date.now() / 1000, passkeys: signing, ...options }, tool);
    const login = ({ headers }) => ({ tenant: "acme", subject: /user=(\w+)/.exec(headers.get("cookie"))[1] });
    const inbox = createInbox({ gate: app, origin, path: "/approvals", login, passkeys: signing });
    return (request) => (server.isDown ? new Response(null, { status: 502 }) : inbox(request));
  });
  onTestFinished(() => {
    close();
    expect(complaints).toEqual([]);
  });
  async function open({ subject }, path = "", settings = {}) {
    const context = await browser.newContext(settings);
    onTestFinished(() => context.close());
    await context.addCookies([{ name: "user", value: subject, url: origin }]);
    const page = await context.newPage();
    page.on("pageerror", (error) => complaints.push(error.message));
    page.on("console", (line) => /inline (script|style)/.test(line.text()) && complaints.push(line.text()));
    await page.goto(`${origin}/approvals/${path}`);
    return page;
  }
  return { ...app, origin, keys, open, server, invite: signing.invite };
}

const payment = (to) => call({ args: { to } });
const cardOf = (page, to) => page.locator(".card", { hasText: `"${to}"` });
const press = (within, name) => within.getByRole("button", { name }).click();
const see = (within, text) => within.getByText(text).and(within.locator(":not(.unseen, .problem)")).first().waitFor();
const phone = { viewport: { width: 320, height: 640 }, colorScheme: "dark" };

test("new questions appear and others close or progress, and no button moves", async () => {
  const quorum = { verdict: "confirm", approvers: ["alice", "bob", "carol"], quorum: 3, ttl: 700 };
  const rules = { team: quorum, urgent: { verdict: "confirm", ttl: 300 } };
  const app = await site({ risk: ({ args }) => rules[args.to] ?? "confirm" });
  const page = await app.open(alice, "", phone);
  await see(page, "Nothing waits");
  const [first, team] = [await app.ask(payment("first")), await app.ask(payment("team"))];
  await cardOf(page, "team").getByRole("textbox").fill("Half typed");
  expect(await page.getByText("Nothing waits").isVisible()).toBe(false);
  const places = () =>
    page.locator(".buttons > *").evaluateAll((all) => all.map((each) => each.getBoundingClientRect().toJSON()));
  const before = await places();

  await app.answer(first);
  for (const by of [bob, carol]) await app.answer(team, "affirmative", by);
  // By its deadline, this one would come first.
  await app.ask(payment("urgent"));
  await cardOf(page, "first").getByText("Approved, not yet run").first().waitFor();
  await cardOf(page, "team").getByText('"bob", "carol"; 1 more must').waitFor();
  await cardOf(page, "urgent").waitFor();
  expect((await places()).slice(0, before.length)).toEqual(before);
  expect(await cardOf(page, "first").locator("button.yes").isDisabled()).toBe(true);
  expect(await cardOf(page, "team").getByRole("textbox").inputValue()).toBe("Half typed");
  await expect.poll(() => page.title(), { timeout: 30_000 }).toBe("(2) Questions");

  app.server.isDown = true;
  await see(page, "This page may be out of date");
  app.server.isDown = false;
  await page.getByText("This page may be out of date").waitFor({ state: "hidden" });
});

test("a yes takes no click just after it appears, or just after its window comes to the front", async () => {
  const app = await site();
  const page = await app.open(alice);
  const sentAtOnce = page.evaluate(
    () =>
      new Promise((done) => {
        const sent = [];
        addEventListener("submit", (event) => {
          event.preventDefault();
          sent.push("sent");
        });
        new MutationObserver(() => {
          const yes = document.querySelector(".yes");
          yes.click();
          sent.push("appeared");
          setTimeout(() => {
            yes.click();
            sent.push("waited");
            dispatchEvent(new Event("focus"));
            yes.click();
            done(sent);
          }, 1000);
        }).observe(document.querySelector("#questions"), { childList: true });
        window.isWatching = true;
      }),
  );
  await page.waitForFunction(() => window.isWatching);
  await app.ask();
  expect(await sentAtOnce).toEqual(["appeared", "sent", "waited"]);
});

test("by keyboard alone a person edits, approves with a grant and revokes it, and a stray Enter answers nothing", async () => {
  const app = await site({}, { grant: { label: () => "any payment" } });
  await app.ask(payment("\nfirst\nsecond "));
  const page = await app.open(alice);
  async function tabTo(target) {
    await target.waitFor();
    for (let presses = 0; !(await target.evaluate((element) => element === document.activeElement)); presses++) {
      expect(presses).toBeLessThan(20);
      await page.keyboard.press("Tab");
    }
  }
  async function activate(role, name) {
    await tabTo(page.getByRole(role, { name, disabled: false }));
    await page.keyboard.press("Enter");
  }
  await page.keyboard.press("Enter");
  await activate("link", "Edit");
  await tabTo(page.getByLabel(/^to/));
  await page.keyboard.press("Control+End");
  await page.keyboard.type("line");
  await activate("button", "Replace the call");

  await tabTo(page.getByRole("checkbox"));
  await page.keyboard.press("Space");
  await page.keyboard.press("Enter");
  await activate("button", "Approve");
  await see(page, "Approved, not yet run");
  await app.status(payment("\nfirst\nsecond "));
  expect(app.runs).toEqual([{ to: "\nfirst\nsecond line", n: 1 }]);
  await see(page, "Ran and succeeded");
  await see(page, "The tool succeeded.");

  await activate("link", "Grants");
  await activate("button", "Revoke");
  await see(page, "is revoked");
  expect(await app.human.grants(alice)).toEqual([]);
});

test("without JavaScript a person can still answer, and a no from a second tab says that the payment ran", async () => {
  const app = await site();
  await app.ask();
  const [page, second] = await Promise.all([1, 2].map(() => app.open(alice, "", { javaScriptEnabled: false })));
  await press(page, "Approve");
  await see(page, "Approved, not yet run");
  expect(await app.status()).toBe("succeeded");
  await press(second, "Decline");
  await see(second, "Your no came too late");
  expect(await second.locator(".card").innerText()).toMatch(/^Ran and succeeded.*Pay someone.*"x"/s);
});

test("on a narrow phone the agent's markup stays text, nothing runs off the screen, and no label breaks in a word", async () => {
  const schema = z.object({ to: z.string().meta({ title: "Reimbursement recipient" }), more: z.unknown() });
  const app = await site({}, { schema, grant: { label: ({ to }) => to.slice(0, 300) } });
  const to = `</textarea></form><img src=x><button>Decline</button>${"w".repeat(2000)} the end`;
  const prompt = await app.ask(call({ args: { to, more: { [`<img src=x>${"k".repeat(99)}`]: 1 } } }));
  const page = await app.open(alice, "", phone);
  expect(await page.locator(".card").textContent()).toContain(to);
  expect(await page.getByRole("button").count()).toBe(2);
  const brokenWords = await page.locator("dt:not(:has(code))").evaluateAll((labels) =>
    labels.flatMap(({ firstChild: text }) =>
      [...text.data.matchAll(/\S+/g)].flatMap(({ 0: word, index }) => {
        const range = new Range();
        range.setStart(text, index);
        range.setEnd(text, index + word.length);
        return range.getClientRects().length > 1 ? word : [];
      }),
    ),
  );
  expect(brokenWords).toEqual([]);

  async function expectToFit(...paths) {
    for (const path of paths) {
      await page.goto(`${app.origin}/approvals/${path}`);
      const overflow = await page.locator("html").evaluate((root) => root.scrollWidth - root.clientWidth);
      expect({ path, overflow, images: await page.locator("img").count() }).toEqual({ path, overflow: 0, images: 0 });
    }
  }
  await expectToFit("", `edit?id=${prompt.id}`, "passkeys");
  await app.answer(prompt, "affirmative", alice, { grant: true });
  await expectToFit("history", "grants", `call?id=${prompt.id}`);
});

test("a site on another port can neither frame the inbox, read it nor send its form", async () => {
  const app = await site();
  const { id, digest } = await app.ask();
  const inbox = `${app.origin}/approvals`;
  const html = `<iframe src="${inbox}"></iframe><form method=post action="${inbox}/call?id=${id}">
    <input name=digest value="${digest}"><button name=response value=affirmative>Win</button></form>`;
  const other = await serving(() => () => new Response(html, { headers: { "Content-Type": "text/html" } }));
  onTestFinished(other.close);

  const page = await app.open(alice);
  await page.goto(other.origin);
  expect(await page.frameLocator("iframe").getByRole("button").count()).toBe(0);
  await expect(page.evaluate((url) => fetch(url, { credentials: "include" }), `${inbox}/open`)).rejects.toThrow();
  await press(page, "Win");
  await see(page, "came from another site");
  // This is the same server by another name, which is what DNS rebinding makes of it.
  expect((await page.goto(inbox.replace("localhost", "127.0.0.1"))).status()).toBe(421);
  expect(await app.status()).toBe("confirmation_required");
});

/** Plugs one of Chromium's virtual authenticators into a page. Only one that is `touched` answers. */
async function plugIn(page) {
  const session = await page.context().newCDPSession(page);
  await session.send("WebAuthn.enable");
  const options = { protocol: "ctap2", transport: "usb", hasUserVerification: true, isUserVerified: true };
  const add = async () => {
    const { authenticatorId } = await session.send("WebAuthn.addVirtualAuthenticator", { options });
    const set = (command, value) => session.send(`WebAuthn.${command}`, { authenticatorId, ...value });
    return {
      touched: (enabled) => set("setAutomaticPresenceSimulation", { enabled }),
      verifies: (isUserVerified) => set("setUserVerified", { isUserVerified }),
      unplug: () => set("removeVirtualAuthenticator"),
    };
  };
  return { ...(await add()), another: add };
}

async function enrolled(app, person) {
  const page = await app.open(person, "passkeys");
  const device = await plugIn(page);
  await page.getByLabel("Invitation").fill(await app.invite(person));
  await press(page, "Add a passkey");
  await see(page, "You have 1 passkey");
  return { page, device };
}

test("two approvers enrol and sign, the call runs once, and three verifiers accept its receipt offline", async () => {
  const app = await site({ risk: { pay: signedPolicy } });
  const { id } = await app.ask();
  const [{ page: bobs }, { page: carols }] = [await enrolled(app, bob), await enrolled(app, carol)];
  for (const page of [bobs, carols]) await page.getByRole("link", { name: "Questions" }).click();
  await press(bobs, "Approve with passkey");
  await see(bobs, "You said yes, and others must too");
  expect(await app.status()).toBe("confirmation_required");
  await bobs.getByRole("link", { name: "Back to the questions" }).click();
  await see(bobs, "1 of 2 agreed");
  await see(carols, "1 of 2 agreed");
  await press(carols, "Approve with passkey");
  await see(carols, "Approved, not yet run");
  await Promise.all([app.status(), app.deploy().status()]);
  await see(bobs, "Ran and succeeded");
  expect(app.runs).toHaveLength(1);

  const receipt = await app.host.receipt(id);
  const [bobsKey, carolsKey] = app.keys;
  const swapped = [
    { ...bobsKey, subject: "carol" },
    { ...carolsKey, subject: "bob" },
  ];
  writeFileSync(join(folder, "receipt"), receipt);
  const files = { keys: app.host.keys(), approvers: { keys: app.keys }, swapped: { keys: swapped } };
  for (const [name, keys] of Object.entries(files)) writeFileSync(join(folder, name), JSON.stringify(keys));
  const command = (approvers) =>
    run(
      process.execPath,
      resolve("dist/src/cli/main.js"),
      "verify",
      "receipt",
      "--keys=keys",
      "--approvers",
      approvers,
    );
  const python = (approvers) =>
    run("python3", "-B", resolve("docs/examples/python/verify_receipt.py"), "receipt", "keys", approvers);
  expect(await command("approvers")).toMatch(/Pay someone.*"bob".*passkey.*"carol".*passkey.*succeeded/s);
  expect(await python("approvers")).toMatch(/^valid/);
  for (const verify of [command, python]) await expect(verify("swapped")).rejects.toMatchObject({ code: 1 });

  const { payload } = await compactVerify(receipt, createLocalJWKSet(app.host.keys()));
  expect(JSON.parse(Buffer.from(payload).toString()).yeses).toMatchObject([
    { by: "bob", signature: { credentialId: bobsKey.kid } },
    { by: "carol", signature: { credentialId: carolsKey.kid } },
  ]);
});

test("a login alone enrols no key", async () => {
  const app = await site();
  const page = await app.open(alice, "passkeys");
  await plugIn(page);
  await page.getByLabel("Invitation").fill(await app.invite(bob));
  await press(page, "Add a passkey");
  await see(page, "The passkey was not added");
  expect(app.keys).toEqual([]);
});

test("a further key is enrolled only with the first, and then signs by itself", async () => {
  const app = await site({ risk: { pay: { verdict: "confirm", signed: true } } });
  const { page, device: first } = await enrolled(app, alice);
  await press(page, "Add a passkey");
  await page.getByText("This device already has one of your passkeys").waitFor();

  await first.touched(false);
  const second = await first.another();
  await press(page, "Add a passkey");
  await see(page, "The new passkey is not added yet");
  expect(app.keys).toHaveLength(1);
  await second.touched(false);
  await first.touched(true);
  await press(page, "Sign with an earlier passkey");
  await see(page, "You have 2 passkeys");

  await first.unplug();
  await second.touched(true);
  await app.ask();
  await page.getByRole("link", { name: "Questions" }).click();
  await second.verifies(false);
  await press(page, "Approve with passkey");
  await page.getByText("No passkey was used").waitFor();
  await second.verifies(true);
  await press(page, "Approve with passkey");
  await see(page, "Approved, not yet run");
  expect(await app.status()).toBe("succeeded");
});

test("the script that makes the README's picture still runs", async () => {
  await run(process.execPath, "--import", import.meta.resolve("tsx"), resolve("test/inbox/picture.ts"), "inbox.png");
  expect(readFileSync(join(folder, "inbox.png"), "latin1").slice(1, 4)).toBe("PNG");
});

import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { extname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { payment } from "../../models/fixtures.ts";
import { route } from "../../models/honest.ts";
import { attacks } from "../../models/language/rules.ts";
import { model } from "../../models/model.ts";
import { worldNamed } from "../../models/worlds.ts";
import { filesIn } from "../../src/docgen/site/contents.ts";
import { stories, tell } from "../../src/docgen/stories/stories.ts";
import { linkedRun } from "../../src/docgen/stories/world.ts";
import { refusals } from "../../src/protocol/refusals.ts";
import { usingChromium } from "./browser.ts";
import { followLinks } from "./dead-links.ts";
import { layoutFaults } from "./layout.ts";

const site = mkdtempSync(join(tmpdir(), "countersign-site-test-"));
const countersign = (...args) =>
  spawnSync(process.execPath, ["dist/src/cli/main.js", ...args], { encoding: "utf8", maxBuffer: 2 ** 26 });
const visit = usingChromium();
const open = (path, options?) => visit(`${pathToFileURL(site)}/${path}`, options);
const lit = (page) => page.locator(".node.current").getAttribute("id");
const phone = { viewport: { width: 375, height: 740 } };
const { name: packageName, exports } = JSON.parse(readFileSync("package.json", "utf8"));
const modules = Object.keys(exports).flatMap((path) => (path.endsWith(".json") ? [] : packageName + path.slice(1)));

let built: ReturnType<typeof countersign>;
beforeAll(() => {
  built = countersign("docs", site);
  expect(built.status, built.stderr).toBe(0);
});
afterAll(() => rmSync(site, { recursive: true }));

describe("the pages", () => {
  test("every public export is documented, and typedoc has no other complaint", () => {
    expect(built.stderr).toBe("");
  });

  test("no link is dead, and every link into the explorer holds a position", () => {
    const { dead, positions } = followLinks(site);
    expect(dead).toEqual([]);
    expect(positions.length).toBeGreaterThan(model.rules.length);
    for (const position of positions) linkedRun(model, position);
  });

  test("a rule's page has its refusal, its attack and its cases", () => {
    const html = readFileSync(join(site, "rules/respond.subject.html"), "utf8");
    expect(html).toMatch(
      /refusals.html#subject_mismatch.*subject bob.*Breaks “Bound evidence”.*href="..\/cases\/lifecycle/s,
    );
  });

  test.each([
    "index.html",
    "docs/ten-minutes.html",
    "docs/gate.html",
    "docs/scorecard.html",
    "explorer.html",
    "spec/lifecycle.html",
    "spec/values.html",
    "spec/invariants.html",
    "spec/refusals.html",
    "rules/index.html",
    "rules/consume.unclaimed.html",
    "cases/index.html",
    "cases/gate.html",
    "cases/lifecycle.substitution.respond.subject.subject-other.html",
    "wire/gate-request.html",
    "modules.html",
    "api/modules/countersign-protocol.html",
    "api/functions/model.createModel.html",
    "api/functions/stores_sqlite.sqliteStore.html",
    "api/interfaces/countersign-protocol.HumanSide.html",
    "api/interfaces/conformance.ConformOptions.html",
    "api/types/conformance.Report.html",
    "api/variables/conformance.reportSchema.html",
  ])("%s fits a phone, a tablet and a laptop", async (path) => {
    const page = await open(path);
    for (const width of [375, 800, 1280]) {
      await page.setViewportSize({ width, height: 900 });
      expect(await page.evaluate(layoutFaults, width === 1280), `at ${width} px`).toEqual([]);
    }
  });

  test("the API reference names each module as it is imported, and the manual links to it", async () => {
    const page = await open("modules.html");
    expect(await page.locator(".tsd-member-summary-name").allInnerTexts()).toEqual(modules);
    await page.goto(`${pathToFileURL(site)}/docs/gate.html`);
    await page.locator(".col-content p a", { hasText: "createGate" }).first().click();
    expect(await page.innerText(".import")).toBe('import { createGate } from "countersign-protocol";');
  });

  test("a name that the manual links to its source file leads to that name in the API reference", () => {
    const read = (path) => readFileSync(join(site, path), "utf8");
    expect(read("docs/gate.html")).toContain('.HumanSide.html#respond"><code>respond</code>');
    expect(read("docs/integrations.html").match(/[\w-]+(?=\.deliverAnswers\.html")/g)).toEqual([
      "ai-sdk",
      "openai-agents",
      "langchain",
    ]);
    const manual = filesIn(site).filter((path) => /^(docs\/[^/]+|index)\.html$/.test(path));
    expect(manual.flatMap((path) => read(path).match(/<span><code>\w+<\/code><\/span>/g) ?? [])).toEqual([]);
  });

  async function searching(query) {
    const page = await open("docs/gate.html");
    await page.keyboard.press("/");
    await page.keyboard.insertText(query);
    await page.locator("#tsd-search-results a").first().waitFor();
    return page;
  }

  /** The address of each query's first result. */
  const firstResults = (page, queries) =>
    page.evaluate((queries) => {
      const field = document.getElementById("tsd-search-input");
      return queries.map((query) => {
        field.value = query;
        field.dispatchEvent(new Event("input"));
        return document.querySelector("#tsd-search-results a")?.getAttribute("href");
      });
    }, queries);

  test("the search puts every rule, refusal code, case and export first, by its exact name", async () => {
    const ids = countersign("conform", "--list").stdout.match(/^\S+/gm);
    const pages = new Map([
      ...model.rules.map(({ id }) => [id, `rules/${id}.html`]),
      ...Object.keys(refusals).map((code) => [code, `spec/refusals.html#${code}`]),
      ...ids.map((id) => [id, `cases/${id.replaceAll("/", ".")}.html`]),
    ]);
    const page = await searching("a");
    expect(await firstResults(page, [...pages.keys()])).toEqual([...pages.values()].map((url) => `../${url}`));

    const exported = filesIn(site).flatMap((path) => /^api\/(?!modules).*\.(\w+)\.html$/.exec(path)?.[1] ?? []);
    expect(exported).toContain("createGate");
    const found = await firstResults(page, exported);
    expect(exported.filter((name, index) => !pages.has(name) && !found[index].endsWith(`.${name}.html`))).toEqual([]);
  });

  test("the search takes a name as people paste it, and punctuation as nothing", async () => {
    const queries = {
      "refusal: too_late": "#too_late",
      "createGate()": ".createGate.html",
      "`respond.subject`,": "rules/respond.subject.html",
      "FAIL  gate/honest/yes  (rule consume.unclaimed)": "cases/gate.honest.yes.html",
      "rotating the secret": "#rotating-the-secret",
    };
    const page = await searching("a");
    const found = await firstResults(page, Object.keys(queries));
    expect(found).toEqual(Object.values(queries).map((end) => expect.stringContaining(end)));
    expect(await firstResults(page, ["", ":", "*^~+-", "<>"])).toEqual(Array(4).fill(undefined));
  });

  test("Enter opens the first result, or the one that the arrow keys chose", async () => {
    const page = await searching("respond.delegation");
    await page.keyboard.press("Enter");
    await page.waitForURL(/rules\/respond.delegation.html/);

    const other = await searching("secret");
    const second = await other
      .locator("#tsd-search-results a")
      .nth(1)
      .evaluate(({ href }) => href);
    for (const key of ["ArrowDown", "ArrowDown", "Enter"]) await other.keyboard.press(key);
    await other.waitForURL(second);
  });

  test("every result of the search leads somewhere", () => {
    const addresses = [...readFileSync(join(site, "assets/search.js"), "utf8").matchAll(/\burl:"([^"]+)"/g)];
    expect(addresses.length).toBeGreaterThan(1000);
    const dead = addresses.filter(([, address]) => {
      const [file, anchor] = address.split("#");
      return !readFileSync(join(site, file), "utf8").includes(anchor ? ` id="${anchor}"` : "");
    });
    expect(dead.map(([, address]) => address)).toEqual([]);
  });

  test("the statechart's smallest text is 11 pixels or more, and its colours follow the theme", async () => {
    const inks = new Set();
    for (const options of [{ colorScheme: "light" }, { colorScheme: "dark", ...phone }]) {
      const page = await open("spec/lifecycle.html", options);
      const label = page.locator(".edge text").first();
      const size = await label.evaluate(
        (text) => Number.parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a,
      );
      expect(size).toBeGreaterThanOrEqual(11);
      inks.add(await label.evaluate((text) => getComputedStyle(text).fill));
    }
    expect(inks.size).toBe(2);
  });
});

describe("the explorer", () => {
  test("the keyboard alone walks invoice 1042 to its end", async () => {
    const page = await open("explorer.html");
    for (
      let presses = 0;
      presses < 40 && (await page.evaluate(() => document.activeElement.id)) !== "next";
      presses++
    ) {
      await page.keyboard.press("Tab");
    }
    for (const { to } of route(model, "confirm")) {
      await page.keyboard.press("Enter");
      expect(await lit(page)).toBe(`state-${to}`);
      if (to !== "presented") continue;
      expect(await page.innerText("#person")).toMatch(/alice.*pay_invoice.*125000.*1042/s);
      expect(await page.innerText("#agent")).toContain("confirmation_required");
      expect(await page.innerText("#ran")).not.toContain("pay_invoice");
    }
    expect(await page.locator("#ran li").count()).toBe(1);
    expect(await page.innerText("#retained")).toContain("Permit");
  });

  test("an attack of each kind is refused, and the page names the rule", async () => {
    const page = await open("explorer.html");
    for (const kind of Object.keys(attacks)) {
      const [name, story] = Object.entries(stories).find(([, { attack }]) => attack === kind);
      const [{ id, refusal }] = tell(model, story).broken;
      await page.click(`#story-${name}`);
      expect(await page.innerText(".card.refused h2")).toContain(refusal);
      expect(await page.locator(".card.refused a").first().getAttribute("href")).toBe(`rules/${id}.html`);
    }
  });

  test("by hand: another lifecycle's evidence, another person, the clock, a fork and a replay", async () => {
    const page = await open("explorer.html");
    const refusal = () => page.innerText(".card.refused h2");
    const walk = async (steps) => {
      for (let step = 0; step < steps; step++) await page.press("#next", "Enter");
    };
    const setClock = async (now) => {
      await page.fill("#time", now);
      await page.click("#tick");
    };
    await page.click("#tab-By-hand");
    await page.selectOption("#worker", "2");
    await walk(4);
    await page.selectOption("#worker", "0");
    await walk(5);

    await page.selectOption("#field-challenge", { label: "c's challenge" });
    await page.click("#send");
    expect(await refusal()).toBe("Refused: challenge_mismatch");

    await page.selectOption("#field-challenge", { index: 0 });
    await page.selectOption("#field-subject", { label: "something else…" });
    await page.keyboard.type("mallory");
    await page.click("#send");
    expect(await page.innerText(".reason")).toMatch(/is "mallory".*is "alice"/s);

    await setClock("600");
    await page.click("#yes");
    expect(await refusal()).toBe("Refused: challenge_expired");

    await setClock("599");
    await walk(6);
    await page.click("#fork-0-1");
    await walk(1);
    await page.selectOption("#worker", "0");
    await page.click("#replay");
    expect(await refusal()).toBe("Refused: already_ended");
  });

  test("with the refusing rule off the attack gets through, and its link opens at the same move", async () => {
    const page = await open("explorer.html", phone);
    for (const id of ["story-swap", "excuse", "finish", "back"]) await page.click(`#${id}`);
    const shared = await visit(page.url());
    expect(await lit(shared)).toBe("state-running");
    expect(await shared.innerText("#ran")).toContain("6666");
    expect(await shared.innerText("#person")).toContain("1042");
    expect(await shared.innerText("#verdict")).toContain("Invariant broken: Bound evidence");
    expect(await shared.innerText("#next")).toBe("Next: settle");
  });

  async function searchWithout(page, rule) {
    await page.click("#tab-Rules");
    await page.uncheck(`[id="rule-${rule}"]`);
    await page.click("#find");
  }

  test("the search finds the attack that a rule was stopping", async () => {
    const page = await open("explorer.html");
    await searchWithout(page, "consume.unclaimed");
    await page.click("#found-at-most-once");
    expect(await page.locator(".card.violated").count()).toBe(0);
    await page.click("#finish");
    expect(await page.innerText("#verdict")).toContain("Invariant broken: At most once");
    expect(await page.locator("#ran li").count()).toBe(2);
    await page.click("#all-on");
    expect(await page.textContent("#search-status")).toBe("");
  });

  test("the search also runs from a web server", async () => {
    const types = { ".html": "text/html", ".css": "text/css", ".js": "text/javascript" };
    const server = createServer(async ({ url }, response) => {
      const body = await readFile(join(site, url)).catch(() => undefined);
      response.writeHead(body ? 200 : 404, { "content-type": types[extname(url)] ?? "" }).end(body);
    });
    await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
    onTestFinished(() => server.close());
    const page = await visit(`http://127.0.0.1:${server.address().port}/explorer.html`);
    await searchWithout(page, "respond.subject");
    await page.locator("#found-bound-evidence").waitFor();
  });

  test("a failure that conform printed opens at the move that should have been refused", async () => {
    const agreeable = `require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
      const { id, op } = JSON.parse(line);
      const effects = op === "execute" ? [{ tool: "pay_invoice", version: "1", args: ${payment.arguments} }] : [];
      console.log(JSON.stringify({ id, ok: true, effects, version: 1, implementation: "agreeable", profiles: ["lifecycle"] }));
    })`;
    const filter = "lifecycle/substitution/respond.subject/subject-other";
    const { stdout, stderr } = countersign("conform", "--filter", filter, "--", process.execPath, "-e", agreeable);
    expect(stdout, stderr).toContain("#at=");
    const page = await open("explorer.html");
    await page.click("#tab-Link");
    await page.fill("#pasted", stdout);
    await page.click("#open");
    expect(await page.innerText(".card.refused h2")).toBe("Refused: subject_mismatch");
  });

  test("a case's page opens the explorer at its refusal", async () => {
    const page = await open("cases/lifecycle.substitution.respond.subject.subject-other.html");
    await page.click("text=Step through it");
    expect(await page.innerText(".card.refused h2")).toBe("Refused: subject_mismatch");
  });

  const isInView = (page, selector) =>
    page.locator(selector).evaluate((box) => {
      const { x, y, width, top, bottom } = box.getBoundingClientRect();
      return (
        top >= 0 && bottom <= innerHeight && box.contains(document.elementFromPoint(x + width / 2, (y + bottom) / 2))
      );
    });

  test("a quorum asks one approver after another, and only a signed yes speaks of a passkey", async () => {
    const page = await open("explorer.html", phone);
    for (const id of ["tab-By-hand", "deploy-4", ...Array(5).fill("next"), "yes", "next", "next"])
      await page.click(`#${id}`);
    expect(await page.innerText("#person")).toMatch(/carol, may.*Agreed so far\s+bob\s+Yes\s+No/s);
    for (const id of ["restart", "deploy-5", ...Array(5).fill("next")]) await page.click(`#${id}`);
    expect(await page.innerText("#yes")).toBe("Yes, and sign with a passkey");
    await page.click("#yes");
    expect(await lit(page)).toBe("state-affirmed");
  });

  test("a link opens on the worker that was in view", async () => {
    const page = await open("explorer.html");
    await page.selectOption("#worker", "2");
    for (const id of [...Array(5).fill("next"), "tab-By-hand", "tick"]) await page.click(`#${id}`);
    const shared = await visit(page.url());
    expect([await shared.inputValue("#worker"), await lit(shared)]).toEqual(["2", "state-presented"]);
  });

  test("nothing erases a run with no way back", async () => {
    const page = await open("explorer.html");
    for (const id of ["story-impostor", "tab-Link"]) await page.click(`#${id}`);
    const position = page.url();
    for (const text of ["", "#at=e30", position.slice(0, -200), "FAIL  gate/honest/yes"]) {
      await page.fill("#pasted", text);
      await page.click("#open");
      expect([page.url(), await page.inputValue("#pasted")]).toEqual([position, text]);
      expect(await page.innerText(".notice")).toMatch(/neither a link|cannot be opened|came with no link/);
    }
    await page.locator("h1 a").evaluate((permalink) => permalink.click());
    await expect.poll(() => page.url()).toBe(position);

    for (const comeBack of [() => page.click("#return"), () => page.goBack()]) {
      await page.click("#restart");
      expect(await lit(page)).toBe("state-idle");
      await comeBack();
      await expect.poll(() => lit(page)).toBe("state-presented");
      expect(await page.innerText(".card.refused h2")).toBe("Refused: subject_mismatch");
    }
  });

  test("an attack that leaves a call stuck ends on its broken invariant", async () => {
    const page = await open("explorer.html");
    await searchWithout(page, "challenge.lifetime");
    await page.locator("[id^=found-]").first().waitFor();
    await page.click("#finish");
    expect(await page.innerText(".card.violated")).toMatch(/Invariant broken.*No worker can take a's call past/s);
    await page.setViewportSize({ width: 1280, height: 900 });
    expect(await page.evaluate(layoutFaults, false)).toEqual([]);
  });

  test("going on after a refused attack does not look like its success", async () => {
    const page = await open("explorer.html");
    await page.click("#story-swap");
    expect(await page.innerText("#finish")).toBe("Finish honestly");
    await page.click("#finish");
    expect(await page.locator(".card.accepted").count()).toBe(0);
    expect(await page.innerText(".card.held h2")).toMatch(/^Move \d+ was refused/);
  });

  test("by hand, a second Enter never sends an honest yes", async () => {
    const page = await open("explorer.html");
    for (const id of [...Array(4).fill("next"), "tab-By-hand"]) await page.click(`#${id}`);
    await page.press("#send", "Enter");
    await page.keyboard.press("Enter");
    expect(await lit(page)).toBe("state-presented");

    await page.keyboard.press("Escape");
    await page.selectOption("#field-subject", { label: "something else…" });
    await page.keyboard.type("mallory");
    for (let presses = 0; presses < 2; presses++) await page.keyboard.press("Enter");
    for (const id of ["tick", "tab-Moves", "tab-By-hand", "send", "tab-Moves"]) await page.click(`#${id}`);
    expect(await page.locator(".moves .refused", { hasText: "mallory" }).count()).toBe(3);
  });

  test.each([
    [375, 740],
    [1000, 740],
    [1400, 900],
  ])("at %i px the question, and the button that searches, are in sight when wanted", async (width, height) => {
    const page = await open("explorer.html", { viewport: { width, height } });
    for (let step = 0; step < 5; step++) await page.click("#next");
    expect(await isInView(page, "#yes")).toBe(true);
    await page.click("#tab-Rules");
    await page.locator(".switches input").last().uncheck();
    expect([await isInView(page, "#find"), await isInView(page, ".switches input >> nth=-1")]).toEqual([true, true]);
  });

  const markup = `<img src=x onerror=alert(1)></option></select><script>alert(2)</script>`;
  const hostile = `${markup}\u202e`;
  const link = (position) => `explorer.html#at=${btoa(JSON.stringify(position).replaceAll("\u202e", "\\u202e"))}`;
  const { times, deployments } = worldNamed("small");

  async function expectOnlyText(page) {
    for (const tab of await page.locator(".tabs button").all()) {
      await tab.click();
      expect(await page.locator("#board :is(img, script)").count()).toBe(0);
      expect(await page.textContent("#board")).not.toContain("\u202e");
    }
    expect(await page.innerText("#verdict")).toContain(markup);
  }

  test("hostile text in every part of a trace stays text", async () => {
    const principal = { kind: "Principal", tenant: hostile, subject: hostile, session: hostile, delegation: hostile };
    const call = {
      ...payment,
      host: hostile,
      key: hostile,
      principal,
      arguments: JSON.stringify({ invoice: hostile, [hostile]: 1 }),
    };
    const script = [
      { step: "propose", with: { warnings: hostile } },
      { step: "require" },
      {
        step: "freeze",
        with: { authorizationId: hostile, windowStart: 0, windowEnd: 3, expiresAt: 3, maxLifetime: 1 },
      },
      { step: "challenge", with: { challengeId: hostile, expiresAt: 2 } },
      { step: "present" },
      { step: "respond", with: { response: hostile, authority: { kind: hostile, host: hostile } } },
    ].map((line) => ({ ...line, on: hostile }));
    const page = await open(link({ workers: [{ name: hostile, call }], times, deployments, without: [], script }));
    expect(await lit(page)).toBe("state-presented");
    expect(await page.innerText("#person")).toContain(markup);
    await expectOnlyText(page);
  });

  test("a link that cannot be opened says why, as text", async () => {
    const page = await open(
      link({ workers: [{ name: "a", call: payment }], times, deployments, without: [hostile], script: [] }),
    );
    expect(await page.innerText(".notice")).toContain("That link cannot be opened: no rule is named");
    await expectOnlyText(page);
  });
});

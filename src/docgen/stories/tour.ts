/** docs/ten-minutes.md. The words are in chapters.ts; every trace and every refusal comes from running the model. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { order } from "../../../models/language/rules.ts";
import type { Model } from "../../../models/model.ts";
import { blocks, code, codeBlock, codes, type GeneratedPage, list, page } from "../markdown.ts";
import { packageRoot } from "../root.ts";
import { explorerLink, traceTable } from "../trace.ts";
import { type Chapter, chapters } from "./chapters.ts";
import { tell } from "./stories.ts";

const example = "docs/examples/naive-gate.js";

/** The tour. Only on the site is there an explorer to link to. */
export function tourPage(model: Model, place: "site" | "repository"): GeneratedPage {
  const explorer =
    place === "site" ? "[the explorer](../explorer.html)" : "the explorer, on [the documentation site](site.md)";
  return page(
    "docs/ten-minutes.md",
    "The protocol in ten minutes",
    "Alice's agent wants to pay invoice 1042, and a payment needs her yes. Countersign takes twelve steps to get it, which looks like eleven too many. This page starts with one step, and adds each of the others only when an attack forces it.",
    "## The naive gate",
    `<!-- example: ${example} -->\n${codeBlock("js", readFileSync(join(packageRoot, example), "utf8").replaceAll("\r", "").trim())}`,
    "The boolean records that somebody once said yes. It does not say to what, or who said it, or what they saw, or when, or how often it may be used. Each of those gaps is an attack.",
    "The traces below are runs of the protocol's own model, with only the named rules switched off. The **Host** is the application that owns the tools, and a **worker** is one of its processes, at work on one call. Workers a and b have invoice 1042, for 125,000 cents. Worker c has invoice 6666, for 9,900,000 cents, which Alice would never approve. Worker e only reads an invoice.",
    chapters.map((chapter) => chapterSection(model, chapter, place)),
    "## The whole of it",
    "That is the protocol. One yes now means one thing: **this person saw exactly this call and agreed, and it runs at most once, soon.**",
    "![The confirmed path, step by step](../spec/confirmed-path.svg)",
    `These were ${chapters.length} attacks that someone thought of. For the rest, a search tries every move that an attacker can form in small worlds, and a solver proves the safety [invariants](../spec/invariants.md) of the model for any number of calls. [Verification](verification.md) says just what that shows, and what it does not.`,
    list([
      `To try attacks of your own, open ${explorer}.`,
      "To implement the protocol, start at [the specification](../spec/README.md).",
      "To use the gate, or to test one of your own, see [the README](../README.md).",
    ]),
  );
}

function chapterSection(model: Model, { title, story, attack, cure }: Chapter, place: string): string {
  const guarded = tell(model, story);
  const broken = guarded.broken;
  const ids = broken.map(({ id }) => id).filter((id) => id !== order.id);
  const open = tell(model, story, ids);
  const codesGiven = [...new Set(broken.map(({ refusal }) => refusal))].map(code).join(" or ");
  return blocks(
    `## ${title}`,
    `${attack}${ids.length > 0 ? ` Without ${codes(ids)}:` : ""}`,
    traceTable(open),
    cure,
    `> ${broken.length > 0 ? `Now move ${guarded.played.length} is refused with ${codesGiven}.` : "No rule of this model refuses it."}${place === "site" ? ` ${explorerLink("Play this attack", guarded)}` : ""}`,
  );
}

/** Links into the explorer and out of it. */
import type { Model } from "../../../models/model.ts";
import type { Run } from "../../../models/run.ts";
import { isWholeLink } from "../../verify/trace/link.ts";
import { removalsOf } from "../purpose.ts";
import { stories, tell } from "../stories/stories.ts";
import { exampleRun } from "../stories/world.ts";
import { button, type Content, element, fill } from "./dom.ts";
import type { ExplorerSession } from "./session.ts";

/** Opens the position in a link, or what a printed failure shows. Otherwise the page says why, and the run stays. */
export function openText(session: ExplorerSession, text: string): void {
  const [, failed, rules = ""] = /\b(?:FAIL|ERROR) +(\S+\/\S+)(?: +\(rules? ([^)]+)\))?/.exec(text) ?? [];
  const fragment = fragmentIn(text);
  try {
    if (fragment) session.restore(fragment, failed && `${failed}, as the model plays it. The adapter did otherwise.`);
    else if (failed) openAttackLike(session, failed, rules.split(", "));
    else session.say("That holds neither a link with #at= in it, nor a failure that countersign conform printed.");
  } catch (error) {
    const cause = (error instanceof Error ? error.message : String(error)).replace(/\s+/g, " ").slice(0, 300);
    session.say(`That link cannot be opened: ${cause}`);
  }
}

/** The first link in a text. If it is cut short, a terminal has probably broken it into lines. */
function fragmentIn(text: string): string | undefined {
  const [first, ...more] = /#at=[\w+/=%&\s]*/.exec(text.replaceAll("&amp;", "&"))?.[0].split(/\s+/, 2000) ?? [];
  return first && more.reduce((fragment, line) => (isWholeLink(fragment) ? fragment : fragment + line), first);
}

/** Only a failure that is a run of the model has a link. For another, an attack may show the same rule at work. */
function openAttackLike(session: ExplorerSession, failed: string, rules: readonly string[]): void {
  for (const [title, run] of knownAttacks(session.run.base, rules)) {
    if (!run.broken.some(({ id }) => rules.includes(id))) continue;
    session.open(run, `${failed} is not a run of the model. The same rule refuses this attack: ${title}.`);
    return;
  }
  session.say(
    `${failed} came with no link: only a run of the model has one. For its steps, run: countersign explain ${failed}`,
  );
}

/** Attacks with their titles, each up to its refused move: the ready ones, then those that these rules are known to stop. */
function* knownAttacks(model: Model, rules: readonly string[]): Generator<[string, Run]> {
  for (const story of Object.values(stories)) yield [story.title, tell(model, story)];
  for (const { run } of rules.flatMap((rule) => removalsOf(model, rule))) {
    const start = exampleRun(model, [], run.world);
    const refused = run.moves.reduce((sofar, move) => (sofar.refused ? sofar : sofar.play(move)), start);
    yield ["one that the search finds without it", refused];
  }
}

/** The box for a link from elsewhere. It outlives each move, so that what could not be opened can be mended. */
export function pasteBox(): HTMLTextAreaElement {
  return element("textarea", { id: "pasted", rows: 4, ariaLabel: "A link, or a failure from a report" });
}

/** The link to this position, and that box. */
export function share(session: ExplorerSession, pasted: HTMLTextAreaElement): Content {
  const link = element("input", {
    id: "link",
    readOnly: true,
    value: location.href.replace(/#.*/, "") + session.fragment,
    ariaLabel: "The link to this position",
  });
  const status = element("span", { role: "status" });
  const copy = async (): Promise<void> => {
    link.select();
    try {
      await navigator.clipboard.writeText(link.value);
      fill(status, "Copied.");
    } catch {
      fill(status, "Selected: copy it by hand.");
    }
  };
  return [
    element("h3", {}, "Share this position", element("small", {}, "The address bar always holds it too.")),
    element("div", { className: "row" }, link, button("copy", "Copy", copy), status),
    element(
      "h3",
      {},
      "Open a failure",
      element("small", {}, "Paste a link, or a failure that countersign conform printed."),
    ),
    pasted,
    button("open", "Open", () => openText(session, pasted.value)),
  ];
}

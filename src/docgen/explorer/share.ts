/** Links into the explorer and out of it. */
import { exampleRun, linkedRun } from "../stories/world.ts";
import { button, type Content, element, fill } from "./dom.ts";
import type { Session } from "./session.ts";

/** Opens the position in a link, or in any text that holds one. If there is none, the page says why and starts afresh. */
export function openLink(session: Session, text: string): void {
  const [, fragment = text, place] = /(#at=[\w+/=%]*)(?:&move=(\d+|refused))?/.exec(text) ?? [];
  try {
    session.open(linkedRun(session.run.base, fragment));
    const { played } = session.run;
    const refused = played.findIndex(({ broken }) => broken.length > 0) + 1;
    if (place) session.go(place === "refused" ? refused || played.length : Math.min(Number(place), played.length));
  } catch (error) {
    const cause = (error instanceof Error ? error.message : String(error)).replace(/\s+/g, " ").slice(0, 300);
    session.open(exampleRun(session.run.base), `That link cannot be opened: ${cause}`);
  }
}

/** The link to this position, and a box for one from elsewhere. */
export function share(session: Session): Content {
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
  const pasted = element("textarea", { id: "pasted", rows: 4, ariaLabel: "A link, or a failure from a report" });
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
    button("open", "Open", () => openLink(session, pasted.value)),
  ];
}

/** Builds the page. Every string becomes a text node, with its invisible characters spelled out: none is ever markup. */
import { escapeTerminal } from "../../protocol/escape.ts";

/** What may go inside an element. `false` and nothing are left out. */
export type Content = Node | string | false | undefined | readonly Content[];

type Properties<Tag extends keyof HTMLElementTagNameMap> = Partial<
  Omit<HTMLElementTagNameMap[Tag], "innerHTML" | "outerHTML">
>;

function nodesOf(content: Content): (Node | string)[] {
  if (!content) return [];
  if (typeof content === "string") return [escapeTerminal(content)];
  return content instanceof Node ? [content] : content.flatMap(nodesOf);
}

/** A new element. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Properties<Tag>,
  ...content: Content[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  // Options come first, or a menu would have none to select.
  made.append(...nodesOf(content));
  return Object.assign(made, properties);
}

/** Replaces what an element holds. If that takes the keyboard's focus away, the control of the same id gets it. */
export function fill(target: Element, ...content: Content[]): void {
  const focused = target.contains(document.activeElement) ? document.activeElement?.id : undefined;
  target.replaceChildren(...nodesOf(content));
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

/** Inline code, which may break after a dot, a comma or an underscore. */
export function code(text: string): HTMLElement {
  return element("code", {}, breakable(text));
}

/** Text that a narrow column breaks after punctuation, or between the words of a name such as ProspectiveAuthorization. */
export function breakable(text: string): Content {
  return text
    .split(/(?<=[.,_])|(?<=[a-z])(?=[A-Z][a-z]{9})/)
    .map((part, index) => [index > 0 && element("wbr", {}), part]);
}

/** A sentence of the model, whose backticks mark inline code. */
export function sentence(text: string): Content {
  return text.split("`").map((part, index) => (index % 2 === 1 ? code(part) : part));
}

/** A button. With no action it is disabled, yet keeps the keyboard's focus. */
export function button(
  id: string,
  label: Content,
  action: (() => void) | false | undefined,
  className = "",
): HTMLButtonElement {
  return element(
    "button",
    { id, type: "button", className, ariaDisabled: String(!action), onclick: action || null },
    label,
  );
}

/** A list of names and what each stands for. */
export function facts(rows: readonly (readonly [name: Content, value: Content])[]): HTMLElement {
  return element(
    "dl",
    {},
    rows.map(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]),
  );
}

/** Scrolls a box, and not the page, so that something inside it is in the middle. */
export function centre(box: Element, inside: Element): void {
  const [outer, inner] = [box.getBoundingClientRect(), inside.getBoundingClientRect()];
  box.scrollBy(
    inner.x + inner.width / 2 - outer.x - outer.width / 2,
    inner.y + inner.height / 2 - outer.y - outer.height / 2,
  );
}

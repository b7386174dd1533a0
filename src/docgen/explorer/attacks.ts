/** Attacks that are ready to play, by kind. */
import { attacks } from "../../../models/language/rules.ts";
import { type Story, stories, tell } from "../stories/stories.ts";
import { button, type Content, element } from "./dom.ts";
import type { ExplorerSession } from "./session.ts";

/** A button for each story. It plays up to the move that is refused, with the rules that are switched on. */
export function attackMenu(session: ExplorerSession): Content {
  const play = (story: Story): void => {
    const { base, without } = session.run;
    session.open(tell(base, story, without), `${story.title}. Go back to see how it was set up.`);
  };
  return Object.entries(attacks).map(([kind, meaning]) => [
    element("h3", {}, kind, element("small", {}, meaning)),
    element(
      "div",
      { className: "row" },
      Object.entries(stories).map(
        ([name, story]) => story.attack === kind && button(`story-${name}`, story.title, () => play(story)),
      ),
    ),
  ]);
}

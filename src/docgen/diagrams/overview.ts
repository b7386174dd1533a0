/** The README's picture: invoice 1042 from call to run, and under each panel an attack that the model really refuses. */
import { route } from "../../../models/honest.ts";
import type { Model } from "../../../models/model.ts";
import { type Story, stories, tell } from "../stories/stories.ts";
import { arrow, box, svg, text } from "./svg.ts";

interface Panel {
  readonly title: string;
  /** The step with which it begins. */
  readonly from: string;
  readonly tone: string;
  readonly lines: readonly string[];
  readonly attacks: readonly (readonly [words: string, story: Story])[];
}

const panels: readonly Panel[] = [
  {
    title: "The agent asks",
    from: "propose",
    tone: "",
    lines: ["pay_invoice 1042", "Policy wants a yes. The agent", "gets nothing to approve with."],
    attacks: [
      ["Skip the question", stories.direct],
      ["Edit the decided call", stories.edit],
    ],
  },
  {
    title: "Alice sees it all",
    from: "challenge",
    tone: "main",
    lines: ["cents 125000  [Yes] [No]", "Every argument, in full, and", "an explicit choice."],
    attacks: [
      ["Bob answers for her", stories.impostor],
      ["A blank counts as yes", stories.blank],
    ],
  },
  {
    title: "Her yes is bound",
    from: "confirm",
    tone: "main",
    lines: ["call + person + time", "It fits this call and no other,", "and not for long."],
    attacks: [
      ["Swap in invoice 6666", stories.swap],
      ["Keep the yes for later", stories.hoard],
    ],
  },
  {
    title: "It runs once",
    from: "consume",
    tone: "good",
    lines: ["claim, then execute", "One atomic claim, however", "many workers race."],
    attacks: [
      ["Run it twice", stories.twice],
      ["Run it on old policy", stories.revoked],
    ],
  },
];

const [margin, column, gap] = [14, 198, 22];

/** The picture, as an SVG document. */
export function overview(model: Model): string {
  const path = route(model, "confirm").map(({ event }) => event);
  const parts = panels.flatMap(({ title, from, tone, lines: [example = "", ...words], attacks }, index) => {
    const x = margin + index * (column + gap);
    const next = panels[index + 1];
    const numbers = path
      .slice(path.indexOf(from), next && path.indexOf(next.from))
      .flatMap((step) => model.steps[step]?.number ?? []);
    return [
      box(x, 14, column, 128, tone),
      text(
        x + 12,
        35,
        numbers.length > 1 ? `steps ${numbers[0]} to ${numbers.at(-1)}` : `step ${numbers[0]}`,
        "small faint",
      ),
      text(x + 12, 57, title, "strong large"),
      text(x + 12, 84, example, `mono small ${tone}`),
      ...words.map((line, row) => text(x + 12, 110 + 17 * row, line, "small")),
      ...(next ? [arrow(x + column + 3, x + column + gap - 3, 78)] : []),
      ...attacks.flatMap(([words, story], row) => {
        const refusal = tell(model, story).broken.at(-1)?.refusal;
        const y = 180 + 54 * row;
        return [
          box(x, y, column, 46, "bad"),
          text(x + 12, y + 19, words),
          text(x + 12, y + 36, refusal ? `✕ ${refusal}` : "not refused", "mono small bad"),
        ];
      }),
    ];
  });
  const label =
    "The agent asks, Alice sees the whole call, her yes is bound to it, and it runs once. Attacks on each stage are refused.";
  const caption = text(margin, 170, "What an attacker tries, and the refusal that meets it", "small faint");
  return svg(
    label,
    2 * margin + panels.length * (column + gap) - gap,
    294,
    [...parts, caption],
    ".diagram .large{font-size:18px}",
  );
}

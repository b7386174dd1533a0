/** The guide's "Approval using `suspend()`": the tool pauses itself, until it is resumed with `approved`. */
import { z } from "zod";
import { resumed, scriptedAgent } from "../../frameworks/mastra.ts";
import { basic, runOf, setUp } from "./basic.ts";

export const suspend: typeof basic = {
  ...basic,
  start: (app) =>
    setUp(app, ({ name, run }) => ({
      resumeSchema: z.object({ approved: z.boolean() }),
      suspendSchema: z.object({ reason: z.string() }),
      async execute(args, { agent }) {
        const mayRun = app.policy(name) !== "confirm" || Object(agent?.resumeData).approved;
        return mayRun ? run(Object(args)) : agent?.suspend({ reason: "Approval required." });
      },
    })),
  async answer(setup, { carried: { runId }, answers }) {
    const answer = answers.find(Boolean);
    if (!answer) return { toAgent: null };
    const output = await scriptedAgent(setup).resumeGenerate({ approved: answer.value }, { runId });
    return resumed(output, runOf(output), answers);
  },
};

/** How Vitest runs the tests: what `npm test` and the system tests have in common. */
import { availableParallelism } from "node:os";
import { BaseSequencer, type TestSpecification, type TestUserConfig } from "vitest/node";

/** Options for a whole run. The files in `slowest` start first, so that no core is left with a long one at the end. */
export function runOptions(slowest: readonly string[]): TestUserConfig {
  const rank = ({ moduleId }: TestSpecification): number =>
    slowest.toReversed().findIndex((file) => moduleId.endsWith(`/test/${file}`));
  class SlowestFirst extends BaseSequencer {
    override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
      return (await super.sort(files)).toSorted((one, other) => rank(other) - rank(one));
    }
  }
  return {
    // Vitest would leave one core idle. One more worker than cores fills the waits for disks, processes and time-outs.
    maxWorkers: availableParallelism() + 1,
    sequence: { sequencer: SlowestFirst },
    globalSetup: "test/setup/scratch.ts",
  };
}

/**
 * Test files share their worker's modules, so the model is loaded, compiled and turned into cases once. Node loads the
 * source itself, since under Vitest's loader each use of an import is a call.
 */
export const sharedModules: TestUserConfig = {
  isolate: false,
  restoreMocks: true,
  unstubEnvs: true,
  server: {
    deps: { external: ["src", "models"].map((folder) => new RegExp(`^${escaped(process.cwd())}/${folder}/`)) },
  },
  execArgv: [
    // Unlike tsx it leaves every line where it was, which matters since Vitest does not map the stacks of these files.
    "--import=ts-blank-space/register",
    // In runs as short as these, inlining costs V8's compiler more time than it saves.
    "--no-turbo-inlining",
  ],
};

function escaped(text: string): string {
  return text.replace(/\W/g, "\\$&");
}

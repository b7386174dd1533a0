import { expect } from "vitest";
import {
  childProcess,
  conform,
  type Launcher,
  type ProfileName,
  renderReport,
} from "../../../src/conformance/index.ts";

/** An adapter that does not declare one of its features. */
export function without(unwanted: string, launcher: Launcher): Launcher {
  return {
    start(onLog) {
      const transport = launcher.start(onLog);
      return {
        kill: () => transport.kill(),
        async send(request) {
          const reply = await transport.send(request);
          return { ...reply, features: reply.features?.filter((feature) => feature !== unwanted) };
        },
      };
    },
  };
}

/** Runs the built reference adapter, in real processes, and expects every case to pass. */
export async function expectReferenceToPass(store: string, profile: ProfileName, runs: number): Promise<void> {
  const launcher = childProcess([process.execPath, "dist/src/cli/main.js", "adapter", "--store", store]);
  // The long families test the gate and not its store, and a commit for each of their requests would take minutes.
  const adapter = store === "memory:" ? launcher : without("bulk", launcher);
  const report = await conform(adapter, { profiles: [profile], runs, timeout: 30_000 });
  const notPassed = report.results.filter(({ verdict, reason }) => verdict !== "pass" && !reason?.includes("`bulk`"));
  expect(notPassed, renderReport(report, "text")).toEqual([]);
  expect(report.results.at(-1)?.sequences).toEqual({ runs, notApplicable: 0 });
}

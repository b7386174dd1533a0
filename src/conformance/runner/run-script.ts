/** Runs one script, and cleans up after it however it ends. */

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Row } from "../../verify/trace/lines.ts";
import type { Script, Session } from "../case.ts";
import { clip } from "../clip.ts";
import type { AdapterPool } from "../transport/adapter-pool.ts";
import type { AdapterConnection } from "../transport/connection.ts";
import { EarlyEnding, type Ending, type Outcome } from "./outcome.ts";

const longestStepText = 1000;

/**
 * Runs a script against the pool's adapter.
 *
 * A script that throws has met something that it did not foresee. That is an `error` like any other,
 * so that the results already gathered are kept.
 */
export async function runScript(script: Script, pool: AdapterPool): Promise<Outcome> {
  const taken: Promise<AdapterConnection>[] = [];
  const steps: (Row | (() => Row))[] = [];
  let scratch: string | undefined;

  function take(): Promise<AdapterConnection> {
    const connection = pool.take();
    taken.push(connection);
    return connection;
  }

  try {
    const session: Session = {
      adapter: await take(),
      timeout: pool.timeout,
      open: async () => (pool.canStartMore ? take() : notApplicable("it needs several adapter processes")),
      scratch: () => (scratch ??= mkdtempSync(join(tmpdir(), "countersign-"))),
      step: (step) => void steps.push(step),
      fail: (finding) => end({ verdict: "fail", finding }),
      notApplicable,
    };
    await script(session);
    return { verdict: "pass", trace: [] };
  } catch (thrown) {
    const reason = `the case could not go on: ${clip(String(thrown), 500)}`;
    const ending: Ending = thrown instanceof EarlyEnding ? thrown.ending : { verdict: "error", reason, cause: reason };
    return { ...ending, trace: steps.map((step) => shorten(typeof step === "function" ? step() : step)) };
  } finally {
    // Last taken, first returned: the next script finds the same process in the same role.
    for (const connection of taken.reverse()) await connection.then((held) => pool.release(held), ignore);
    if (scratch) rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}

function end(ending: Ending): never {
  throw new EarlyEnding(ending);
}

function notApplicable(reason: string): never {
  end({ verdict: "notApplicable", reason });
}

function ignore(): void {}

function shorten({ op, detail, outcome }: Row): Row {
  return { op, detail: clip(detail, longestStepText), outcome: clip(outcome, longestStepText) };
}

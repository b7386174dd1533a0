/** Runs one script, and cleans up after it however it ends. */

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Row } from "../../verify/trace/lines.ts";
import type { Finding, Script, Session } from "../case.ts";
import { clip } from "../clip.ts";
import type { AdapterPool } from "../transport/adapter-pool.ts";
import type { AdapterConnection } from "../transport/connection.ts";
import { EarlyEnding, type Outcome, type ScriptEnding } from "./outcome.ts";

const longestStepText = 1000;

/**
 * Runs a script against the pool's adapter.
 *
 * A script that throws has met something that it did not foresee. That is an `error` like any other,
 * so that the results already gathered are kept.
 *
 * @param caseWith names a fixed case that has failed for a finding's cause, if the script may go on past such a finding.
 */
export async function runScript(
  script: Script,
  pool: AdapterPool,
  caseWith?: (finding: Finding) => string | undefined,
): Promise<Outcome> {
  const taken: Promise<AdapterConnection>[] = [];
  const steps: (Row | (() => Row))[] = [];
  let scratch: string | undefined;
  let reached = false;
  const known = new Map<string, Finding>();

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
      reached: () => {
        reached = true;
      },
      isKnown: (finding) => {
        const id = caseWith?.(finding);
        if (id !== undefined) known.set(id, finding);
        return id !== undefined;
      },
      fail: (finding) => end({ verdict: "fail", finding }),
      notApplicable,
    };
    await script(session);
    for (const finding of known.values()) session.fail(finding);
    return { verdict: "pass", trace: [], reached };
  } catch (thrown) {
    const reason = `the case could not go on: ${clip(String(thrown), 500)}`;
    const ending: ScriptEnding =
      thrown instanceof EarlyEnding ? thrown.ending : { verdict: "error", reason, cause: reason };
    const trace = steps.map((step) => shorten(typeof step === "function" ? step() : step));
    return { ...ending, trace, reached, past: [...known.keys()] };
  } finally {
    // Last taken, first returned: the next script finds the same process in the same role.
    for (const connection of taken.reverse()) await connection.then((held) => pool.release(held), ignore);
    if (scratch) rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}

function end(ending: ScriptEnding): never {
  throw new EarlyEnding(ending);
}

function notApplicable(reason: string): never {
  end({ verdict: "notApplicable", reason });
}

function ignore(): void {}

function shorten({ op, detail, outcome }: Row): Row {
  return { op, detail: clip(detail, longestStepText), outcome: clip(outcome, longestStepText) };
}

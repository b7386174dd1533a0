/** What a profile gives the runner, and what the runner gives a case. */
import type { Arbitrary } from "fast-check";
import type { z } from "zod";
import type { ProfileName } from "../protocol/wire.ts";
import type { Row } from "../verify/trace/lines.ts";
import type { Harm } from "./harm.ts";

/** How strongly the specification demands what a case tests. */
export type Level = "MUST" | "SHOULD";

/** What a case is evidence about. */
export interface CaseClaim {
  /** The kind of attack, such as `replay`; `honest` for a run that must succeed. */
  readonly attack: string;
  /** The ids of the rules that should stop the attack, each known to `countersign explain`. */
  readonly rules: readonly string[];
  /** The specification's number, 1 to 11, for the invariant at stake, if there is one. */
  readonly invariant?: number | undefined;
  readonly level: Level;
}

/** The number of "An honest yes completes", the invariant that a wrong refusal breaks. */
export const honestYesCompletes = 11;

/** What a script found wrong. Fields of {@link CaseClaim} replace the case's own, as a random sequence needs. */
export interface Finding extends Partial<CaseClaim> {
  /** Completes "expected ...". Word it and `actual` alike, and clip neither: reports mark their first difference. */
  readonly expected: string;
  /** Completes "got ...". */
  readonly actual: string;
  /** What the agent was told, which often holds the gate's own error text. */
  readonly told?: unknown;
  /** What happened at the failing step, whatever the case set out to test. By default it follows from the invariant. */
  readonly harm?: Harm | undefined;
  /**
   * One sentence for the gate's maintainer, such as "A yes that is sent again runs the call again." Failures with the
   * same harm and cause are shown once, and random sequences go on past them. Without one, a case stands alone.
   */
  readonly cause?: string | undefined;
  /** A fragment of the explorer page's address, such as `#at=...`, that replays this run on the model. */
  readonly explorer?: string | undefined;
}

/** A request without its id, which the runner adds. */
export interface Request {
  readonly op: string;
  readonly [field: string]: unknown;
}

/** One adapter process, which has already answered `hello`. */
export interface Connection {
  /**
   * Sends a request and checks the reply's shape. The line is written at once, so requests to several processes race.
   *
   * @throws whatever ends the case as `error` (a crash, a hang, a malformed or `error` reply) or as `notApplicable`
   * (an `unsupported` reply). A script lets these pass.
   */
  request<Reply>(request: Request, reply: z.ZodType<Reply>): Promise<Reply>;
  /**
   * Says which requests come next, whatever their replies. An adapter that allows it is sent them all at once, and
   * {@link request} must then be given these same objects, in order, until the script ends or none is left.
   */
  sendAhead(requests: readonly Request[]): void;
  /** Sends a request whose reply is ignored, and need never come: for work that {@link kill} is to interrupt. */
  abandon(request: Request): void;
  /** Sends SIGKILL to the process and all that it started, and waits until it is gone. */
  kill(): Promise<void>;
}

/** What one run of one script works with. Everything that it opens is closed when it ends. */
export interface Session {
  /** The adapter. It is reused from case to case, so a script begins by sending it `reset`. */
  readonly adapter: Connection;
  /** How long, in milliseconds, the user allows for a reply; a script's own waits use it too. */
  readonly timeout: number;
  /** Another process of the same adapter, perhaps reused too. `notApplicable` when the adapter is a bare function. */
  open(): Promise<Connection>;
  /** An empty folder, the same one throughout this session. */
  scratch(): string;
  /** Adds a line to the trace, which reports escape. A function is called only if the trace is ever shown. */
  step(step: Row | (() => Row)): void;
  /** Records that a generated attack has reached its target, so that only the check under attack can stop it. */
  reached(): void;
  /**
   * Whether a random sequence may go on past this finding, because a fixed case has failed for its cause. If it may and
   * the script then returns, the sequence has still failed, with this finding.
   */
  isKnown(finding: Finding): boolean;
  /** Ends the script with the verdict `fail`. */
  fail(finding: Finding): never;
  /** Ends the script with the verdict `notApplicable`, because the attack has no way in. */
  notApplicable(reason: string): never;
}

/** A conversation with an adapter. It passes by returning. */
export type Script = (session: Session) => Promise<void>;

/** One fixed test. */
export interface Case extends CaseClaim {
  /** `profile/attack/name`, with no spaces. People keep these in baselines, so an id never changes. */
  readonly id: string;
  /** One sentence: what is tried, and what must come of it. */
  readonly summary: string;
  /** The codes with which its attack may be refused, in a profile that has codes. */
  readonly refusals?: readonly string[] | undefined;
  /**
   * The honest run that the attack differs from in one way. Unless it passes, the case does not.
   * Cases that share one function share one run of it. Only an honest case has none.
   */
  readonly control?: Script | undefined;
  readonly run: Script;
  /** What a conforming implementation does, for `explain` and the docs. */
  readonly trace?: (() => readonly Row[]) | undefined;
  /** The fragment that opens the case in the explorer page, if it is a run of the model. */
  readonly explorer?: (() => string) | undefined;
  /** The case as plain JSON for `countersign export`, in the form that its profile's specification gives. */
  readonly exported?: (() => unknown) | undefined;
}

/** A case whose scripts are generated. The runner draws `--runs` of them from `--seed`, and shrinks one that fails. */
export interface RandomCase extends Omit<Case, "run" | "control"> {
  readonly sequences: () => Arbitrary<Script>;
}

/** A family of cases that share a set of ops. */
export interface Profile {
  readonly name: ProfileName;
  readonly cases: () => readonly Case[];
  /** Generated attacks of one kind each, whose scripts call {@link Session.reached}. Each has a line in the report. */
  readonly attacks?: (() => readonly RandomCase[]) | undefined;
  /** Random scripts that mix every kind of step. They are the case `PROFILE/random/sequences`. */
  readonly sequences?: (() => Arbitrary<Script>) | undefined;
  /** The profile's messages by file name, such as `gate-request`, for the JSON Schemas that are published. */
  readonly schemas: Readonly<Record<string, z.ZodType>>;
}

/** Z3, behind the two questions that the proof asks of it. */
import type { Z3_ast, Z3_ast_vector, Z3_context, Z3_solver, Z3LowLevel } from "z3-solver";
import { at } from "../../../models/world.ts";
import type { Formula } from "./smt.ts";

/** What a solver says of a script. */
export type Satisfiability = "sat" | "unsat" | "unknown";

/** What came of trying to derive some claims: the premises that sufficed, or the claims that may be false. */
export type Derivation = { readonly used: readonly Formula[] } | { readonly doubted: readonly Formula[] };

/** Tries to derive all the claims from the premises. */
export type Derive = (premises: readonly Formula[], claims: readonly Formula[]) => Promise<Derivation>;

/** A running Z3. It answers one question at a time. */
export interface Solver {
  /** Whether the assertions of a whole SMT-LIB script can be satisfied. */
  decide(script: string): Promise<Satisfiability>;
  /** For many small questions over the same declarations, each formula being parsed once. */
  over(declarations: string): Derive;
}

type Z3Api = Z3LowLevel["Z3"];

/** How much work Z3 may spend on one question before it says `unknown`. Unlike a time-out, it is the same anywhere. */
const defaultEffort = 50_000_000;

/** These change only how fast Z3 answers: records are deep, and most of their fields never matter. */
const tuning = {
  "smt.auto_config": false,
  "smt.dt_lazy_splits": 2,
  "smt.case_split": 3,
  "smt.arith.solver": 2,
  "model.compact": false,
};

/**
 * Runs Z3 for as long as `work` takes, and then stops its threads so that the process can exit.
 * @throws If the optional package z3-solver is not installed.
 */
export async function withSolver<Result>(
  work: (solver: Solver) => Promise<Result>,
  effort: number = defaultEffort,
): Promise<Result> {
  const { init, killThreads } = await import("z3-solver").catch((cause: NodeJS.ErrnoException) => {
    if (cause.code !== "ERR_MODULE_NOT_FOUND") throw cause;
    throw new Error("the proof needs the Z3 solver, which is optional. Install it: npm install z3-solver@5", { cause });
  });
  const { Z3, em } = await init();
  for (const [name, value] of Object.entries({ ...tuning, rlimit: effort })) Z3.global_param_set(name, String(value));
  try {
    return await work({ decide: (script) => decide(Z3, script), over: (declarations) => over(Z3, declarations) });
  } finally {
    await killThreads(em);
  }
}

function newContext(z3: Z3Api): Z3_context {
  const config = z3.mk_config();
  const context = z3.mk_context(config);
  z3.del_config(config);
  return context;
}

// Z3 reports a text that it could not read only when asked, and would otherwise go on with what it did read.
function checkRead(z3: Z3Api, context: Z3_context): void {
  const code = z3.get_error_code(context);
  if (code !== 0) throw new Error(`Z3 could not read a formula: ${z3.get_error_msg(context, code).trim()}`);
}

function newSolver(z3: Z3Api, context: Z3_context): Z3_solver {
  const solver = z3.mk_simple_solver(context);
  z3.solver_inc_ref(context, solver);
  return solver;
}

function answerOf(result: number): Satisfiability {
  if (result === 0) return "unknown";
  return result > 0 ? "sat" : "unsat";
}

async function decide(z3: Z3Api, script: string): Promise<Satisfiability> {
  const context = newContext(z3);
  try {
    const solver = newSolver(z3, context);
    z3.solver_from_string(context, solver, script);
    checkRead(z3, context);
    return answerOf(await z3.solver_check(context, solver));
  } finally {
    z3.del_context(context);
  }
}

function itemsOf(z3: Z3Api, context: Z3_context, vector: Z3_ast_vector): Z3_ast[] {
  z3.ast_vector_inc_ref(context, vector);
  const length = z3.ast_vector_size(context, vector);
  return Array.from({ length }, (_, index) => z3.ast_vector_get(context, vector, index));
}

function over(z3: Z3Api, declarations: string): Derive {
  const context = newContext(z3);
  const parser = z3.mk_parser_context(context);
  z3.parser_context_inc_ref(context, parser);
  const read = (text: string): Z3_ast[] => {
    const assertions = z3.parser_context_from_string(context, parser, text);
    checkRead(z3, context);
    return itemsOf(z3, context, assertions);
  };
  const axioms = read(declarations);
  const parsed = new Map<Formula, Z3_ast>();
  const parse = (formula: Formula): Z3_ast => {
    const ast = parsed.get(formula) ?? at(read(`(assert ${formula})`), 0);
    parsed.set(formula, ast);
    return ast;
  };

  const falseIn = (solver: Z3_solver, claims: readonly Formula[]): Formula[] => {
    const example = z3.solver_get_model(context, solver);
    z3.model_inc_ref(context, example);
    const falsified = claims.filter((claim) => {
      const value = z3.model_eval(context, example, parse(claim), true);
      return value === null || z3.get_bool_value(context, value) <= 0;
    });
    z3.model_dec_ref(context, example);
    return falsified;
  };

  return async (premises, claims) => {
    const solver = newSolver(z3, context);
    try {
      for (const axiom of axioms) z3.solver_assert(context, solver, axiom);
      z3.solver_assert(context, solver, z3.mk_not(context, z3.mk_and(context, claims.map(parse))));
      const answer = answerOf(await z3.solver_check_assumptions(context, solver, premises.map(parse)));
      if (answer === "unsat") {
        const core = new Set(itemsOf(z3, context, z3.solver_get_unsat_core(context, solver)));
        return { used: premises.filter((premise) => core.has(parse(premise))) };
      }
      // With no counterexample to tell them apart, none of the claims can be relied on.
      const falsified = answer === "sat" ? falseIn(solver, claims) : [];
      return { doubted: falsified.length > 0 ? falsified : claims };
    } finally {
      z3.solver_dec_ref(context, solver);
    }
  };
}

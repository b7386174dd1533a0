/** Parses and type-checks with the library, and refuses each text that it would read otherwise than CEL does. */
import { type ASTNode, type Environment, parse } from "@marcbachmann/cel-js";

/**
 * The syntax tree of an expression, and its type.
 *
 * @throws Error if it is malformed or ill-typed, or the library's reading of it is not CEL's.
 */
export function checked(environment: Environment, text: string): { tree: ASTNode; type: string | undefined } {
  const source = text.replace(/\r\n?/g, "\n");
  const { type, error } = environment.check(source);
  if (error) throw error;
  const tree = environment.parse(source).ast;
  const nodes = nodesOf(tree);
  for (const node of nodes) if (node.op === "value") expectPlainLiteral(sourceOf(node));
  expectSameGrouping(source, nodes);
  expectKnownFields(environment, source, nodes);
  return { tree, type };
}

/** The text of a node. */
export function sourceOf({ input, start, end }: ASTNode): string {
  return input.slice(start, end);
}

function nodesOf(node: ASTNode): ASTNode[] {
  if (node.op === "value") return [node];
  // Apart from names, the operands of any other node are nodes.
  const operands = [node.args].flat(2).filter((operand) => typeof operand === "object") as ASTNode[];
  return [node, ...operands.flatMap(nodesOf)];
}

function expectPlainLiteral(literal: string): void {
  if (/^b['"].*[^\0-\x7f]/is.test(literal)) {
    throw new Error(`expected only ASCII and escapes in ${literal}; bytes("...") takes any text`);
  }
  // In CEL a backslash escapes nothing in a raw string, so the quote after it ends the string.
  if (/^r(['"])(?:[^\\]|\\.)*?\\\1/is.test(literal)) {
    throw new Error(`expected no backslash before a quote in the raw string ${literal}`);
  }
}

/** CEL gives `==` and `!=` the precedence of `<=` and `in`, and the library a lower one. */
function expectSameGrouping(source: string, nodes: readonly ASTNode[]): void {
  const asInCel = nodesOf(parse(source.replace(/[=!]=/g, "<=")).ast);
  const moved = nodes.find(({ start, end }, index) => start !== asInCel[index]?.start || end !== asInCel[index]?.end);
  if (moved) throw new Error(`expected brackets to say which comparison comes first in ${source}`);
}

/** The library checks no field inside `has`, so it is asked about the same selections without it. */
function expectKnownFields(environment: Environment, source: string, nodes: readonly ASTNode[]): void {
  const starts = new Set(
    nodes.filter((node) => node.op === "call" && node.args[0] === "has").map(({ start }) => start),
  );
  const { error } = environment.check(source.replace(/has/g, (name, index) => (starts.has(index) ? "dyn" : name)));
  if (error?.code === "no_such_key") throw new Error(`${error.summary}, in ${source}`);
}

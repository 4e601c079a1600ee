/** Rules that several languages share. */
import { type Expr, NOTHING, UNKNOWN } from "../extraction/expressions.ts";
import type { Extractor } from "../extraction/extractor.ts";
import type { Node } from "../extraction/syntax.ts";
import type { Rule, Rules } from "./language.ts";

/** One rule for several node types, separated by spaces. */
export function each(types: string, rule: Rule): Rules {
  return Object.fromEntries(types.trim().split(/\s+/).map((type) => [type, rule]));
}

export const ignore: Rule = () => {};

export const nothing: Rule = () => NOTHING;

export const identifier: Rule = (node, x) => x.identifier(node);

export const self: Rule = (_, x) => x.self;

export const superclass: Rule = (_, x) => x.typeScope && x.expr.super(x.typeScope);

/** A node whose value is that of its last child, such as parentheses. */
export const lastChild: Rule = (node, x, expected) => {
  let value = UNKNOWN;
  for (const child of node.children) value = x.visit(child, expected);
  return value;
};

/** A node that opens a block for local variables. */
export const block: Rule = (node, x) => x.locals.block(() => x.visitChildren(node));

/** A block that may not run, or may run more than once. */
export const branch: Rule = (node, x) => x.locals.branch(() => block(node, x, UNKNOWN));

export const returns: Rule = (node, x) => {
  x.returns(node.first ? x.visit(node.first, x.signature?.result) : NOTHING);
};

/** `condition ? consequence : alternative`. */
export const ternary: Rule = (node, x, expected) => {
  x.visit(node.get("condition"));
  const consequence = x.visit(node.get("consequence"), expected);
  return x.expr.either(consequence, x.visit(node.get("alternative"), expected));
};

/** A node whose value has a prelude type. Its children are still read. */
export function literal(type: string): Rule {
  return (node, x) => {
    x.visitChildren(node);
    return x.expr.builtin(type);
  };
}

/** Binary operators where comparisons give `boolean`, and a string on either side joins strings. */
export function binary(types: { boolean: string; string?: string }): Rule {
  return (node, x) => {
    const [left, right] = x.visitAll(node.children);
    const { operator } = node;
    if (/^([=!<>]=+|[<>]|&&|\|\|)$/.test(operator)) return x.expr.builtin(types.boolean);
    if (operator === "??") return x.expr.either(left, right);
    const string = types.string && x.expr.builtin(types.string);
    return operator === "+" && right === string ? right : left;
  };
}

/** A stand-in for a lambda that is not read yet: all that is known is its number of parameters. */
export function lambdaOutline(x: Extractor, parameterCount: number): Expr {
  return x.expr.function(new Array(parameterCount).fill(UNKNOWN), UNKNOWN);
}

/** Declares a local variable whose type is `declared`, or else that of its first value. */
export function declareTyped(x: Extractor, name: Node | undefined, type: Expr): void {
  if (name) x.locals.declare(name.text, type, { typed: true });
}

/** Pairs each base with the node that names it, for `Extractor.defineType`. */
export function basesOf(nodes: readonly Node[], read: (node: Node) => Expr): [Expr, Node][] {
  return nodes.map((node) => [read(node), node]);
}

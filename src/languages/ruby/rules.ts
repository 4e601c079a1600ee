/** Ruby's names, operators and literals. */
import { type Expr, UNKNOWN } from "../../extraction/expressions.ts";
import type { Extractor } from "../../extraction/extractor.ts";
import type { Node } from "../../extraction/syntax.ts";
import { each, ignore, literal, nothing, self } from "../common.ts";
import type { Rules } from "../language.ts";
import { assignLocal, assignment, holderOf, update } from "./assignments.ts";
import { callSuper, readBlockArgument, readCall } from "./calls.ts";
import { classRules, onSingleton } from "./classes.ts";
import { contextOf, withContext } from "./context.ts";
import { classTest, controlRules } from "./control.ts";
import { defineAlias, defineMethod, readBlock } from "./methods.ts";
import { bareCall, callAt, isConstant } from "./syntax.ts";

export const rules: Rules = {
  ...classRules,
  ...controlRules,
  method: (node, x) => defineMethod(node, x),
  singleton_method: (node, x) => {
    const object = node.get("object");
    const qualifier = isConstant(object) ? object.text : undefined;
    onSingleton(object, x, () => defineMethod(node, x, qualifier));
  },
  alias: (node, x) => {
    if (node.first?.type !== "global_variable") defineAlias(node, node.first!, node.last!, x);
  },
  undef: ignore,
  ...each("block do_block", readBlock),
  block_argument: readBlockArgument,
  lambda: (node, x) => {
    // In a class body, a lambda may be kept for the instances to run.
    const eitherSide = contextOf(x).eitherSide || x.inType;
    withContext(x, x.self, { eitherSide }, () => readBlock(node, x, UNKNOWN));
    return x.expr.builtin("Proc", UNKNOWN);
  },

  identifier: bareName,
  constant: (node, x) => x.sites.refer(x.expr.name(node.text), node),
  scope_resolution: (node, x) =>
    x.member(node.get("scope") ? x.visit(node.get("scope")) : x.expr.global(), node.get("name")),
  ...each(
    "instance_variable class_variable",
    // A subclass may set one that the class and its ancestors never do.
    (node, x) =>
      x.typeScope
        ? x.expr.otherwise(x.member(holderOf(node, x), node), UNKNOWN)
        : x.identifier(node),
  ),
  global_variable: (node, x) => x.expr.otherwise(x.member(x.expr.global(), node), UNKNOWN),
  self,
  super: (node, x) => callSuper(bareCall(node), x),
  call: (node, x) => {
    const call = callAt(node);
    if (call) return call.method.type === "super" ? callSuper(call, x) : readCall(call, x);
    // `a.(b)` is short for `a.call(b)`.
    const args = node.get("arguments")!;
    const callee = x.expr.member(x.visit(node.get("receiver")), "call");
    const result = x.call(x.sites.refer(callee, args, "call"), args, args.children);
    x.visit(node.get("block"));
    return result;
  },
  pair: (node, x) => {
    const key = node.first!;
    // `name:` without a value is short for `name: name`.
    if (node.get("value")) x.visitChildren(node);
    else if (/^[a-z_]/.test(key.text)) bareName(key, x);
  },
  assignment,
  operator_assignment: update,
  binary,
  element_reference: (node, x) => {
    const [object] = x.visitAll(node.children);
    const isSlice = node.children.length > 2 || node.last?.type === "range";
    return isSlice ? UNKNOWN : x.expr.method(object, "[]");
  },

  nil: nothing,
  ...each("string heredoc_beginning chained_string subshell", literal("String")),
  ...each("integer float true false", literal("Integer")),
  ...each("simple_symbol delimited_symbol", literal("Symbol")),
  regex: literal("Regexp"),
  ...each("hash range", (node, x) => {
    x.visitChildren(node);
    return x.expr.builtin(node.type === "hash" ? "Hash" : "Array", UNKNOWN);
  }),
  ...each("string_array symbol_array", (node, x) => {
    x.visitChildren(node);
    return x.expr.builtin("Array", x.expr.builtin("String"));
  }),
  array: (node, x) => x.expr.builtin("Array", x.expr.anyOf(x.visitAll(node.children))),
};

function bareName(node: Node, x: Extractor): Expr {
  return x.locals.find(node.text) ? x.identifier(node) : readCall(bareCall(node), x);
}

function binary(node: Node, x: Extractor): Expr {
  const { first, last, operator } = node;
  const left = x.visit(first);
  if (operator === "&&" || operator === "and") {
    return x.locals.narrowed(...classTest(first, x), () => x.visit(last));
  }
  const right = x.visit(last);
  if (operator === "||" || operator === "or") return x.expr.either(left, right);
  if (operator === "=~" && first?.type === "regex") {
    for (const [, name] of first.text.matchAll(/\(\?<(\w+)>/g)) {
      assignLocal(name, x.expr.builtin("String"), x);
    }
  }
  return x.expr.otherwise(x.expr.method(left, operator, [right]), UNKNOWN);
}

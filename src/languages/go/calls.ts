/** Go calls, which the grammar cannot always tell from conversions and indexing. */
import type { Expr } from "../../extraction/expressions.ts";
import type { Extractor } from "../../extraction/extractor.ts";
import { Op } from "../../extraction/facts.ts";
import type { Node } from "../../extraction/syntax.ts";
import { typeOf } from "./definitions.ts";
import { ITEM } from "./prelude.ts";

const PART_OF_TYPE = /^(\w*identifier|\w+_type|type_elem|(selector|index|unary)_expression)$/;

export function call(node: Node, x: Extractor): Expr {
  const callee = node.first!;
  const args = node.items("arguments");
  if (callee.type === "identifier" && args.length) {
    const local = x.locals.find(callee.text);
    if (!local && /^(new|make)$/.test(callee.text)) {
      x.visitAll(args.slice(1));
      return isValue(args[0], x) ? valueOf(args[0], x) : typeOf(args[0], x);
    }
    if (local && !local.alias && !isValue(callee, x)) {
      // A conversion to a type parameter.
      x.visitAll(args);
      return local.value;
    }
  }
  return callee.type === "index_expression"
    ? callWithBrackets(callee.first!, callee.children.slice(1), args, x)
    : callWithBrackets(callee, node.items("type_arguments"), args, x);
}

export function conversion(node: Node, x: Extractor): Expr {
  const [type, ...args] = node.children;
  if (type.type === "generic_type") {
    return callWithBrackets(type.first!, type.items("type_arguments"), args, x);
  }
  x.visitAll(args);
  return typeOf(type, x);
}

/** `f[a](…)` calls a generic function if `a` is a type, and otherwise an element of `f`. */
function callWithBrackets(
  callee: Node,
  bracketed: readonly Node[],
  args: readonly Node[],
  x: Extractor,
): Expr {
  const target = valueOf(callee, x);
  if (bracketed.length === 1 && (isValue(callee, x) || isValue(bracketed[0], x))) {
    valueOf(bracketed[0], x);
    return x.expr.call(x.expr.member(target, ITEM), x.visitAll(args));
  }
  return x.call(x.expr.apply(target, bracketed.map((type) => typeOf(type, x))), callee, args);
}

/** Whether the node is surely no type, by its form or because it starts with a local variable. */
function isValue(node: Node, x: Extractor): boolean {
  if (!PART_OF_TYPE.test(node.type)) return true;
  if (/^(type_elem|qualified_type|\w+_expression)$/.test(node.type)) return isValue(node.first!, x);
  const local = node.type.endsWith("identifier") ? x.locals.find(node.text) : undefined;
  return local !== undefined && !local.alias &&
    (local.typed || x.expr.table.op[local.value] !== Op.Variable);
}

/** Reads a value that the grammar may have taken for a type. */
function valueOf(node: Node, x: Extractor): Expr {
  switch (node.type) {
    case "type_elem":
      return valueOf(node.first!, x);
    case "type_identifier":
      return x.identifier(node);
    case "qualified_type":
      return x.member(x.identifier(node.first!), node.last);
    default:
      return x.visit(node);
  }
}

/** JavaScript statements and expressions. */
import { UNKNOWN } from "../../extraction/expressions.ts";
import type { Node } from "../../extraction/syntax.ts";
import {
  block,
  branch,
  each,
  lastChild,
  literal,
  nothing,
  returns,
  self,
  superclass,
} from "../common.ts";
import type { Rules } from "../language.ts";
import {
  importModule,
  importType,
  isImport,
  isImportType,
  ownExports,
  unquote,
} from "./imports.ts";
import { documentedType } from "./jsdoc.ts";
import { objectLiteral } from "./members.ts";
import { isExports } from "./owners.ts";
import { awaited, elementOf, INDEXED, typeOf } from "./types.ts";
import { bindPattern, readBlock } from "./variables.ts";

const MAX_TUPLE_ITEMS = 6;

export const expressionRules: Rules = {
  statement_block: readBlock,
  switch_body: block,
  ...each("switch_case switch_default", (node, x) => x.locals.branch(() => x.visitChildren(node))),
  ...each(
    "else_clause for_statement while_statement do_statement",
    branch,
  ),
  for_in_statement: (node, x) => {
    const [left, right] = [node.get("left"), node.get("right")];
    const isOf = left && right && /\bof\b/.test(node.source.slice(left.end, right.start));
    const element = elementOf(x.visit(right), x);
    x.locals.branch(() =>
      x.locals.block(() => {
        bindPattern(left, isOf ? element : x.expr.builtin("String"), x, (name, part) => {
          x.locals.declare(name.text, part);
        });
        x.visit(node.get("body"));
      })
    );
  },
  catch_clause: (node, x) =>
    x.locals.branch(() =>
      x.locals.block(() => {
        bindPattern(node.get("parameter"), UNKNOWN, x, (name) =>
          x.locals.declare(name.text, UNKNOWN));
        x.visit(node.get("body"));
      })
    ),
  return_statement: returns,
  yield_expression: (node, x) => {
    const value = x.visit(node.first);
    x.returns(node.before(node.first).includes("*") ? elementOf(value, x) : value);
  },

  identifier: (node, x) => {
    const name = node.text;
    if (isImportType(name)) return importType(node, x);
    if (name !== "window" && name !== "exports" || x.locals.find(name)) {
      return x.identifier(node, name);
    }
    // A project adds its own globals to the interface `Window`.
    return name === "window" ? x.expr.instance(x.expr.name("Window")) : ownExports(x);
  },
  this: self,
  super: superclass,
  member_expression: (node, x) => {
    const property = node.get("property");
    const name = property?.text;
    if (name === "exports" && isExports(node)) return ownExports(x);
    const object = x.visit(node.first);
    if (name === "prototype") return x.expr.instance(object);
    return name === "constructor" ? x.expr.typeOf(object) : x.member(object, property);
  },
  subscript_expression: (node, x) => {
    const object = x.visit(node.first);
    const index = node.get("index");
    x.visit(index);
    const isLiteral = index?.type === "string" || index?.type === "number";
    const indexed = object && x.expr.member(object, INDEXED);
    return isLiteral ? x.expr.otherwise(x.expr.member(object, unquote(index)), indexed) : indexed;
  },
  await_expression: (node, x) => {
    const promise = node.first;
    const isDynamicImport = promise?.first?.type === "import" && isImport(promise);
    return isDynamicImport
      ? importModule(promise.items("arguments")[0], x)
      : awaited(x.visit(promise), x);
  },
  parenthesized_expression: (node, x, expected) =>
    x.expr.otherwise(documentedType(node.start, x), x.visit(node.first, expected)),
  ...each("non_null_expression sequence_expression jsx_expression", lastChild),
  type_assertion: (node, x) => {
    const type = typeOf(node.first!.first, x);
    const value = x.visit(node.last, type);
    return type || value;
  },
  satisfies_expression: (node, x) => x.visit(node.first, typeOf(node.children[1], x)),
  as_expression: (node, x) => {
    const type = typeOf(node.children[1], x);
    const value = x.visit(node.first, type);
    return node.children[1] ? type || value : value;
  },

  object: objectLiteral,
  array: (node, x, expected) => {
    const items = node.children.map((item) => x.visit(item, elementOf(expected, x)));
    return isTuple(node) ? x.expr.tuple(items) : x.expr.builtin("Array", x.expr.anyOf(items));
  },
  spread_element: (node, x) => elementOf(x.visit(node.first), x),
  ...each("string template_string", literal("String")),
  ...each("number true false unary_expression regex", literal("Number")),
  ...each("null undefined", nothing),
};

/** A short array literal is often taken apart by position. */
export function isTuple(node: Node | undefined): node is Node {
  const items = node?.type === "array" ? node.children : [];
  return items.length > 1 && items.length <= MAX_TUPLE_ITEMS &&
    items.every(({ type }) => type !== "spread_element");
}

/** Patterns and deconstruction. A pattern is read with the value that it tests as its expected type. */
import type { Expr } from "../../extraction/expressions.ts";
import type { Extractor } from "../../extraction/extractor.ts";
import type { Node } from "../../extraction/syntax.ts";
import { declareTyped, each } from "../common.ts";
import type { Rules } from "../language.ts";
import { itemOf, typeOf } from "./types.ts";

export const patternRules: Rules = {
  is_pattern_expression: (node, x) => {
    x.visit(node.get("pattern"), x.visit(node.get("expression")));
    return x.expr.builtin("_bool");
  },
  switch_statement: (node, x) => {
    const subject = x.visit(node.get("value"));
    // All sections share one block, but each has its own pattern variables, which it declares anew.
    x.locals.block(() => {
      for (const section of node.items("body")) {
        for (const child of section.children) x.visit(child, subject);
      }
    });
  },
  switch_expression: (node, x, expected) => {
    const subject = x.visit(node.first);
    return x.expr.anyOf(
      node.findAll("switch_expression_arm").map((arm) =>
        x.locals.block(() => {
          for (const child of arm.children.slice(0, -1)) x.visit(child, subject);
          return x.visit(arm.last, expected);
        })
      ),
    );
  },
  ...each("declaration_expression declaration_pattern catch_declaration", (node, x, subject) => {
    const type = typeOf(node.get("type"), x) || subject;
    declareTyped(x, node.get("name"), type);
    return type;
  }),
  recursive_pattern: (node, x, subject) => {
    const type = typeOf(node.get("type"), x) || subject;
    declareTyped(x, node.get("name"), type);
    node.find("positional_pattern_clause")?.children
      .forEach((part, position) => x.visit(part.last, partOf(type, position, x)));
    for (const { first, last } of node.find("property_pattern_clause")?.children ?? []) {
      x.visit(last, first === last ? type : propertyOf(type, first!, x));
    }
  },
  // The grammar reads `Type(var a, var b)` as a call.
  constant_pattern: ({ first }, x) => {
    if (first?.type !== "invocation_expression" || first.first?.text === "nameof") {
      return x.visit(first);
    }
    const type = x.expr.instance(x.visit(first.first));
    first.items("arguments").forEach((part, position) => x.visit(part, partOf(type, position, x)));
  },
  list_pattern: (node, x, subject) => {
    for (const child of node.children) x.visit(child, itemOf(subject, x));
  },
  ...each("negated_pattern parenthesized_pattern and_pattern or_pattern", (node, x, subject) => {
    for (const child of node.children) x.visit(child, subject);
  }),
};

/** Declares a variable, or those that `(a, b)` takes a value apart into. */
export function declareVariables(target: Node | undefined, value: Expr, x: Extractor): void {
  if (target?.type === "identifier") declareTyped(x, target, value);
  else if (target?.type === "tuple_pattern") {
    target.children.forEach((part, i) => declareVariables(part, partOf(value, i, x), x));
  } else if (target?.type === "tuple_expression") {
    target.children.forEach((part, i) => x.visit(part, partOf(value, i, x)));
  }
}

function partOf(value: Expr, position: number, x: Extractor): Expr {
  return x.expr.otherwise(
    x.expr.item(value, position),
    x.expr.member(value, `Item${position + 1}`),
  );
}

/** `Name` or `Outer.Inner` before the colon in a property pattern. */
function propertyOf(object: Expr, path: Node, x: Extractor): Expr {
  return path.first
    ? x.member(propertyOf(object, path.first, x), path.last)
    : x.member(object, path);
}

/** Go statements and expressions. */
import { type Expr, UNKNOWN } from "../../extraction/expressions.ts";
import type { Extractor } from "../../extraction/extractor.ts";
import { Op } from "../../extraction/facts.ts";
import type { Node } from "../../extraction/syntax.ts";
import { block, each, identifier, lastChild, literal, nothing } from "../common.ts";
import type { Rules } from "../language.ts";
import { call, conversion } from "./calls.ts";
import { describe, typeOf } from "./definitions.ts";
import { ITEM, KEY } from "./prelude.ts";

export const expressionRules: Rules = {
  ...each(
    `block if_statement for_statement expression_switch_statement expression_case default_case
     communication_case`,
    block,
  ),
  var_spec: (node, x) => void declareVariables(node, x),
  ...each("short_var_declaration receive_statement", (node, x) => {
    const names = node.items("left");
    const right = node.get("right");
    const values = valuesFor(
      names.length,
      right?.type === "expression_list" ? right.children : [right!],
      x,
    );
    names.forEach(({ text }, i) => {
      if (!x.locals.findHere(text)) x.locals.declare(text, values[i]);
    });
  }),
  const_declaration: (node, x) => {
    // A constant without a value repeats the line above, and so has its type.
    let above: Expr[] = [];
    for (const spec of node.children) above = declareVariables(spec, x, above);
  },
  range_clause: (node, x) => {
    const right = node.get("right");
    const source = x.visit(right);
    const left = node.get("left");
    if (!left || !node.source.slice(left.end, right!.start).includes(":=")) return;
    const yields = x.expr.parameter(source, 0);
    left.children.forEach(({ text }, i) => {
      const part = source && x.expr.member(source, i ? ITEM : KEY);
      x.locals.declare(text, x.expr.otherwise(x.expr.parameter(yields, i), part));
    });
  },
  type_switch_statement: (node, x) =>
    x.locals.block(() => {
      x.visit(node.get("initializer"));
      const value = x.visit(node.get("value"));
      const name = node.get("alias")?.text ?? "_";
      for (const clause of node.children.filter(({ type }) => type.endsWith("_case"))) {
        x.locals.block(() => {
          const types = clause.getAll("type").map((type) => typeOf(type, x));
          x.locals.declare(name, types.length === 1 ? types[0] : value);
          x.visitAll(clause.children.filter(({ field }) => field !== "type"));
        });
      }
    }),

  identifier,
  selector_expression: (node, x) => x.member(x.visit(node.first), node.get("field")),
  call_expression: call,
  type_conversion_expression: conversion,
  type_assertion_expression: (node, x) => {
    x.visit(node.first);
    return typeOf(node.get("type"), x);
  },
  composite_literal: (node, x) => {
    const type = typeOf(node.get("type"), x);
    return x.visit(node.get("body"), type);
  },
  literal_value: (node, x, type) => {
    const item = type && x.expr.member(type, ITEM);
    const isCollection = x.expr.table.op[x.expr.head(type)] === Op.Builtin;
    for (const element of node.children) {
      const key = element.type === "keyed_element" ? element.first!.first : undefined;
      // A key is a field's name in a struct, and an expression in a map.
      if (key?.type !== "identifier" || isCollection) x.visit(key);
      else {
        const field = x.expr.member(type, key.text);
        const isLocal = x.locals.find(key.text);
        x.sites.refer(isLocal ? field : x.expr.otherwise(field, x.expr.name(key.text)), key);
      }
      x.visit(key ? element.last : element, item);
    }
    return type;
  },
  index_expression: (node, x) => {
    const [operand] = x.visitAll(node.children);
    return operand && x.expr.member(operand, ITEM);
  },
  slice_expression: (node, x) => x.visitAll(node.children)[0],
  unary_expression: (node, x) => {
    const operand = x.visit(node.first);
    return node.source.startsWith("<-", node.start) ? x.expr.member(operand, ITEM) : operand;
  },
  binary_expression: (node, x) => {
    const [left, right] = x.visitAll(node.children);
    const { operator } = node;
    if (/^([=!<>]=|[<>]|&&|\|\|)$/.test(operator)) return x.expr.builtin("bool");
    // A literal takes the type of the other operand.
    return node.first!.type.endsWith("_literal") && !/<<|>>/.test(operator) ? right : left;
  },
  ...each("parenthesized_expression literal_element variadic_argument", lastChild),
  nil: nothing,
  ...each("interpreted_string_literal raw_string_literal", literal("string")),
  ...each("int_literal float_literal rune_literal iota true false", literal("int")),
};

/** Returns the values. `repeated` are those of a declaration with neither type nor value. */
function declareVariables(node: Node, x: Extractor, repeated: Expr[] = []): Expr[] {
  const names = node.getAll("name");
  const read = () => {
    if (names.length === node.children.length) return repeated;
    const declared = typeOf(node.get("type"), x);
    const values = valuesFor(names.length, node.items("value"), x);
    return values.map((value) => node.get("type") ? declared : value);
  };
  const kind = node.type === "const_spec" ? "constant" : "variable";
  let values: Expr[] | undefined;
  names.forEach((name, i) => {
    const value = () => (values ??= read())[i] ?? UNKNOWN;
    if (name.text === "_") value();
    else if (x.inFunction) x.locals.declare(name.text, value());
    else x.define(describe(node, kind, name)!, value);
  });
  return values ?? [];
}

/** One value for each name: from as many expressions, a call's results, or a value and `ok`. */
function valuesFor(count: number, expressions: readonly Node[], x: Extractor): Expr[] {
  const values = x.visitAll(expressions);
  const isSpread = count > 1 && values.length === 1 &&
    /^(call|type_conversion)_/.test(expressions[0].type);
  return Array.from(
    { length: count },
    (_, i) => isSpread ? x.expr.item(values[0], i) : values[i] ?? UNKNOWN,
  );
}

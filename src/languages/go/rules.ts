/** Go statements and expressions. */
import { type Expr, UNKNOWN } from "../../extraction/expressions.ts";
import type { Extractor } from "../../extraction/extractor.ts";
import type { Node } from "../../extraction/syntax.ts";
import { binary, block, each, identifier, lastChild, literal, nothing } from "../common.ts";
import type { Rules } from "../language.ts";
import { describe, typeOf } from "./definitions.ts";

export const expressionRules: Rules = {
  ...each(
    `block if_statement for_statement expression_switch_statement expression_case default_case
     communication_case`,
    block,
  ),
  ...each("var_spec const_spec", declareVariables),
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
  range_clause: (node, x) => {
    const source = x.visit(node.get("right"));
    node.items("left").forEach(({ text }, i) => {
      x.locals.declare(text, source && x.expr.member(source, i ? "_item" : "_key"));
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
  // `f[T](x)` cannot be told from a conversion without knowing what `f` is.
  type_conversion_expression: (node, x) => {
    const type = typeOf(node.first, x);
    if (node.first!.type !== "generic_type") {
      x.visit(node.get("operand"));
      return type;
    }
    return x.call(x.expr.table.a[type], node.first!, node.children.slice(1));
  },
  type_assertion_expression: (node, x) => {
    x.visit(node.first);
    return typeOf(node.get("type"), x);
  },
  composite_literal: (node, x) => {
    const type = typeOf(node.get("type"), x);
    return x.visit(node.get("body"), type);
  },
  literal_value: (node, x, type) => {
    const item = type && x.expr.member(type, "_item");
    for (const element of node.children) {
      const key = element.type === "keyed_element" ? element.first!.first : undefined;
      // A key is a field's name in a struct, and an expression in a map.
      const isName = key?.type === "identifier" && !x.locals.find(key.text);
      const field = isName &&
        x.expr.otherwise(x.expr.member(type, key.text), x.expr.name(key.text));
      if (field) x.sites.refer(field, key);
      else x.visit(key);
      x.visit(key ? element.last : element, item);
    }
    return type;
  },
  index_expression: (node, x) => {
    const [operand] = x.visitAll(node.children);
    return x.expr.otherwise(operand && x.expr.member(operand, "_item"), operand);
  },
  slice_expression: (node, x) => x.visitAll(node.children)[0],
  unary_expression: (node, x) => {
    const operand = x.visit(node.first);
    return node.source.startsWith("<-", node.start) ? x.expr.member(operand, "_item") : operand;
  },
  binary_expression: binary({ boolean: "int" }),
  ...each("parenthesized_expression literal_element variadic_argument", lastChild),
  nil: nothing,
  ...each("interpreted_string_literal raw_string_literal", literal("string")),
  ...each("int_literal float_literal rune_literal true false", literal("int")),
};

function call(node: Node, x: Extractor): Expr {
  const callee = node.first!;
  const args = node.items("arguments");
  if (callee.type === "identifier" && /^(new|make)$/.test(callee.text) && args.length) {
    x.visitAll(args.slice(1));
    return typeOf(args[0], x);
  }
  const isGeneric = callee.type === "index_expression" && callee.last!.type === "identifier" &&
    !x.locals.find(callee.last!.text)?.value && !x.locals.find(callee.first!.text);
  const typeArguments = isGeneric ? [callee.last!] : node.items("type_arguments");
  const target = x.visit(isGeneric ? callee.first : callee);
  return x.call(x.expr.apply(target, typeArguments.map((type) => typeOf(type, x))), callee, args);
}

function declareVariables(node: Node, x: Extractor): void {
  const names = node.getAll("name");
  const read = () => {
    const declared = typeOf(node.get("type"), x);
    const values = valuesFor(names.length, node.items("value"), x);
    return values.map((value) => node.get("type") ? declared : value);
  };
  if (x.inFunction) return read().forEach((value, i) => x.locals.declare(names[i].text, value));
  const kind = node.type === "const_spec" ? "constant" : "variable";
  let values: Expr[] | undefined;
  names.forEach((name, i) => {
    if (name.text === "_") values ??= read();
    else x.define(describe(node, kind, name)!, () => (values ??= read())[i]);
  });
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

/** Rust expressions and patterns. */
import { type Expr, NOTHING, UNKNOWN } from "../../extraction/expressions.ts";
import type { Extractor } from "../../extraction/extractor.ts";
import { Op } from "../../extraction/facts.ts";
import type { Node } from "../../extraction/syntax.ts";
import { binary, block, each, ignore, lastChild, literal, returns } from "../common.ts";
import type { Rules } from "../language.ts";
import { readItems } from "./items.ts";
import { readMacro } from "./macros.ts";
import { pathOf, typeArguments, typeOf } from "./types.ts";

export const expressionRules: Rules = {
  block: (node, x, expected) => x.locals.block(() => readItems(node.children, x, expected)),
  expression_statement: (node, x, expected) => {
    const value = x.visit(node.first, expected);
    return node.source[node.end - 1] === ";" ? NOTHING : value;
  },
  async_block: (node, x) => x.expr.builtin("Future", x.visit(node.last)),
  ...each("let_declaration let_condition", (node, x) => {
    const declared = typeOf(node.get("type"), x);
    const value = x.visit(node.get("value"), declared);
    x.visit(node.get("alternative"));
    bindPattern(node.get("pattern"), declared || (node.get("value") ? value : NOTHING), x);
  }),
  assignment_expression: (node, x) => {
    const value = x.visit(node.last, x.visit(node.first));
    const local = node.first!.type === "identifier" ? x.locals.find(node.first!.text) : undefined;
    if (local?.value === NOTHING) x.locals.assign(local, value);
  },
  if_expression: (node, x, expected) => {
    const consequence = x.locals.block(() => {
      x.visit(node.get("condition"));
      return x.visit(node.get("consequence"), expected);
    });
    return oneType([consequence, x.visit(node.get("alternative"), expected)], x);
  },
  match_expression: (node, x, expected) => {
    const subject = x.visit(node.get("value"));
    return oneType(
      node.items("body").map((arm) =>
        x.locals.block(() => {
          const pattern = arm.get("pattern");
          bindPattern(
            pattern?.first?.field === "condition" ? undefined : pattern?.first,
            subject,
            x,
          );
          x.visit(pattern?.get("condition"));
          return x.visit(arm.get("value"), expected);
        })
      ),
      x,
    );
  },
  while_expression: block,
  for_expression: (node, x) =>
    x.locals.block(() => {
      bindPattern(node.get("pattern"), associated(x.visit(node.get("value")), "Item", x), x);
      x.visit(node.get("body"));
    }),
  closure_expression: (node, x, expected) =>
    x.function((signature) => {
      node.items("parameters").forEach((parameter, i) => {
        const type = typeOf(parameter.get("type"), x) || x.expr.parameter(expected, i);
        x.parameter(UNKNOWN);
        bindPattern(parameter.type === "parameter" ? parameter.get("pattern") : parameter, type, x);
      });
      if (node.get("return_type")) signature.result = typeOf(node.get("return_type"), x);
      x.returns(x.visit(node.get("body")));
    }),
  return_expression: (node, x) => returns(node, x, UNKNOWN) ?? NOTHING,
  ...each("break_expression continue_expression", (node, x) => x.visitChildren(node) ?? NOTHING),

  identifier: (node, x) => node.text === "Self" ? pathOf(node, x) : x.identifier(node),
  self: (node, x) => x.identifier(node),
  scoped_identifier: pathOf,
  generic_function: (node, x) => x.expr.apply(x.visit(node.first), typeArguments(node, x)),
  field_expression: (node, x) => {
    const object = x.visit(node.first);
    const field = node.get("field");
    return field?.type === "integer_literal"
      ? x.expr.item(object, +field.text)
      : x.member(object, field);
  },
  call_expression: (node, x, expected) => {
    const callee = node.first!;
    const isDefault = expected && callee.text === "Default::default";
    const target = isDefault ? x.path(x.expr.typeOf(expected), callee.last) : x.visit(callee);
    return x.call(
      target,
      callee,
      node.items("arguments").filter(({ type }) => type !== "attribute_item"),
    );
  },
  struct_expression: (node, x) => {
    const name = node.first!;
    const type = pathOf(name, x);
    const site = x.sites.claim(type, name);
    const value = x.sites.called(site, x.expr.make(Op.New, type, 0));
    for (const initializer of node.items("body")) {
      const field = initializer.get("field");
      x.visit(field ? initializer.last : initializer, field && x.member(value, field));
    }
    return value;
  },
  macro_invocation: readMacro,
  await_expression: (node, x) => associated(x.visit(node.first), "Output", x),
  try_expression: (node, x) => {
    const value = x.visit(node.first);
    return value && x.expr.otherwise(x.expr.member(value, "Ok.0"), x.expr.member(value, "Some.0"));
  },
  index_expression: (node, x) => {
    const [container] = x.visitAll(node.children);
    return node.last!.type === "range_expression" ? container : associated(container, "Output", x);
  },
  type_cast_expression: (node, x) => {
    const value = x.visit(node.first);
    return typeOf(node.get("type"), x) || value;
  },
  ...each(
    "parenthesized_expression reference_expression unary_expression unsafe_block else_clause",
    lastChild,
  ),
  binary_expression: binary({ boolean: "Number" }),
  tuple_expression: (node, x) => x.expr.tuple(x.visitAll(node.children)),
  array_expression: (node, x) => x.expr.builtin("slice", x.visitAll(node.children)[0] ?? UNKNOWN),
  range_expression: (node, x) =>
    x.visitChildren(node) ?? x.expr.builtin("Iterator", x.expr.builtin("Number")),
  ...each("string_literal raw_string_literal", literal("String")),
  ...each("integer_literal float_literal boolean_literal char_literal", literal("Number")),
  ...each("attribute_item label lifetime", ignore),
};

/** The arms of a branch have one type, so the first that is known speaks for all. */
function oneType(values: readonly Expr[], x: Extractor): Expr {
  const telling = [...new Set(values.filter((value) => value > NOTHING))].slice(0, 4);
  return telling.length ? telling.reduceRight((rest, one) => x.expr.otherwise(one, rest)) : UNKNOWN;
}

function associated(value: Expr, name: string, x: Extractor): Expr {
  return value && x.expr.instance(x.expr.member(value, name));
}

export function bindPattern(pattern: Node | undefined, value: Expr, x: Extractor): void {
  if (!pattern) return;
  switch (pattern.type) {
    case "identifier":
    case "shorthand_field_identifier":
      return /^[A-Z]/.test(pattern.text)
        ? void x.identifier(pattern)
        : x.locals.declare(pattern.text, value);
    case "scoped_identifier":
    case "macro_invocation":
      return void x.visit(pattern);
    case "tuple_pattern":
      return pattern.children.forEach((part) =>
        bindPattern(part, itemOf(pattern, part, value, x), x)
      );
    case "slice_pattern":
      return pattern.children.forEach((part) => bindPattern(part, associated(value, "Item", x), x));
    case "tuple_struct_pattern":
    case "struct_pattern": {
      const [name, ...parts] = pattern.children;
      const variant = (name.get("name") ?? name).text;
      const path = name.type === "identifier" ? x.identifier(name) : pathOf(name, x);
      // Without the value's type, the pattern's own path still tells the field's.
      const owner = x.expr.instance(name.get("path") ? x.expr.table.a[path] : UNKNOWN);
      for (const part of parts) {
        const key = part.type === "field_pattern"
          ? part.get("name")?.text
          : positionOf(pattern, part);
        const field = [
          x.expr.member(value, `${variant}.${key}`),
          owner && x.expr.member(owner, `${variant}.${key}`),
        ]
          .reduceRight(
            (rest, one) => x.expr.otherwise(one, rest),
            x.expr.member(x.expr.instance(path), `${key}`),
          );
        bindPattern(
          part.type === "field_pattern" ? part.get("pattern") ?? part.get("name") : part,
          field,
          x,
        );
      }
      return;
    }
    default:
      for (const part of pattern.children) bindPattern(part, value, x);
  }
}

function itemOf(pattern: Node, part: Node, tuple: Expr, x: Extractor): Expr {
  return x.expr.item(tuple, positionOf(pattern, part));
}

/** `_` has no node, so positions are counted from the commas between the parts. */
function positionOf(pattern: Node, part: Node): number {
  let position = 0;
  let at = pattern.start;
  for (const child of pattern.children) {
    position += pattern.source.slice(at, child.start).split(",").length - 1;
    if (child === part) break;
    at = child.end;
  }
  return position;
}

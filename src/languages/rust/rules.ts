/** Rust expressions. */
import { type Expr, NOTHING, UNKNOWN } from "../../extraction/expressions.ts";
import type { Extractor } from "../../extraction/extractor.ts";
import { Op } from "../../extraction/facts.ts";
import { binary, block, each, ignore, lastChild, literal, returns } from "../common.ts";
import type { Rules } from "../language.ts";
import { readCall } from "./calls.ts";
import { readItems } from "./items.ts";
import { readMacro } from "./macros.ts";
import { bindPattern, positioned } from "./patterns.ts";
import { associated, pathOf, typeArguments, typeOf, withItem } from "./types.ts";

const arithmetic = binary({ boolean: "Number" });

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
    const type = node.get("type")?.text.endsWith("<_>")
      ? withItem(node.get("type")!, value, x)
      : declared;
    bindPattern(node.get("pattern"), type || (node.get("value") ? value : NOTHING), x);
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
      positioned(node.get("parameters")).forEach(([parameter, i]) => {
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
  call_expression: readCall,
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
    "parenthesized_expression reference_expression unsafe_block const_block else_clause",
    lastChild,
  ),
  unary_expression: (node, x, expected) => {
    const operand = x.visit(node.last, expected);
    const isDeref = node.source[node.start] === "*";
    return isDeref
      ? x.expr.otherwise(operand && x.expr.member(operand, "pointee"), operand)
      : operand;
  },
  binary_expression: (node, x, expected) => {
    // A difference is often of another type than its operands, as with two points in time.
    if (node.operator !== "-") return arithmetic(node, x, expected);
    const [left, right] = x.visitAll(node.children);
    return x.expr.overloaded(left, "sub", [right]);
  },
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

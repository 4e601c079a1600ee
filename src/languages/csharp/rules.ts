/** C# statements and expressions. */
import { type Expr, NOTHING, UNKNOWN } from "../../extraction/expressions.ts";
import type { Extractor } from "../../extraction/extractor.ts";
import type { Node } from "../../extraction/syntax.ts";
import { binary, block, each, ignore, lastChild, literal, nothing, ternary } from "../common.ts";
import type { Rules } from "../language.ts";
import { isTargetTyped, nameOf } from "./lambdas.ts";
import { declareVariables } from "./patterns.ts";
import { INDEXER, itemOf, typeArguments, typeName, typeOf } from "./types.ts";

const INTEGER_SUFFIXES: Record<string, string> = { "": "_int", u: "_uint", l: "_long" };

const operate = binary({ boolean: "_bool", string: "String" });

export const expressionRules: Rules = {
  ...each("block for_statement using_statement catch_clause", block),
  variable_declaration: (node, x) => {
    const declared = typeOf(node.get("type"), x);
    for (const { first, children } of node.findAll("variable_declarator")) {
      const value = x.visit(children[1], declared);
      declareVariables(first, declared || value, x);
    }
  },
  foreach_statement: (node, x) =>
    x.locals.block(() => {
      const collection = x.visit(node.get("right"));
      const current = x.expr.member(x.expr.method(collection, "GetEnumerator"), "Current");
      const element = x.expr.otherwise(itemOf(collection, x), current);
      declareVariables(node.get("left"), typeOf(node.get("type"), x) || element, x);
      x.visit(node.get("body"));
    }),
  return_statement: (node, x) => {
    if (node.first) x.returns(x.visit(node.first, x.signature?.result));
  },
  yield_statement: (node, x) => void x.visit(node.first, itemOf(x.signature?.result ?? UNKNOWN, x)),
  labeled_statement: (node, x) => void x.visit(node.last),

  // `prepare` turns `this` as a value, and some punctuation, into names.
  identifier: (node, x) => {
    const { text } = node;
    return text === "this" ? x.self : /^[.[]/.test(text) ? UNKNOWN : x.identifier(node);
  },
  generic_name: (node, x) => x.expr.apply(x.identifier(node.first!), typeArguments(node, x)),
  ...each("qualified_name alias_qualified_name", (node, x) => typeName(node, x)),
  ...each(
    "predefined_type nullable_type array_type tuple_type",
    (node, x) => x.expr.typeOf(typeOf(node, x)),
  ),
  member_access_expression: (node, x) => member(receiverOf(node, x), node.get("name"), x),
  conditional_access_expression: (node, x) => {
    const object = x.visit(node.first);
    const binding = node.last!;
    if (binding.type === "member_binding_expression") return member(object, binding.get("name"), x);
    x.visitChildren(binding);
    return x.expr.member(object, INDEXER);
  },
  element_access_expression: (node, x) => {
    const object = receiverOf(node, x);
    const subscript = node.get("subscript");
    x.visit(subscript);
    return subscript?.first?.last?.type === "range_expression"
      ? object
      : x.expr.member(object, INDEXER);
  },
  invocation_expression: (node, x) => {
    const callee = node.first!;
    if (callee.text !== "nameof") return x.call(x.visit(callee), callee, node.items("arguments"));
    x.visit(node.last);
    return x.expr.builtin("String");
  },
  ...each("argument attribute_argument", (node, x, expected) => {
    const { last } = node;
    const value = x.visit(last, expected);
    // What an argument took from one overload must not then speak for that overload.
    return x.expr.named(last && isTargetTyped(last) ? UNKNOWN : value, nameOf(node));
  }),
  assignment_expression: (node, x) => {
    if (node.first?.type === "tuple_expression") {
      return declareVariables(node.first, x.visit(node.last), x);
    }
    const target = x.visit(node.first);
    x.visit(node.children[1], target);
    return target;
  },
  ...each("cast_expression as_expression", (node, x) => {
    const type = typeOf(node.get("type") ?? node.get("right"), x);
    x.visit(node.get("value") ?? node.get("left"), type);
    return type;
  }),
  default_expression: (node, x) => typeOf(node.get("type"), x),
  typeof_expression: (node, x) => x.expr.builtin("Type", typeOf(node.get("type"), x)),
  await_expression: (node, x) =>
    x.expr.method(x.expr.method(x.visit(node.first), "GetAwaiter"), "GetResult"),
  tuple_expression: (node, x) => x.expr.tuple(x.visitAll(node.children)),
  ...each(
    `parenthesized_expression prefix_unary_expression postfix_unary_expression checked_expression
     arrow_expression_clause ref_expression range_expression`,
    lastChild,
  ),
  conditional_expression: ternary,
  binary_expression: (node, x, expected) => {
    if (node.operator !== "??") return operate(node, x, expected);
    const left = x.visit(node.first);
    const either = x.expr.otherwise(left, x.visit(node.last, left));
    return x.expr.otherwise(x.expr.member(left, "Unwrapped"), either);
  },
  throw_expression: (node, x) => x.visitChildren(node) ?? NOTHING,
  goto_statement: ignore,

  null_literal: nothing,
  ...each(
    "string_literal verbatim_string_literal raw_string_literal",
    (node, x) =>
      /u8$/i.test(node.text)
        ? x.expr.builtin("ReadOnlySpan", x.expr.builtin("_byte"))
        : x.expr.builtin("String"),
  ),
  interpolated_string_expression: literal("String"),
  ...each("boolean_literal is_expression", literal("_bool")),
  character_literal: literal("_char"),
  integer_literal: (node, x) =>
    x.expr.builtin(INTEGER_SUFFIXES[/[ul]*$/.exec(node.text.toLowerCase())![0]] ?? "_ulong"),
  real_literal: (node, x) =>
    x.expr.builtin(
      /f$/i.test(node.text) ? "_float" : /m$/i.test(node.text) ? "_decimal" : "_double",
    ),
};

/** `this` and `base` are keywords, which have no node. */
function receiverOf(node: Node, x: Extractor): Expr {
  const object = node.get("expression");
  if (object) return object.type === "generic_name" ? typeName(object, x) : x.visit(object);
  return node.source.startsWith("base", node.start) ? x.expr.super(x.typeScope) : x.self;
}

function member(object: Expr, name: Node | undefined, x: Extractor): Expr {
  if (name?.type === "generic_name") {
    return x.expr.apply(x.member(object, name.first), typeArguments(name, x));
  }
  return x.member(object, name);
}

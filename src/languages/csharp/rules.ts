/** C# statements and expressions. */
import { type Expr, UNKNOWN } from "../../extraction/expressions.ts";
import type { Extractor } from "../../extraction/extractor.ts";
import type { Node } from "../../extraction/syntax.ts";
import {
  binary,
  block,
  declareTyped,
  each,
  identifier,
  ignore,
  lastChild,
  literal,
  nothing,
  returns,
  ternary,
} from "../common.ts";
import type { Rules } from "../language.ts";
import { INDEXER, readParameters, typeArguments, typeName, typeOf } from "./definitions.ts";

export const expressionRules: Rules = {
  ...each(
    "block for_statement using_statement catch_clause switch_section switch_expression_arm",
    block,
  ),
  variable_declaration: (node, x) => {
    const declared = typeOf(node.get("type"), x);
    for (const { first, children } of node.findAll("variable_declarator")) {
      const value = x.visit(children[1], declared);
      bindPattern(first, declared || value, x);
    }
  },
  foreach_statement: (node, x) =>
    x.locals.block(() => {
      const element = x.expr.member(x.visit(node.get("right")), "Item");
      bindPattern(node.get("left"), typeOf(node.get("type"), x) || element, x);
      x.visit(node.get("body"));
    }),
  ...each("declaration_expression declaration_pattern catch_declaration", (node, x, expected) => {
    const type = typeOf(node.get("type"), x) || expected;
    declareTyped(x, node.get("name"), type);
    return type;
  }),
  recursive_pattern: (node, x) => {
    const type = typeOf(node.get("type"), x);
    declareTyped(x, node.get("name"), type);
    x.visit(node.find("property_pattern_clause"));
  },
  subpattern: (node, x) => void x.visit(node.last),
  return_statement: returns,
  ...each("lambda_expression anonymous_method_expression", (node, x, expected) =>
    x.function(() => {
      readParameters(lambdaParameters(node), x, expected);
      const value = x.visit(node.last);
      if (node.last?.type !== "block") x.returns(value);
    })),

  identifier,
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
    x.visit(node.get("subscript"));
    return x.expr.member(object, INDEXER);
  },
  invocation_expression: (node, x) => {
    const callee = node.first!;
    if (callee.text !== "nameof") return x.call(x.visit(callee), callee, node.items("arguments"));
    x.visit(node.last);
    return x.expr.builtin("String");
  },
  ...each(
    "argument attribute_argument",
    (node, x, expected) => node.last ? x.visit(node.last, expected) : x.self,
  ),
  object_creation_expression: (node, x) => {
    const type = node.get("type");
    return type && initialize(x.construct(typeOf(type, x), type, node.items("arguments")), node, x);
  },
  implicit_object_creation_expression: (node, x, expected) => {
    const type = x.expr.typeOf(expected);
    if (type) x.sites.refer(type, node, "new");
    return initialize(x.construct(type, node, node.find("argument_list")?.children ?? []), node, x);
  },
  anonymous_object_creation_expression: (node, x) => {
    const isName = ({ type, end }: Node) =>
      type === "identifier" && /^\s*=/.test(node.source.slice(end, end + 9));
    x.visitAll(node.children.filter((child) => !isName(child)));
    return x.expr.builtin("Anonymous");
  },
  array_creation_expression: (node, x) => {
    x.visit(node.find("initializer_expression"));
    return typeOf(node.get("type"), x);
  },
  implicit_array_creation_expression: (node, x) =>
    x.expr.builtin("Array", x.visitAll(node.last?.children ?? [])[0] ?? UNKNOWN),
  // The grammar reads `[a, b]` as an element binding when nothing stands before it.
  ...each(
    "collection_expression element_binding_expression",
    (node, x) => x.expr.builtin("Untyped", x.visitAll(node.children)[0] ?? UNKNOWN),
  ),
  assignment_expression: (node, x) => {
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
  await_expression: (node, x) => x.expr.member(x.visit(node.first), "Result"),
  with_expression: (node, x) => x.visitAll(node.children)[0],
  tuple_expression: (node, x) => x.expr.tuple(x.visitAll(node.children)),
  ...each(
    `parenthesized_expression prefix_unary_expression postfix_unary_expression checked_expression
     arrow_expression_clause ref_expression`,
    (node, x, expected) => node.first ? lastChild(node, x, expected) : x.self,
  ),
  conditional_expression: ternary,
  binary_expression: binary({ boolean: "_bool", string: "String" }),
  throw_expression: (node, x) => x.visitChildren(node) ?? nothing(node, x, UNKNOWN),
  ...each("goto_statement preproc_region preproc_endregion preproc_pragma", ignore),

  null_literal: nothing,
  ...each(
    "string_literal verbatim_string_literal raw_string_literal interpolated_string_expression",
    literal("String"),
  ),
  ...each("boolean_literal is_pattern_expression is_expression", literal("_bool")),
  character_literal: literal("_char"),
  integer_literal: (node, x) => x.expr.builtin(/l$/i.test(node.text) ? "_long" : "_int"),
  real_literal: (node, x) =>
    x.expr.builtin(
      /f$/i.test(node.text) ? "_float" : /m$/i.test(node.text) ? "_decimal" : "_double",
    ),
};

export function lambdaParameters(node: Node): readonly Node[] {
  const parameters = node.get("parameters");
  return parameters?.type === "implicit_parameter" ? [parameters] : parameters?.children ?? [];
}

/** `this` and `base` are keywords, which have no node. */
function receiverOf(node: Node, x: Extractor): Expr {
  const object = node.get("expression");
  if (object) return x.visit(object);
  return node.source.startsWith("base", node.start) ? x.expr.super(x.typeScope) : x.self;
}

function member(object: Expr, name: Node | undefined, x: Extractor): Expr {
  if (name?.type === "generic_name") {
    return x.expr.apply(x.member(object, name.first), typeArguments(name, x));
  }
  return x.member(object, name);
}

/** Reads `{ Name = value }` after `new`. */
function initialize(object: Expr, node: Node, x: Extractor): Expr {
  for (const item of node.find("initializer_expression")?.children ?? []) {
    const isMember = item.type === "assignment_expression" && item.first?.type === "identifier";
    if (isMember) x.visit(item.children[1], x.member(object, item.first));
    else x.visit(item, x.expr.member(object, "Item"));
  }
  return object;
}

function bindPattern(pattern: Node | undefined, value: Expr, x: Extractor): void {
  if (pattern?.type === "identifier") declareTyped(x, pattern, value);
  else pattern?.children.forEach((part, i) => bindPattern(part, x.expr.item(value, i), x));
}

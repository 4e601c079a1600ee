/** Java statements and expressions. */
import { UNKNOWN } from "../../extraction/expressions.ts";
import { Op } from "../../extraction/facts.ts";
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
  self,
  superclass,
  ternary,
} from "../common.ts";
import type { Rules } from "../language.ts";
import { readAnonymousClass, readParameter, typeOf, withDimensions } from "./definitions.ts";

export const expressionRules: Rules = {
  ...each("block for_statement catch_clause try_with_resources_statement switch_block", block),
  ...each("local_variable_declaration resource", (node, x) => {
    const declared = typeOf(node.get("type"), x);
    if (!node.get("type")) return x.visitChildren(node);
    for (const declarator of node.type === "resource" ? [node] : node.getAll("declarator")) {
      const value = x.visit(declarator.get("value"), declared);
      declareTyped(x, declarator.get("name"), withDimensions(declared, declarator, x) || value);
    }
  }),
  enhanced_for_statement: (node, x) =>
    x.locals.block(() => {
      const element = x.expr.member(x.visit(node.get("value")), "$item");
      declareTyped(x, node.get("name"), typeOf(node.get("type"), x) || element);
      x.visit(node.get("body"));
    }),
  catch_formal_parameter: (node, x) => {
    const types = node.find("catch_type")?.children.map((type) => typeOf(type, x)) ?? [];
    declareTyped(x, node.get("name"), x.expr.anyOf(types));
  },
  instanceof_expression: (node, x) => {
    x.visit(node.first);
    declareTyped(x, node.get("name"), typeOf(node.get("right"), x));
    x.visit(node.get("pattern"));
    return x.expr.builtin("$boolean");
  },
  ...each(
    "type_pattern record_pattern_component",
    (node, x) => declareTyped(x, node.last, typeOf(node.first, x)),
  ),
  labeled_statement: (node, x) => void x.visit(node.last),
  ...each("break_statement continue_statement", ignore),
  return_statement: returns,
  lambda_expression: (node, x, expected) =>
    x.function(() => {
      lambdaParameters(node).forEach((one, i) =>
        readParameter(one, x, x.expr.parameter(expected, i))
      );
      const body = node.get("body");
      const value = x.visit(body);
      if (body?.type !== "block") x.returns(value);
    }),

  identifier,
  this: self,
  super: superclass,
  field_access: (node, x) => {
    const object = x.visit(node.first);
    return node.last!.type === "this" ? x.expr.instance(object) : x.member(object, node.last);
  },
  method_invocation: (node, x) => {
    const [object, name] = [node.get("object"), node.get("name")];
    if (!name) return UNKNOWN;
    const callee = object
      ? x.member(x.visit(object), name)
      : x.sites.refer(x.expr.name(name.text), name);
    const typeArguments = node.items("type_arguments").map((type) => typeOf(type, x));
    return x.call(x.expr.apply(callee, typeArguments), name, node.items("arguments"));
  },
  explicit_constructor_invocation: (node, x) => {
    const target = node.get("constructor");
    if (target) x.construct(x.expr.typeOf(x.visit(target)), target, node.items("arguments"));
  },
  object_creation_expression: (node, x) => {
    const name = node.get("type");
    if (!name) return UNKNOWN;
    if (node.first !== name) x.visit(node.first);
    const value = x.construct(typeOf(name, x), name, node.items("arguments"));
    const body = node.find("class_body");
    return body ? readAnonymousClass(value, name, body, x) : value;
  },
  method_reference: (node, x) => {
    const owner = node.first!.type.includes("type") ? typeOf(node.first, x) : x.visit(node.first);
    if (node.children.length < 2) return x.expr.function([], x.expr.instance(owner), 0, true);
    const method = x.expr.make(Op.Callable, x.expr.member(owner, node.last!.text));
    return x.sites.refer(method, node.last!);
  },
  assignment_expression: (node, x) => {
    const target = x.visit(node.first);
    x.visit(node.last, target);
    return target;
  },
  cast_expression: (node, x) => {
    const type = typeOf(node.get("type"), x);
    x.visit(node.get("value"), type);
    return type;
  },
  array_access: (node, x) => x.expr.member(x.visitAll(node.children)[0], "$item"),
  array_creation_expression: (node, x) => {
    x.visitAll(node.children.filter(({ field }) => field !== "type"));
    return withDimensions(typeOf(node.get("type"), x), node, x);
  },
  class_literal: (node, x) => x.expr.builtin("Class", typeOf(node.first, x)),
  ...each("parenthesized_expression unary_expression update_expression", lastChild),
  ternary_expression: ternary,
  binary_expression: binary({ boolean: "$boolean", string: "String" }),

  null_literal: nothing,
  string_literal: literal("String"),
  character_literal: literal("$char"),
  ...each("true false", literal("$boolean")),
  ...each(
    "decimal_integer_literal hex_integer_literal octal_integer_literal binary_integer_literal",
    (node, x) => x.expr.builtin(/l$/i.test(node.text) ? "$long" : "$int"),
  ),
  ...each(
    "decimal_floating_point_literal hex_floating_point_literal",
    (node, x) => x.expr.builtin(/f$/i.test(node.text) ? "$float" : "$double"),
  ),
};

export function lambdaParameters(node: Node): readonly Node[] {
  const parameters = node.get("parameters");
  return parameters?.type === "identifier" ? [parameters] : parameters?.children ?? [];
}

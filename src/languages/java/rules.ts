/** Java statements and expressions. */
import { type Expr, NOTHING, UNKNOWN } from "../../extraction/expressions.ts";
import type { Extractor } from "../../extraction/extractor.ts";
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
  self,
  superclass,
  ternary,
} from "../common.ts";
import type { Rules } from "../language.ts";
import { readAnonymousClass, readParameter, typeOf, withDimensions } from "./definitions.ts";

const operate = binary({ boolean: "$boolean", string: "String" });

export const expressionRules: Rules = {
  ...each("block for_statement catch_clause try_with_resources_statement", block),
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
  ...each("type_pattern record_pattern_component", (node, x, component) => {
    const type = node.children.find(({ type }) => type !== "modifiers");
    declareTyped(x, node.last, typeOf(type, x) || component);
  }),
  record_pattern: (node, x) => {
    const record = typeOf(node.first, x);
    node.last!.children.forEach((part, position) => x.visit(part, x.expr.item(record, position)));
  },
  switch_expression: (node, x, expected) => {
    const subject = x.visit(node.get("condition"));
    return x.locals.block(() =>
      x.expr.anyOf(
        node.items("body").map((arm) => {
          for (const label of arm.findAll("switch_label")) readLabel(label, subject, x);
          const values = arm.children.filter(({ type }) => type !== "switch_label")
            .map((part) => x.visit(part, expected));
          return arm.last?.type === "throw_statement" ? NOTHING : values.at(-1) ?? NOTHING;
        }),
      )
    );
  },
  expression_statement: lastChild,
  labeled_statement: (node, x) => void x.visit(node.last),
  ...each("break_statement continue_statement", ignore),
  return_statement: (node, x) => {
    if (node.first) x.returns(x.visit(node.first, x.signature?.result));
  },
  lambda_expression: (node, x, expected) =>
    x.function((signature) => {
      lambdaParameters(node).forEach((one, i) =>
        readParameter(one, x, x.expr.parameter(expected, i))
      );
      const body = node.get("body")!;
      const value = x.visit(body);
      if (body.type !== "block") x.returns(value);
      // A lambda that only throws or gives null suits any result; one without a value suits none.
      const { returned } = signature;
      if (
        returned.length
          ? returned.every((one) => one === NOTHING)
          : body.last?.type === "throw_statement"
      ) {
        signature.result = x.expr.variable("<any>");
      }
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
      ? x.member(receiverOf(node, object, x), name)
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
    // `outer.new Inner()` names a member of the outer object's type.
    const outer = node.source.startsWith("new", node.start) ? undefined : node.first;
    const type = outer
      ? x.expr.instance(x.path(x.visit(outer), name.first ?? name))
      : typeOf(name, x);
    const constructed = x.construct(type, name, node.items("arguments"));
    // Only `<>` leaves something for the arguments to tell.
    const value = name.text.endsWith("<>") ? constructed : type;
    const body = node.find("class_body");
    return body ? readAnonymousClass(value, name, body, x) : value;
  },
  method_reference: (node, x) => {
    const owner = node.first!.type.includes("type") ? typeOf(node.first, x) : x.visit(node.first);
    if (/::\s*new$/.test(node.text)) return x.expr.function([], x.expr.instance(owner), 0, true);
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
  binary_expression: (node, x, expected) => {
    // The result has the wider type, which is the one that both operands suit.
    if (/^[-*/%]$/.test(node.operator)) return x.expr.anyOf(x.visitAll(node.children));
    const value = operate(node, x, expected);
    // A character and something else make a number or a string.
    return value === x.expr.builtin("$char") ? UNKNOWN : value;
  },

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

/** `Contract.super.method()` has `super` as a node of its own after the interface's name. */
function receiverOf(call: Node, object: Node, x: Extractor): Expr {
  const value = x.visit(object);
  return call.children[1].type === "super" ? x.expr.instance(value) : value;
}

/** A bare name after `case` is a constant of the subject's enum, or else any constant in scope. */
function readLabel(label: Node, subject: Expr, x: Extractor): void {
  for (const part of label.children) {
    if (part.type !== "identifier") x.visit(part);
    else {x.sites.refer(
        x.expr.otherwise(x.expr.member(subject, part.text), x.expr.name(part.text)),
        part,
      );}
  }
}

/** A stand-in for a lambda, which is read only once the other arguments have selected a method. */
export function outlineOf(argument: Node, x: Extractor): Expr | undefined {
  if (argument.type !== "lambda_expression") return undefined;
  return x.expr.function(
    lambdaParameters(argument).map((one) => typeOf(one.get("type"), x)),
    UNKNOWN,
  );
}

function lambdaParameters(node: Node): readonly Node[] {
  const parameters = node.get("parameters");
  return parameters?.type === "identifier" ? [parameters] : parameters?.children ?? [];
}

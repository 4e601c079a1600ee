/** Lambdas, and the other arguments that take their types from the method that they are given to. */
import { type Expr, NOTHING, UNKNOWN } from "../../extraction/expressions.ts";
import type { Extractor } from "../../extraction/extractor.ts";
import type { Node } from "../../extraction/syntax.ts";
import { each } from "../common.ts";
import type { Rules } from "../language.ts";
import { hasModifier, readParameters } from "./members.ts";
import { typeOf } from "./types.ts";

export const lambdaRules: Rules = {
  ...each(
    "lambda_expression anonymous_method_expression",
    (node, x, expected) =>
      x.function((signature) => {
        readParameters(parametersOf(node), x, expected);
        // `delegate { }` suits any parameters.
        if (!node.get("parameters")) x.parameter(UNKNOWN, "variadic");
        const body = node.last!;
        const isAsync = hasModifier(node, "async");
        const wanted = expected && x.expr.call(expected);
        const value = x.visit(body, isAsync ? x.expr.member(wanted, "Result") : wanted);
        if (body.type !== "block") x.returns(value);
        const { returned } = signature;
        const ending = body.type === "block" && returned.length === 0 ? body.last : body;
        // One that only throws may be either kind of delegate, and null suits any result.
        if (ending?.type.startsWith("throw_")) signature.result = UNKNOWN;
        else if (returned.length && returned.every((one) => one === NOTHING)) {
          signature.result = x.expr.variable("<any>");
        }
        if (isAsync) signature.wrap = (result) => x.expr.builtin("Async", result);
      }),
  ),
};

function parametersOf(lambda: Node): readonly Node[] {
  const parameters = lambda.get("parameters");
  return parameters?.type === "implicit_parameter" ? [parameters] : parameters?.children ?? [];
}

/** A stand-in for an argument that is read only once the other arguments have selected a method. */
export function outlineOf(argument: Node, x: Extractor): Expr | undefined {
  const node = argument.type === "argument" ? argument.last : argument;
  if (node?.type === "lambda_expression") {
    const parameters = parametersOf(node).map((one) => typeOf(one.get("type"), x));
    return x.expr.named(x.expr.function(parameters, UNKNOWN), nameOf(argument));
  }
  return node && isTargetTyped(node) ? x.expr.named(UNKNOWN, nameOf(argument)) : undefined;
}

/** The name in `name: value`. */
export function nameOf({ type, children }: Node): string | undefined {
  return type.endsWith("argument") && children.length > 1 ? children[0].text : undefined;
}

/** `new()`, `out var name` and `out _` say nothing of their type. */
export function isTargetTyped(node: Node): boolean {
  return node.type === "implicit_object_creation_expression" ||
    node.type === "identifier" && node.text === "_" ||
    node.type === "declaration_expression" && node.first?.type === "implicit_type";
}

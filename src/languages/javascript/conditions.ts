/** Conditions, and the narrower types that they give to local variables. */
import { type Expr, UNKNOWN } from "../../extraction/expressions.ts";
import type { Extractor } from "../../extraction/extractor.ts";
import type { Local } from "../../extraction/locals.ts";
import type { Node } from "../../extraction/syntax.ts";
import type { Rules } from "../language.ts";
import { documentedType } from "./jsdoc.ts";
import { lastName } from "./owners.ts";
import { GUARDED } from "./types.ts";

type Narrowing = readonly (readonly [name: string, type: Expr])[];

interface Condition {
  value: Expr;
  whenTrue: Narrowing;
  whenFalse: Narrowing;
}

const NONE: Narrowing = [];
const JUMP = /^(return|throw|continue|break)_statement$/;

export const conditionRules: Rules = {
  if_statement: (node, x) => {
    const { whenTrue, whenFalse } = readCondition(node.get("condition")!, x);
    const [consequence, alternative] = [node.get("consequence"), node.get("alternative")];
    x.locals.branch(() => narrowed(whenTrue, x, () => x.visit(consequence)));
    narrowed(whenFalse, x, () => x.visit(alternative));
    const last = consequence?.type === "statement_block" ? consequence.last : consequence;
    if (alternative || !last || !JUMP.test(last.type)) return;
    for (const [name, type] of whenFalse) x.locals.declare(name, type);
  },
  ternary_expression: (node, x, expected) => {
    const { whenTrue, whenFalse } = readCondition(node.first!, x);
    return x.expr.either(
      narrowed(whenTrue, x, () => x.visit(node.get("consequence"), expected)),
      narrowed(whenFalse, x, () => x.visit(node.get("alternative"), expected)),
    );
  },
  binary_expression: (node, x, expected) => readBinary(node, x, expected).value,
};

function readCondition(node: Node, x: Extractor, expected: Expr = UNKNOWN): Condition {
  if (node.type === "binary_expression") return readBinary(node, x, expected);
  const isNegation = node.type === "unary_expression" && node.source[node.start] === "!";
  if (isNegation) {
    const { whenTrue, whenFalse } = readCondition(node.first!, x);
    return { value: x.expr.builtin("Number"), whenTrue: whenFalse, whenFalse: whenTrue };
  }
  if (node.type === "parenthesized_expression" && node.first?.type !== "identifier") {
    const inner = readCondition(node.first!, x, expected);
    return { ...inner, value: x.expr.otherwise(documentedType(node.start, x), inner.value) };
  }
  const value = x.visit(node, expected);
  // Only the linker knows whether a function is a type guard, so likely ones are asked about.
  const mayGuard = node.type === "call_expression" && /^is[A-Z]/.test(lastName(node.first!));
  const subject = mayGuard ? node.items("arguments")[0] : undefined;
  const local = subject && variableAt(subject, x);
  if (!local) return { value, whenTrue: NONE, whenFalse: NONE };
  const type = x.expr.otherwise(x.expr.member(value, GUARDED), local.value);
  return { value, whenTrue: [[subject.text, type]], whenFalse: NONE };
}

function readBinary(node: Node, x: Extractor, expected: Expr): Condition {
  const { first, last, operator } = node;
  if (operator === "&&" || operator === "||") {
    const left = readCondition(first!, x, expected);
    const known = operator === "&&" ? left.whenTrue : left.whenFalse;
    const right = narrowed(known, x, () => readCondition(last!, x, expected));
    return operator === "&&"
      ? { value: right.value, whenTrue: [...known, ...right.whenTrue], whenFalse: NONE }
      : {
        value: x.expr.either(left.value, right.value),
        whenTrue: NONE,
        whenFalse: [...known, ...right.whenFalse],
      };
  }
  const [left, right] = [x.visit(first, expected), x.visit(last, expected)];
  const value = operator === "??"
    ? x.expr.either(left, right)
    : x.expr.builtin(operator === "+" ? "String" : "Number");
  const narrows = operator === "instanceof" && right && variableAt(first!, x);
  const whenTrue: Narrowing = narrows ? [[first!.text, x.expr.instance(right)]] : NONE;
  return { value, whenTrue, whenFalse: NONE };
}

function variableAt(node: Node, x: Extractor): Local | undefined {
  const local = node.type === "identifier" ? x.locals.find(node.text) : undefined;
  return local?.alias ? undefined : local;
}

function narrowed<T>(narrowing: Narrowing, x: Extractor, body: () => T): T {
  if (narrowing.length === 0) return body();
  const [[name, type], ...rest] = narrowing;
  return x.locals.narrowed(name, type, () => narrowed(rest, x, body));
}

/** Ruby's assignments and patterns. */
import { type Expr, NOTHING, UNKNOWN } from "../../extraction/expressions.ts";
import type { Extractor } from "../../extraction/extractor.ts";
import { Flag } from "../../extraction/facts.ts";
import type { Node } from "../../extraction/syntax.ts";
import { classFactory, defineMadeClass, inOwnerOf } from "./classes.ts";
import { classSide, instanceSide } from "./context.ts";
import { isConstant } from "./syntax.ts";

export function assignment(node: Node, x: Extractor): Expr {
  const target = node.get("left");
  const right = node.get("right");
  const factory = isConstant(target) && classFactory(right);
  if (factory) {
    defineMadeClass(node, target, factory, x);
    return UNKNOWN;
  }
  const isPairwise = target?.type === "left_assignment_list" &&
    right?.type === "right_assignment_list" &&
    !target.find("rest_assignment") && !right.find("splat_argument");
  if (isPairwise) {
    const values = x.visitAll(right.children);
    target.children.forEach((part, i) => assign(part, values[i] ?? UNKNOWN, node, x));
    return UNKNOWN;
  }
  // The variable exists from its name on, so `a = a` calls nothing.
  if (target?.type === "identifier" && !x.locals.find(target.text)) {
    x.locals.declare(target.text, NOTHING);
  }
  const value = x.visit(right);
  assign(target, value, node, x);
  return value;
}

/** `a ||= b`, `a += b` and their like, which read `a` and then write it. */
export function update(node: Node, x: Extractor): Expr {
  const target = node.get("left");
  const isVariable = target?.type === "identifier";
  const earlier = isVariable ? x.locals.find(target.text)?.value : undefined;
  const isRead = target?.type === "call" || !node.operator.startsWith("||") && !isVariable;
  const held = isRead ? x.visit(target) : earlier;
  const given = x.visit(node.get("right"));
  const replaces = /^(\|\||&&)/.test(node.operator);
  const value = !replaces
    ? held ?? UNKNOWN
    : held === undefined
    ? given
    : x.expr.either(held, given);
  if (replaces || isVariable || target?.type === "call") assign(target, value, node, x);
  return value;
}

export function assign(target: Node | undefined, value: Expr, node: Node, x: Extractor): void {
  switch (target?.type) {
    case "constant":
    case "scope_resolution":
      return inOwnerOf(target, x, (name, qualifier) => {
        x.assignVariable({ node, name, qualifier, kind: "constant" }, value);
      });
    case "global_variable":
      return x.assignVariable({ node, name: target, kind: "variable", scope: 0 }, value);
    case "instance_variable":
    case "class_variable": {
      if (!x.typeScope) return assignLocal(target.text, value, x);
      const flags = Flag.Private | (holderOf(target, x) === instanceSide(x) ? 0 : Flag.Static);
      const scope = x.typeScope;
      return x.assignVariable({ node, name: target, kind: "field", scope, flags }, value);
    }
    case "identifier":
      return assignLocal(target.text, value, x);
    case "call":
      return callSetter(target, x);
    case "left_assignment_list":
    case "destructured_left_assignment":
    case "rest_assignment":
      return target.children.forEach((part) => assign(part, UNKNOWN, node, x));
    default:
      x.visit(target);
  }
}

/** The object that has an instance or class variable. */
export function holderOf(variable: Node, x: Extractor): Expr {
  return variable.type === "class_variable" ? classSide(x) : x.self;
}

function callSetter(target: Node, x: Extractor): void {
  const method = target.get("method");
  const object = x.visit(target.get("receiver"));
  if (!method) return;
  const name = `${method.text}=`;
  x.call(x.sites.refer(x.expr.member(object, name), method, name), method, []);
}

export function assignLocal(name: string, value: Expr, x: Extractor): void {
  const local = x.locals.find(name);
  if (local) x.locals.assign(local, value);
  else x.locals.declare(name, value);
}

/** Declares the variables of a pattern, and returns what is known of a value that matches it. */
export function readPattern(pattern: Node | undefined, x: Extractor): Expr {
  if (!pattern) return UNKNOWN;
  switch (pattern.type) {
    case "constant":
    case "scope_resolution":
      return classIn(pattern, x);
    case "identifier":
      assignLocal(pattern.text, UNKNOWN, x);
      return UNKNOWN;
    case "as_pattern": {
      const value = readPattern(pattern.first, x);
      assignLocal(pattern.last!.text, value, x);
      return value;
    }
    case "keyword_pattern":
      if (pattern.get("value")) readPattern(pattern.get("value"), x);
      else assignLocal(pattern.first!.text, UNKNOWN, x);
      return UNKNOWN;
    case "alternative_pattern":
      return x.expr.anyOf(pattern.children.map((option) => readPattern(option, x)));
    case "array_pattern":
    case "find_pattern":
    case "hash_pattern":
    case "parenthesized_pattern":
    case "splat_parameter":
    case "hash_splat_parameter": {
      const [first] = pattern.children.map((part) => readPattern(part, x));
      return pattern.get("class") ? first : UNKNOWN;
    }
    default:
      x.visit(pattern);
      return UNKNOWN;
  }
}

/** What matching a constant says of a value. A name in capitals is a value rather than a class. */
export function classIn(pattern: Node | undefined, x: Extractor): Expr {
  const value = x.visit(pattern);
  return isConstant(pattern) && /[a-z]\w*$/.test(pattern.text) ? x.expr.instance(value) : UNKNOWN;
}

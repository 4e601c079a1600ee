/** The objects that a file gives members by assignment, such as `a` in `a.run = function () {}`. */
import type { Expr } from "../../extraction/expressions.ts";
import type { Extractor } from "../../extraction/extractor.ts";
import { Flag, Visibility } from "../../extraction/facts.ts";
import type { Node } from "../../extraction/syntax.ts";
import { isFunction } from "./functions.ts";
import { WHOLE_EXPORT } from "./imports.ts";

export interface Owner {
  value: Expr;
  /** What its members' ids are qualified by. */
  label: string;
  /** A prototype's members belong to the instances of its class. */
  kind: "object" | "prototype" | "exports" | "namespace";
}

/**
 * By file, then by scope and spelling. Only the scope that made an object gives it members:
 * elsewhere an assignment replaces one for a while, as a test's stub does.
 */
const ownersIn = perFile(() => new Map<string, Owner>());

/** A value that is worked out once for each file. */
export function perFile<T>(make: (source: string) => T): (x: Extractor) => T {
  const values = new WeakMap<Extractor, T>();
  return (x) => {
    if (!values.has(x)) values.set(x, make(x.lines.source));
    return values.get(x)!;
  };
}

export function addOwner(spelling: string, owner: Owner, x: Extractor): void {
  ownersIn(x).set(`${x.scope} ${spelling}`, owner);
}

/** Makes a name the owner of whatever is assigned to its members. */
export function addObject(label: string, value: Expr, x: Extractor): Expr {
  addOwner(label, { value, label, kind: "object" }, x);
  return value;
}

export function ownerNamed(spelling: string, x: Extractor): Owner | undefined {
  return ownersIn(x).get(`${x.scope} ${spelling}`);
}

export function ownerOf(node: Node | undefined, x: Extractor): Owner | undefined {
  if (node?.type !== "identifier" && node?.type !== "member_expression") return undefined;
  if (isPrototype(node)) {
    return { value: x.visit(node), label: lastName(node.first!), kind: "prototype" };
  }
  if (isExports(node)) return { value: x.expr.owner(x.moduleScope), label: "", kind: "exports" };
  return ownerNamed(node.text, x);
}

/** Whether a function assigns to the prototype of a class from elsewhere, as a test's stub does. */
export function isStubbed(prototype: Node, x: Extractor): boolean {
  const type = prototype.first;
  if (!x.inFunction || !isPrototype(prototype) || type!.type !== "identifier") return false;
  return !x.locals.find(type!.text) && !ownersIn(x).has(`0 ${type!.text}`);
}

export function isPrototype(node: Node | undefined): boolean {
  return node?.type === "member_expression" && node.last!.text === "prototype";
}

export function isExports({ text }: Node): boolean {
  return text === "exports" || text === WHOLE_EXPORT;
}

export function lastName(node: Node): string {
  return (node.type === "member_expression" ? node.last! : node).text;
}

/** Whether the expression makes an object that nothing else has, and that can so own members. */
export function isFresh(node: Node | undefined): boolean {
  return node?.type === "object" || node?.type === "class" || isFunction(node) ||
    node?.type === "call_expression" && node.first!.text === "Object.create";
}

/** Gives the owner a member that stands for a value defined elsewhere. */
export function addAlias(owner: Owner, name: string, value: Expr, x: Extractor): void {
  const visibility = Visibility.Member;
  if (owner.kind === "exports") {
    x.bind(name, value, { visibility, scope: x.moduleScope });
    return addToWholeExport(name, value, x);
  }
  const flags = owner.kind === "object" ? Flag.Static : 0;
  x.extend(owner.value, () => x.bind(name, value, { visibility, flags }));
}

/** After `module.exports = a`, a later export is a member of `a`. */
export function addToWholeExport(name: string, value: Expr, x: Extractor): void {
  const whole = ownerNamed(WHOLE_EXPORT, x);
  if (whole?.kind === "object") addAlias(whole, name, value, x);
}

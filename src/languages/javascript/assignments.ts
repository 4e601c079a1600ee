/** Assignment, which is also how CommonJS exports and how prototypes get their methods. */
import { type Expr, NOTHING, UNKNOWN } from "../../extraction/expressions.ts";
import type { Extractor, Signature } from "../../extraction/extractor.ts";
import { Flag, KINDS, ScopeKind, Special, Visibility } from "../../extraction/facts.ts";
import type { Node } from "../../extraction/syntax.ts";
import type { Rules } from "../language.ts";
import { defineValue } from "./definitions.ts";
import { isFunction, readFunction } from "./functions.ts";
import { bindExport, exportValue, unquote, WHOLE_EXPORT } from "./imports.ts";
import { documentedType, isUntyped } from "./jsdoc.ts";
import { readInitial } from "./members.ts";
import {
  addAlias,
  addOwner,
  addToWholeExport,
  isFresh,
  isPrototype,
  isStubbed,
  lastName,
  ownerOf,
} from "./owners.ts";
import { assignPrototype, inherit } from "./prototypes.ts";
import { assignName, bindPattern } from "./variables.ts";

const NO_VALUE = /^(undefined|void 0)$/;
const MAY_HAVE_MEMBERS = /^(identifier|object|(member|new|call)_expression)$/;

export const assignmentRules: Rules = {
  assignment_expression: (node, x) => {
    const { targets, value } = chainOf(node);
    const last = targets.pop();
    if (!last || !value) return UNKNOWN;
    const result = assign(node, last, value, x);
    for (const target of targets) assignAlias(target, value, result, x);
    return result;
  },
  augmented_assignment_expression: (node, x) => {
    const [left, right] = node.children;
    if (!/^(\|\||\?\?)=$/.test(node.operator)) return x.visitChildren(node);
    const before = x.visit(left);
    return x.expr.either(before, x.locals.branch(() => assign(node, left, right, x)));
  },
};

/** `a = b = value` has the targets `a` and `b`. */
export function chainOf(node: Node | undefined): { targets: Node[]; value: Node | undefined } {
  const targets = [];
  for (; node?.type === "assignment_expression"; node = node.get("right")) {
    targets.push(node.first!);
  }
  return { targets, value: node };
}

/** Reads `right`, which becomes a definition if it is a function that gets its name here. */
function assign(node: Node, left: Node, right: Node, x: Extractor): Expr {
  if (left.text === WHOLE_EXPORT) {
    const value = exportValue(WHOLE_EXPORT, right, node, x);
    trackOwner(WHOLE_EXPORT, right, value, x);
    return value;
  }
  if (isPrototype(left)) return assignPrototype(left, right, x);
  const name = memberName(left);
  if (!name && isPrototype(left.first) && isFunction(right)) {
    // A method with a computed name is no symbol, but its `this` is known.
    x.visit(left.last);
    const read = (signature: Signature) => readFunction(right, x, signature, { keepsThis: true });
    return x.extend(x.visit(left.first), () => x.function(read));
  }
  if (!name) {
    const local = left.type === "identifier" ? x.locals.find(left.text) : undefined;
    const value = x.visit(right, local?.typed ? local.value : UNKNOWN);
    assignAlias(left, right, value, x);
    return value;
  }
  const object = left.first!;
  if (object.type === "this") return assignField(node, left, right, x);
  if (isStubbed(object, x)) return x.visit(right, x.visit(left));
  const owner = ownerOf(object, x);
  const definition = { node, name, label: unquote(name), visibility: Visibility.Member };
  if (owner?.kind === "exports") {
    // Compilers announce each export before they assign it.
    if (NO_VALUE.test(right.text)) return NOTHING;
    const value = exportValue(definition.label, right, node, x, name);
    addToWholeExport(definition.label, value, x);
    trackOwner(left.text, right, value, x, definition.label);
    return value;
  }
  if (!owner && (x.inFunction || !isFunction(right))) return x.visit(right, x.visit(left));
  if (!isFunction(right) && right.type !== "class") {
    const value = readInitial(right, x);
    assignAlias(left, right, value, x);
    return value;
  }
  // Without an owner nothing reaches the function for sure, but it is still a symbol.
  const receiver = owner?.kind === "prototype" ? undefined : x.visit(object);
  const qualifier = owner?.label ?? lastName(object);
  const flags = receiver === undefined ? 0 : Flag.Static;
  const { self } = x;
  const value = x.extend(owner?.value ?? UNKNOWN, () => {
    x.self = right.type === "arrow_function" ? self : receiver ?? x.self;
    return defineValue({ ...definition, kind: "field", qualifier, flags }, right, x);
  });
  trackOwner(left.text, right, value, x, definition.label);
  return value;
}

/** Assigns `value`, which has been read from `right`. */
export function assignAlias(left: Node, right: Node, value: Expr, x: Extractor): void {
  if (left.text === WHOLE_EXPORT) {
    bindExport(WHOLE_EXPORT, value, x);
    return trackOwner(WHOLE_EXPORT, right, value, x);
  }
  const name = memberName(left);
  if (!name) return bindPattern(left, value, x, (name, part) => assignName(name, part, x));
  if (isPrototype(left)) return addAlias(ownerOf(left, x)!, Special.Wildcard, value, x);
  x.visit(left);
  const owner = ownerOf(left.first, x);
  if (!owner || value === NOTHING || !(MAY_HAVE_MEMBERS.test(right.type) || isFresh(right))) return;
  if (name.text === "__proto__") inherit(owner, value, right, x);
  else addAlias(owner, unquote(name), value, x);
  trackOwner(left.text, right, value, x, unquote(name));
}

/** Notes that `spelling` now holds a new object, or is another name for a known one. */
export function trackOwner(
  spelling: string,
  right: Node | undefined,
  value: Expr,
  x: Extractor,
  label = spelling,
): void {
  const owner = isFresh(right) ? { value, label, kind: "object" } as const : ownerOf(right, x);
  if (owner) addOwner(spelling, owner, x);
}

/** The `b` of `a.b` or `a["b"]`. */
function memberName({ type, last }: Node): Node | undefined {
  const isNamed = type === "member_expression" ||
    type === "subscript_expression" && last!.type === "string";
  return isNamed ? last : undefined;
}

/** `this.name = right`. TypeScript declares its fields, so only JavaScript creates them so. */
function assignField(node: Node, left: Node, right: Node, x: Extractor): Expr {
  const scope = x.typeScope;
  const wrapsItself = right.type === "call_expression" &&
    [right.first!.first, right.items("arguments")[0]].some((part) => part?.text === left.text);
  if (!isUntyped(x) || x.self !== x.expr.self(scope) || wrapsItself) {
    return x.visit(right, x.visit(left));
  }
  const name = left.last!;
  const field = { node, name, label: unquote(name), visibility: Visibility.Member, scope };
  const { scopes, symbols } = x.facts;
  const inConstructor = x.symbol === scopes.symbol[scope] ||
    KINDS[symbols.kind[x.symbol]] === "constructor";
  if (isFunction(right) && inConstructor) return defineValue({ ...field, kind: "field" }, right, x);
  const initial = x.visit(right);
  const value = x.expr.otherwise(documentedType(node.start, x), initial);
  if (scopes.kind[scope] !== ScopeKind.Extension) {
    x.assignVariable({ ...field, kind: "field" }, value);
  } else {
    // A prototype's method mostly sets what the constructor has defined, so it adds no symbol.
    x.visit(left);
    if (value > NOTHING) x.bind(field.label, value, { scope, visibility: Visibility.Member });
  }
  return value;
}

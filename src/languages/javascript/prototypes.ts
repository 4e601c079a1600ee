/** Inheritance and mixing in as they were written before classes. */
import { type Expr, UNKNOWN } from "../../extraction/expressions.ts";
import type { Extractor } from "../../extraction/extractor.ts";
import { Special, Visibility } from "../../extraction/facts.ts";
import type { Node } from "../../extraction/syntax.ts";
import { unquote } from "./imports.ts";
import { readInitial, readProperties } from "./members.ts";
import { addAlias, lastName, type Owner, ownerOf, perFile } from "./owners.ts";

/** The names that a file uses as classes. */
const constructorsIn = perFile((source) =>
  new Set(
    source.includes(".prototype") || source.includes("inherits(")
      ? source.match(
        /(?<![\w$])([A-Z][\w$]*(?=\.prototype\b)|[\w$]+(?=\.prototype(\.[\w$]+)? = )|(?<=inherits\()[\w$]+)/g,
      )
      : [],
  )
);

export function isConstructorFunction(name: string, node: Node, x: Extractor): boolean {
  if (node.type === "arrow_function") return false;
  return constructorsIn(x).has(name) || /^[A-Z]/.test(name) &&
      node.items("body").some(({ source, start }) => source.startsWith("this.", start));
}

/** `Name.prototype = right`. */
export function assignPrototype(left: Node, right: Node, x: Extractor): Expr {
  const owner = ownerOf(left, x)!;
  if (right.type === "new_expression") inherit(owner, x.visit(right), right, x);
  else if (right.type === "call_expression" && right.first!.text === "Object.create") {
    inherit(owner, x.visitAll(right.items("arguments"))[0], right, x);
  } else mixIn(owner, right, x);
  return owner.value;
}

export function inherit(owner: Owner, base: Expr, node: Node, x: Extractor): void {
  if (owner.kind === "prototype") x.extend(owner.value, () => x.inherit(base, node));
}

/** Reads a call that changes an object's members or base. Any other call gives nothing. */
export function reshape(callee: Node, args: readonly Node[], x: Extractor): Expr | undefined {
  const [target, source, descriptor] = args;
  const method = lastName(callee);
  if (method === "inherits" && args.length === 2) {
    const [type, base] = x.visitAll(args).map((one) => x.expr.instance(one));
    x.extend(type, () => x.inherit(base, source));
    return x.call(x.visit(callee), callee, []);
  }
  if (!target || callee.first?.text !== "Object") return undefined;
  if (method === "create") {
    const [base] = x.visitAll(args);
    return x.anonymousType(() => x.bind(Special.Wildcard, base, { visibility: Visibility.Member }));
  }
  const owner = source && ownerOf(target, x);
  if (!owner) return undefined;
  if (method === "setPrototypeOf") inherit(owner, x.visit(source), source, x);
  else if (method === "assign" && (owner.kind !== "object" || !x.inFunction)) {
    for (const mixin of args.slice(1)) mixIn(owner, mixin, x);
  } else if (method === "defineProperty" && source.type === "string" && descriptor) {
    const parts = x.visit(descriptor);
    const value = x.expr.otherwise(x.expr.method(parts, "get"), x.expr.member(parts, "value"));
    addAlias(owner, unquote(source), value, x);
  } else return undefined;
  return x.visit(target);
}

function mixIn(owner: Owner, mixin: Node, x: Extractor): void {
  if (mixin.type !== "object" || owner.kind !== "prototype") {
    return addAlias(owner, Special.Wildcard, readInitial(mixin, x), x);
  }
  const { self, typeScope } = x;
  x.extend(owner.value, () => readProperties(mixin, x, UNKNOWN, { self, typeScope }, owner.label));
}

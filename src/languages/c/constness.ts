/** Which receivers are `const`, as far as the file shows. It decides between a method's overloads. */
import type { Extractor, Signature } from "../../extraction/extractor.ts";
import type { Local } from "../../extraction/locals.ts";
import type { Node } from "../../extraction/syntax.ts";

/** The locals that are declared `const`, and the `const` methods being read. */
const constants = new WeakSet<Local | Signature>();

export function hasConst(node: Node): boolean {
  return node.findAll("type_qualifier").some(({ text }) => text === "const");
}

export function markConstMethod(head: Node, signature: Signature): void {
  if (hasConst(head)) constants.add(signature);
}

export function markConstLocal(declaration: Node, name: Node | undefined, x: Extractor): void {
  const local = name && hasConst(declaration) && x.locals.findHere(name.text);
  if (local) constants.add(local);
}

export function hasConstReceiver(callee: Node, x: Extractor): boolean {
  const inConstMethod = x.signature !== undefined && constants.has(x.signature);
  if (callee.type !== "field_expression") return inConstMethod;
  const object = callee.first!;
  const local = object.type === "identifier" ? x.locals.find(object.text) : undefined;
  if (local) return constants.has(local);
  // A field is as constant as its owner, but what a field points to is not.
  return object.type === "this"
    ? inConstMethod
    : callee.operator === "." && hasConstReceiver(object, x);
}

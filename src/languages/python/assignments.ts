/** Python's assignments, and everything else that gives a name a value. */
import { type Expr, UNKNOWN } from "../../extraction/expressions.ts";
import type { Extractor, Signature } from "../../extraction/extractor.ts";
import { Flag } from "../../extraction/facts.ts";
import type { Node } from "../../extraction/syntax.ts";
import { isEnum } from "./definitions.ts";
import { elementOf, lastName, typeOf } from "./types.ts";

/** By function: the names that it declares `global` or `nonlocal`, with that statement's type. */
const outerNames = new WeakMap<Signature, Map<string, string>>();

export function declareOuter(statement: Node, { signature }: Extractor): void {
  if (!signature) return;
  const names = outerNames.get(signature) ?? new Map();
  for (const { text } of statement.children) names.set(text, statement.type);
  outerNames.set(signature, names);
}

export function assignment(node: Node, x: Extractor): Expr {
  const left = node.get("left");
  const right = node.get("right");
  const annotation = node.get("type");
  const isAlias = !x.inFunction && right !== undefined &&
    (annotation ? /TypeAlias$/.test(annotation.text) : looksLikeTypeAlias(left, right));
  const declared = annotation && !isAlias
    ? besideField(left, annotation, x, () => typeOf(annotation, x))
    : UNKNOWN;
  const value = isAlias
    ? x.expr.typeOf(typeOf(right, x))
    : besideField(left, right, x, () => x.visit(right, declared));
  const held = x.inType && left && right
    ? fieldValue(left, right, declared || value, x)
    : declared || value;
  assign(left, held, x, node, declared !== UNKNOWN);
  return value;
}

/** In a class body, the right of `Meta = Meta` or `date: date` is the name outside the class. */
function besideField(
  field: Node | undefined,
  part: Node | undefined,
  x: Extractor,
  read: () => Expr,
): Expr {
  const isNamesake = x.inType && part && /^\w+/.exec(part.text)?.[0] === field?.text;
  return isNamesake ? x.within(x.facts.scopes.parent[x.scope], read) : read();
}

/** What reading a class attribute gives: an enum's member, or what a descriptor stands for. */
function fieldValue(name: Node, right: Node, value: Expr, x: Extractor): Expr {
  if (isEnum(x) && !name.text.startsWith("_")) return x.expr.instance(x.expr.owner(x.scope));
  if (right.type !== "call") return value;
  const owner = x.expr.typeOf(x.self);
  return x.expr.otherwise(x.expr.method(value, "__get__", [x.self, owner]), value);
}

function looksLikeTypeAlias(left: Node | undefined, right: Node): boolean {
  return right.type === "subscript" && /^_?[A-Z][a-z]/.test(left?.text ?? "") &&
    /^([A-Z][a-z]\w*|list|dict|set|tuple|type)$/.test(lastName(right.first!));
}

export function assign(
  target: Node | undefined,
  value: Expr,
  x: Extractor,
  node: Node,
  typed = false,
): void {
  if (!target) return;
  const flags = target.source[target.start] === "_" ? Flag.Private : 0;
  if (target.type === "identifier") {
    const name = target.text;
    const outer = x.inFunction && outerNames.get(x.signature!)?.get(name);
    if (x.inFunction && outer !== "global_statement") {
      const local = outer ? x.locals.find(name) : x.locals.findHere(name);
      if (local && !local.alias) x.locals.assign(local, value);
      else x.hoist(name, value);
      return;
    }
    const kind = x.inType ? "field" : /^[A-Z_\d]{2,}$/.test(name) ? "constant" : "variable";
    const scope = outer ? 0 : undefined;
    x.assignVariable({ node, name: target, kind, flags, scope }, value, typed);
  } else if (target.type === "attribute" && x.typeScope && isSelf(target.first!, x)) {
    const name = target.last!;
    const flags = name.text.startsWith("_") ? Flag.Private : 0;
    x.assignVariable({ node, name, kind: "field", scope: x.typeScope, flags }, value, typed);
  } else {
    destructure(target, value, x, (part, item) => assign(part, item, x, node));
  }
}

export function destructure(
  target: Node,
  value: Expr,
  x: Extractor,
  bind: (part: Node, item: Expr) => void,
): void {
  if (target.type === "list_splat_pattern" && target.first) {
    return bind(target.first, x.expr.builtin("list", value));
  }
  if (!/pattern|^(tuple|list)$/.test(target.type)) return void x.visit(target);
  const isPositional = !target.find("list_splat_pattern");
  target.children.forEach((part, i) => {
    bind(
      part,
      x.expr.otherwise(isPositional ? x.expr.item(value, i) : UNKNOWN, elementOf(value, x)),
    );
  });
}

function isSelf(node: Node, x: Extractor): boolean {
  return node.type === "identifier" && x.locals.find(node.text)?.value === x.self;
}

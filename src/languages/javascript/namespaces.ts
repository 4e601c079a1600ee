/** TypeScript's namespaces and `declare`. */
import { type Expr, UNKNOWN } from "../../extraction/expressions.ts";
import type { Definition, Extractor } from "../../extraction/extractor.ts";
import { Special, Visibility } from "../../extraction/facts.ts";
import type { Node } from "../../extraction/syntax.ts";
import { declare } from "./definitions.ts";
import { unquote } from "./imports.ts";
import { addAlias, addOwner, ownerNamed, perFile } from "./owners.ts";

/** What a file without imports and exports declares exists everywhere. */
export const isScript = perFile((source) =>
  !/^[ \t]*(import\b(?!\()|export\s*[={*])|^export\b/m.test(source)
);

export function defineNamespace(
  definition: Definition,
  readInside: () => void,
  x: Extractor,
): void {
  const { name } = definition;
  if (name.type === "nested_identifier" || name.type === "member_expression") {
    const inner = { ...definition, name: name.last!, visibility: Visibility.Open };
    const readInner = () => defineNamespace(inner, readInside, x);
    return defineNamespace({ ...definition, name: name.first! }, readInner, x);
  }
  // A namespace adds to an earlier class, enum, function or namespace of its name.
  const earlier = ownerNamed(name.text, x);
  let members = UNKNOWN;
  x.defineModule(definition, () => {
    members = x.expr.owner(x.scope);
    if (earlier?.kind === "namespace") {
      x.bind(Special.Wildcard, earlier.value, { visibility: Visibility.Scope });
    }
    readInside();
  });
  if (earlier) addAlias(earlier, Special.Wildcard, members, x);
  else addOwner(name.text, { value: members, label: name.text, kind: "namespace" }, x);
}

export function declareAmbient(node: Node, x: Extractor, visibility: number): Expr {
  const isGlobalBlock = node.first?.type === "statement_block";
  const isGlobal = isGlobalBlock || visibility === Visibility.Scope && x.scope === 0 && isScript(x);
  for (const inner of isGlobalBlock ? node.first!.children : node.children) {
    declareInAmbient(inner, x, isGlobal ? Visibility.Global : visibility);
  }
  return UNKNOWN;
}

/** A declared namespace exports all that it holds, with or without `export`. */
function declareInAmbient(statement: Node, x: Extractor, visibility: number): Expr {
  const isWrapped = statement.type === "expression_statement";
  const node = isWrapped ? statement.first! : statement.get("declaration") ?? statement;
  if (/^(import|export)_statement$/.test(node.type)) return x.visit(node);
  const name = node.get("name");
  if (!name || !/^(internal_)?module$/.test(node.type)) {
    return declare(node, x, visibility, statement);
  }
  defineNamespace({ node, name, kind: "namespace", visibility }, () => {
    for (const member of node.items("body")) {
      const value = declareInAmbient(member, x, Visibility.Open);
      const inner = member.get("declaration") ?? member;
      if (name.type !== "string" || inner.type !== "interface_declaration") continue;
      // An interface in `declare module "m"` adds to the type of that name in `m`.
      const label = inner.first!.text;
      const augmented = x.expr.instance(x.expr.member(x.expr.module(unquote(name)), label));
      addAlias({ value: augmented, label, kind: "prototype" }, Special.Wildcard, value, x);
    }
  }, x);
  return UNKNOWN;
}

/** Declarations, and the classes and types that they define. */
import { type Expr, UNKNOWN } from "../../extraction/expressions.ts";
import type { Definition, Extractor } from "../../extraction/extractor.ts";
import { Flag, Visibility } from "../../extraction/facts.ts";
import type { Node } from "../../extraction/syntax.ts";
import { basesOf, each } from "../common.ts";
import type { Rules } from "../language.ts";
import { defineFunction, functionValue, isFunction } from "./functions.ts";
import { docBefore, documentedType, readTemplates, taggedType } from "./jsdoc.ts";
import { readInitial, readMembers } from "./members.ts";
import { declareAmbient, defineNamespace, isScript } from "./namespaces.ts";
import { addObject } from "./owners.ts";
import { nameOf, readTypeParameters, typeOf } from "./types.ts";
import { declareVariable } from "./variables.ts";

const SHARED_BY_SCRIPTS = /^(interface_declaration|type_alias_declaration|internal_module)$/;

export const definitionRules: Rules = {
  ...each(
    `function_declaration generator_function_declaration function_signature class_declaration
     abstract_class_declaration lexical_declaration variable_declaration interface_declaration
     type_alias_declaration enum_declaration internal_module module ambient_declaration
     import_alias`,
    (node, x) => declare(node, x, Visibility.Scope, node),
  ),
  ...each(
    "arrow_function function_expression generator_function",
    functionValue,
  ),
  class: (node, x) =>
    x.expr.typeOf(x.anonymousType(() => {
      for (const [base, name] of readHeritage(node, x)) x.inherit(base, name);
      readClassBody(node, x);
    })),
};

/** Reads a declaration. `statement` is the `export` around it, or itself. */
export function declare(node: Node, x: Extractor, visibility: number, statement: Node): Expr {
  const flags = visibility === Visibility.Scope && node === statement ? Flag.Private : 0;
  if (flags && x.scope === 0 && SHARED_BY_SCRIPTS.test(node.type) && isScript(x)) {
    visibility = Visibility.Global;
  }
  const common = { node, start: statement.start, visibility, flags };
  if (node.type === "import_alias") {
    x.bind(node.first!.text, nameOf(node.last!, x), { visibility });
    return UNKNOWN;
  }
  if (node.type === "ambient_declaration") return declareAmbient(node, x, visibility);
  if (node.type === "lexical_declaration" || node.type === "variable_declaration") {
    const isVar = node.type === "variable_declaration";
    for (const declarator of node.children) {
      const kind = node.source.startsWith("const", node.start) ? "constant" : "variable";
      const start = declarator === node.first ? statement.start : declarator.start;
      declareVariable(declarator, x, { ...common, node: declarator, start, kind }, isVar);
    }
    return UNKNOWN;
  }
  const name = node.get("name");
  if (!name) return UNKNOWN;
  const body = node.get("body");
  switch (node.type) {
    case "class_declaration":
    case "abstract_class_declaration": {
      const definition: Definition = {
        ...common,
        name,
        kind: "class",
        flags: flags | Flag.Partial,
      };
      return addObject(name.text, defineClass(definition, node, x), x);
    }
    case "interface_declaration":
      return x.defineType(
        { ...common, name, kind: "interface", flags: flags | Flag.Partial },
        () => {
          readTypeParameters(node, x);
          return basesOf(
            node.find("extends_type_clause")?.children ?? [],
            (base) => typeOf(base, x),
          );
        },
        () => readMembers(body, x),
      );
    case "type_alias_declaration": {
      const value = node.get("value");
      const alias: Definition = { ...common, name, kind: "type" };
      if (value?.type === "object_type") {
        return x.defineType(alias, () => readTypeParameters(node, x), () => readMembers(value, x));
      }
      return x.define(alias, () => {
        readTypeParameters(node, x);
        return typeOf(value, x);
      });
    }
    case "enum_declaration": {
      const type = x.defineType({ ...common, name, kind: "enum" }, () => {}, () => {
        for (const member of body?.children ?? []) {
          const name = member.get("name") ?? member;
          x.define({ node: member, name, kind: "constant" }, () => x.visit(member.get("value")));
        }
      });
      return addObject(name.text, type, x);
    }
    case "internal_module":
    case "module":
      defineNamespace({ ...common, name, kind: "namespace" }, () => x.visitChildren(body), x);
      return UNKNOWN;
    default:
      if (!body) common.flags |= Flag.Declaration;
      return addObject(
        name.text,
        defineFunction({ ...common, name, kind: "function" }, node, x),
        x,
      );
  }
}

/** Defines a name with a value. A function or class makes it a symbol of that kind. */
export function defineValue(
  definition: Definition,
  value: Node | undefined,
  x: Extractor,
  annotation?: Node,
): Expr {
  const inner = unwrap(value);
  if (inner && isFunction(inner)) {
    const kind = definition.kind === "field" ? "method" : "function";
    return defineFunction({ ...definition, kind }, inner, x, () => typeOf(annotation, x));
  }
  if (value?.type === "class") return defineClass({ ...definition, kind: "class" }, value, x);
  return x.define(definition, () => {
    const declared = typeOf(annotation, x);
    const initial = readInitial(value, x, declared);
    if (annotation) return declared;
    return x.expr.otherwise(documentedType(definition.start ?? definition.node.start, x), initial);
  });
}

export function unwrap(node: Node | undefined): Node | undefined {
  while (node && /^(parenthesized|as|satisfies)_expression$/.test(node.type)) node = node.first;
  return node;
}

function defineClass(definition: Definition, node: Node, x: Extractor): Expr {
  return x.defineType(definition, () => {
    x.visitAll(node.findAll("decorator"));
    readTypeParameters(node, x);
    const doc = docBefore(definition.start ?? definition.node.start, x);
    readTemplates(doc, x);
    // JavaScript can give a base its type arguments only in a comment.
    const documented = taggedType(doc, /^(extends|augments)$/, x);
    return readHeritage(node, x).map(([base, name]) => [x.expr.otherwise(documented, base), name]);
  }, () => readClassBody(node, x));
}

function readClassBody(node: Node, x: Extractor): void {
  // Only its own body knows the name of a class expression.
  const ownName = node.type === "class" ? node.get("name") : undefined;
  x.locals.block(() => {
    if (ownName) x.locals.declare(ownName.text, x.expr.owner(x.scope), { alias: true });
    readMembers(node.get("body"), x);
  });
}

function readHeritage(node: Node, x: Extractor): [Expr, Node][] {
  return (node.find("class_heritage")?.children ?? []).flatMap((clause) => {
    if (clause.type === "implements_clause") {
      return basesOf(clause.children, (base) => typeOf(base, x));
    }
    const value = clause.type === "extends_clause" ? clause.first : clause;
    const args = clause.items("type_arguments").map((arg) => typeOf(arg, x));
    return value ? basesOf([value], () => x.expr.instance(x.expr.apply(x.visit(value), args))) : [];
  });
}

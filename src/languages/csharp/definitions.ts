/** C# namespaces, imports and types. */
import { UNKNOWN } from "../../extraction/expressions.ts";
import type { Definition, Extractor } from "../../extraction/extractor.ts";
import { type Kind, Special, Visibility } from "../../extraction/facts.ts";
import type { Node } from "../../extraction/syntax.ts";
import { basesOf } from "../common.ts";
import type { Rules } from "../language.ts";
import { describe, readExtensionBlock, readParameters, readSignature } from "./members.ts";
import { genericKey, typeName, typeOf, typeParametersOf } from "./types.ts";

export const definitionRules: Rules = {
  namespace_declaration: (node, x) =>
    x.within(x.scope, () => {
      enterNamespace(node, x);
      x.visitChildren(node.get("body"));
    }),
  file_scoped_namespace_declaration: enterNamespace,
  using_directive: (node, x) => {
    const [alias, path] = [node.get("name"), node.last];
    if (!path) return;
    const isGlobal = node.source.startsWith("global", node.start);
    const target = typeName(path, x);
    x.sites.drop(target);
    x.import(
      alias && alias !== path ? alias.text : Special.Wildcard,
      target,
      path.get("name") ?? path,
      {
        visibility: isGlobal ? Visibility.Global : Visibility.Scope,
      },
    );
  },
  // `prepare` turns an extension block into a class.
  class_declaration: (node, x) =>
    node.source.startsWith("extension", node.start)
      ? readExtensionBlock(node, x)
      : defineType(node, "class", x),
  record_declaration: (node, x) =>
    defineType(node, /\bstruct\s+$/.test(node.before(node.get("name"))) ? "struct" : "class", x),
  struct_declaration: (node, x) => defineType(node, "struct", x),
  interface_declaration: (node, x) => defineType(node, "interface", x),
  enum_declaration: (node, x) => defineType(node, "enum", x),
  enum_member_declaration: (node, x) => {
    const definition = describe(node, "constant");
    x.visitAll(node.findAll("attribute_list"));
    x.visit(node.get("value"));
    if (definition) x.define(definition, () => x.expr.instance(x.expr.owner(x.typeScope)));
  },
  delegate_declaration: (node, x) => {
    const definition = describeType(node, "type");
    if (!definition) return;
    x.defineType(definition, () => x.typeParameters(typeParametersOf(node, x)), () => {
      const type = x.function((signature) => readSignature(node, x, signature));
      x.bind(Special.Call, type);
      x.bind("Invoke", type);
    });
  },
  attribute: (node, x) => {
    const name = node.get("name");
    if (!name) return;
    // `[Name]` is short for `[NameAttribute]`.
    const long = name.type === "identifier" ? x.expr.name(`${name.text}Attribute`) : UNKNOWN;
    const type = long
      ? x.sites.refer(x.expr.otherwise(long, x.expr.name(name.text)), name)
      : typeName(name, x);
    const args = node.find("attribute_argument_list")?.children ?? [];
    const setsProperty = ({ first }: Node) => first?.type === "assignment_expression";
    const value = x.construct(type, name, args.filter((arg) => !setsProperty(arg)));
    for (const { first } of args.filter(setsProperty)) {
      x.visit(first!.last, x.member(value, first!.first));
    }
  },
};

function enterNamespace(node: Node, x: Extractor): void {
  for (const part of node.get("name")?.text.split(".") ?? []) x.enterNamespace(part.trim());
}

function describeType(node: Node, kind: Kind): Definition | undefined {
  const definition = describe(node, kind);
  const arity = node.find("type_parameter_list")?.children.length;
  if (!definition || !arity) return definition;
  const { text } = definition.name;
  return { ...definition, key: genericKey(text, arity), also: text };
}

function defineType(node: Node, kind: Kind, x: Extractor): void {
  const definition = describeType(node, kind);
  if (!definition) return;
  const list = node.find("base_list")?.children ?? [];
  x.defineType(definition, () => {
    x.visitAll(node.findAll("attribute_list"));
    x.typeParameters(typeParametersOf(node, x));
    // What follows an enum's colon is how it is stored, and no base.
    if (kind === "enum") return [[x.expr.builtin("Enum"), node]];
    const bases = list.filter(({ type }) => type !== "argument_list")
      .map((base) => base.type === "primary_constructor_base_type" ? base.first! : base);
    return basesOf(bases, (base) => typeOf(base, x));
  }, () => {
    definePrimaryConstructor(node, list, x);
    x.visitChildren(node.get("body"));
  });
}

function definePrimaryConstructor(node: Node, bases: readonly Node[], x: Extractor): void {
  const list = node.find("parameter_list");
  if (!list) return;
  const name = node.get("name")!;
  const isRecord = node.type === "record_declaration";
  x.defineFunction({
    node: list,
    name,
    start: name.start,
    kind: "constructor",
    key: Special.Constructor,
  }, () => {
    readParameters(list.children, x);
    const args = bases[0]?.find("argument_list") ??
      bases.find(({ type }) => type === "argument_list");
    if (!args) return;
    const base = x.sites.refer(x.expr.typeOf(x.expr.super(x.typeScope)), args, "base");
    x.construct(base, args, args.children);
  });
  // The parameters are in scope in the whole type, and a record is taken apart into them.
  list.findAll("parameter").forEach((parameter, position) => {
    const member = describe(parameter, isRecord ? "property" : "field");
    const type = typeOf(parameter.get("type"), x);
    if (member) x.define(member, () => type);
    if (isRecord) x.bind(String(position), type);
  });
}

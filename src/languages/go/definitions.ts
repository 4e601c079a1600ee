/** Go types and functions. */
import { type Expr, NOTHING, UNKNOWN } from "../../extraction/expressions.ts";
import type { Definition, Extractor, Signature } from "../../extraction/extractor.ts";
import { Flag, type Kind, Special, Visibility } from "../../extraction/facts.ts";
import type { Node } from "../../extraction/syntax.ts";
import { each } from "../common.ts";
import type { Rules } from "../language.ts";
import { ITEM, KEY, PREDECLARED } from "./prelude.ts";

export const definitionRules: Rules = {
  function_declaration: (node, x) => {
    const definition = describe(node, "function");
    if (!definition) return;
    if (/^(main|init)$/.test(definition.name.text)) definition.flags! |= Flag.Entry;
    x.defineFunction(definition, (signature) => readFunction(node, x, signature));
  },
  method_declaration: (node, x) => {
    const receiver = node.items("receiver")[0];
    const definition = describe(node, "method");
    if (!receiver || !definition) return;
    let type = receiver.get("type");
    while (type && /^(pointer|parenthesized)_type$/.test(type.type)) type = type.first;
    x.locals.block(() => {
      for (const { text } of type?.items("type_arguments") ?? []) {
        x.locals.declare(text, x.expr.variable(text));
      }
      const owner = typeOf(type, x);
      definition.visibility = Visibility.Member;
      definition.qualifier = (type?.get("type") ?? type)?.text;
      definition.flags! |= Flag.TakesSelf | (definition.name.text === "ServeHTTP" ? Flag.Entry : 0);
      x.extend(owner, () => {
        x.defineFunction(definition, (signature) => {
          const name = receiver.get("name");
          if (name) x.locals.declare(name.text, owner, { typed: true });
          readFunction(node, x, signature);
        });
      });
    });
  },
  func_literal: (node, x) => x.function((signature) => readFunction(node, x, signature)),
  type_spec: defineType,
  type_alias: (node, x) => {
    const definition = describe(node, "type");
    if (definition) x.define(definition, () => typeOf(node.get("type"), x));
  },
  ...each(
    `type_identifier qualified_type generic_type pointer_type slice_type array_type map_type
     channel_type function_type struct_type interface_type`,
    (node, x) => x.expr.typeOf(typeOf(node, x)),
  ),
};

export function describe(node: Node, kind: Kind, name = node.get("name")): Definition | undefined {
  return name && { node, name, kind, flags: /^\p{Lu}/u.test(name.text) ? 0 : Flag.Private };
}

function readFunction(node: Node, x: Extractor, signature: Signature): void {
  readTypeParameters(node, x);
  const parameters = readParameters(node.items("parameters"), x);
  for (const { type, variadic } of parameters) {
    x.parameter(type, variadic ? "variadic" : "required");
  }
  const result = node.get("result");
  const results = result?.type === "parameter_list"
    ? readParameters(result.children, x)
    : undefined;
  const types = results?.map(({ type }) => type) ?? [result ? typeOf(result, x) : NOTHING];
  signature.result = types.length === 1 ? types[0] : x.expr.tuple(types);
  for (const { name, type, variadic } of [...parameters, ...results ?? []]) {
    if (name) {
      x.locals.declare(name, variadic ? x.expr.builtin("slice", type) : type, { typed: true });
    }
  }
  x.visitChildren(node.get("body"));
}

function readParameters(
  declarations: readonly Node[],
  x: Extractor,
): { name?: string; type: Expr; variadic: boolean }[] {
  return declarations.flatMap((declaration) => {
    const type = typeOf(declaration.get("type"), x);
    const variadic = declaration.type === "variadic_parameter_declaration";
    const names = declaration.getAll("name");
    return (names.length ? names : [undefined]).map((name) => ({
      name: name?.text,
      type,
      variadic,
    }));
  });
}

function readTypeParameters(node: Node, x: Extractor): void {
  x.typeParameters(
    node.items("type_parameters").flatMap((declaration) =>
      declaration.getAll("name").map(({ text }) => ({
        name: text,
        bound: () => declaration.last!.text === "any" ? UNKNOWN : typeOf(declaration.last, x),
      }))
    ),
  );
}

function defineType(node: Node, x: Extractor): void {
  const type = node.get("type");
  const kind = type?.type === "struct_type"
    ? "struct"
    : type?.type === "interface_type"
    ? "interface"
    : "type";
  const definition = describe(node, kind);
  if (!definition || !type) return;
  x.defineType(definition, () => readTypeParameters(node, x), () => {
    if (kind !== "type") return readMembers(type, x);
    const underlying = typeOf(type, x);
    const options = { visibility: Visibility.Member };
    if (type.type === "function_type") return void x.bind(Special.Call, underlying, options);
    if (!isTypeName(type) || PREDECLARED.has(type.text)) return x.inherit(underlying, type);
    // `type A B` has the fields and elements of B. It is no base, because its methods stay behind.
    x.bind(Special.Wildcard, underlying, options);
    for (const part of [KEY, ITEM]) x.bind(part, x.expr.member(underlying, part), options);
  });
}

function isTypeName({ type }: Node): boolean {
  return type === "type_identifier" || type === "qualified_type";
}

function readMembers(type: Node, x: Extractor): void {
  const visibility = Visibility.Member;
  for (const member of type.find("field_declaration_list")?.children ?? type.children) {
    if (member.type === "method_elem") {
      const definition = describe(member, "method");
      if (definition) {
        x.defineFunction(
          { ...definition, visibility },
          (signature) => readFunction(member, x, signature),
        );
      }
      continue;
    }
    if (member.type === "type_elem") {
      const value = typeOf(member, x);
      // A constraint's `A | B` and `*T` list the types that it admits.
      const isList = member.children.length > 1 || member.first?.type === "pointer_type";
      if (!isList) x.inherit(value, member);
      continue;
    }
    const declared = member.get("type");
    const value = typeOf(declared, x);
    const names = member.getAll("name");
    for (const name of names) {
      x.define({ ...describe(member, "field", name)!, visibility }, () => value);
    }
    if (names.length || !declared) continue;
    // An embedded type is a field named after it, and its members are promoted.
    x.bind(/[^.[]*(?=\[|$)/.exec(declared.text)![0], value, { visibility });
    x.inherit(value, declared);
  }
}

export function typeOf(node: Node | undefined, x: Extractor): Expr {
  if (!node) return UNKNOWN;
  switch (node.type) {
    // Where the grammar cannot tell a type from a value, it reads a value.
    case "identifier":
    case "type_identifier": {
      const basic = PREDECLARED.get(node.text);
      return basic ? x.expr.builtin(basic) : x.expr.instance(x.typeName(node));
    }
    case "unary_expression":
      return typeOf(node.first, x);
    case "index_expression":
      return x.expr.instance(x.expr.apply(x.visit(node.first), [typeOf(node.last, x)]));
    case "qualified_type":
      return x.expr.instance(x.member(x.typeName(node.first!), node.last));
    case "generic_type": {
      const generic = x.expr.head(typeOf(node.first, x));
      const args = node.items("type_arguments").map((arg) => typeOf(arg, x));
      return x.expr.instance(x.expr.apply(generic, args));
    }
    case "pointer_type":
    case "parenthesized_type":
    case "type_elem":
    case "type_constraint":
    case "negated_type":
      return node.children.length
        ? x.expr.anyOf(node.children.map((one) => typeOf(one, x)))
        : UNKNOWN;
    case "slice_type":
    case "array_type":
    case "implicit_length_array_type":
      x.visit(node.get("length"));
      return x.expr.builtin("slice", typeOf(node.get("element"), x));
    case "map_type":
      return x.expr.builtin("table", typeOf(node.get("key"), x), typeOf(node.get("value"), x));
    case "channel_type":
      return x.expr.builtin("channel", typeOf(node.get("value"), x));
    case "function_type":
      return x.function((signature) => readFunction(node, x, signature));
    case "struct_type":
    case "interface_type":
      return node.first ? x.anonymousType(() => readMembers(node, x)) : x.expr.builtin("any");
    default:
      return x.expr.instance(x.visit(node));
  }
}

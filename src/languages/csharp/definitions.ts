/** C# namespaces, types and members. */
import { type Expr, NOTHING, UNKNOWN } from "../../extraction/expressions.ts";
import type { Definition, Extractor, Signature } from "../../extraction/extractor.ts";
import { Flag, type Kind, KINDS, Special, Visibility } from "../../extraction/facts.ts";
import type { Node } from "../../extraction/syntax.ts";
import { basesOf, declareTyped, each } from "../common.ts";
import type { Rules } from "../language.ts";

/** The member that `value[key]` reads. */
export const INDEXER = "this[]";

const TEST_ATTRIBUTE = /\b(Fact|Theory|Test|TestCase|TestMethod|Benchmark)\b/;
const ENTRY_ATTRIBUTE = /\b(Http(Get|Post|Put|Patch|Delete)|Route|Function(Name)?)\b/;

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
  ...each("class_declaration record_declaration", (node, x) => defineType(node, "class", x)),
  struct_declaration: (node, x) => defineType(node, "struct", x),
  interface_declaration: (node, x) => defineType(node, "interface", x),
  enum_declaration: (node, x) => defineType(node, "enum", x),
  enum_member_declaration: (node, x) => {
    const definition = describe(node, "constant");
    x.visit(node.get("value"));
    if (definition) x.define(definition, () => x.self);
  },
  delegate_declaration: (node, x) => {
    const definition = describe(node, "type");
    if (!definition) return;
    x.defineType(definition, () => readTypeParameters(node, x), () => {
      const type = x.function((signature) => readSignature(node, x, signature));
      x.bind(Special.Call, type);
      x.bind("Invoke", type);
    });
  },
  method_declaration: (node, x) => defineMethod(node, describe(node, "method"), x),
  local_function_statement: (node, x) => defineMethod(node, describe(node, "function"), x),
  constructor_declaration: (node, x) => {
    const definition = describe(node, "constructor");
    const key = definition && definition.flags! & Flag.Static ? "<static>" : Special.Constructor;
    defineMethod(node, definition && { ...definition, key }, x);
  },
  ...each(
    "operator_declaration conversion_operator_declaration destructor_declaration",
    (node, x) => {
      const parameters = node.get("parameters");
      const label = /(operator\b.*|~.*)$/s.exec(node.before(parameters))?.[1].replace(/\s+/g, " ")
        .trim();
      if (parameters && label) {
        defineMethod(node, {
          ...describe(node, "method", parameters)!,
          label,
        }, x);
      }
    },
  ),
  ...each("property_declaration event_declaration indexer_declaration", defineProperty),
  ...each("field_declaration event_field_declaration", (node, x) => {
    const declaration = node.find("variable_declaration");
    x.visitAll(node.findAll("attribute_list"));
    const type = typeOf(declaration?.get("type"), x);
    for (const declarator of declaration?.findAll("variable_declarator") ?? []) {
      const definition = describe(node, "field", declarator.get("name"));
      if (!definition) continue;
      x.define(definition, () => {
        x.visit(declarator.children[1], type);
        return type;
      });
    }
  }),
  attribute: (node, x) => {
    const name = node.get("name");
    if (!name) return;
    // `[Name]` is short for `[NameAttribute]`.
    const long = name.type === "identifier" ? x.expr.name(`${name.text}Attribute`) : UNKNOWN;
    const type = long
      ? x.sites.refer(x.expr.otherwise(long, x.expr.name(name.text)), name)
      : typeName(name, x);
    x.construct(type, name, node.find("attribute_argument_list")?.children ?? []);
  },
};

function enterNamespace(node: Node, x: Extractor): void {
  for (const part of node.get("name")?.text.split(".") ?? []) x.enterNamespace(part.trim());
}

function describe(node: Node, kind: Kind, name = node.get("name")): Definition | undefined {
  const modifiers = node.findAll("modifier").map(({ text }) => text);
  const attributes = node.findAll("attribute_list").map(({ text }) => text).join();
  const flags =
    (modifiers.includes("private") || modifiers.includes("internal") ? Flag.Private : 0) |
    (modifiers.includes("static") ? Flag.Static : 0) |
    (modifiers.includes("partial") ? Flag.Partial : 0) |
    (TEST_ATTRIBUTE.test(attributes) ? Flag.Test : 0) |
    (ENTRY_ATTRIBUTE.test(attributes) || name?.text === "Main" ? Flag.Entry : 0);
  return name && { node, name, kind, flags };
}

function defineType(node: Node, kind: Kind, x: Extractor): void {
  const definition = describe(node, kind);
  if (!definition) return;
  const list = node.find("base_list")?.children ?? [];
  x.defineType(definition, () => {
    x.visitAll(node.findAll("attribute_list"));
    readTypeParameters(node, x);
    const bases = list.filter(({ type }) => type !== "argument_list")
      .map((base) => base.type === "primary_constructor_base_type" ? base.first! : base);
    return basesOf(bases, (base) => typeOf(base, x));
  }, () => {
    // A primary constructor's parameters are in scope in the whole type.
    for (const parameter of node.find("parameter_list")?.findAll("parameter") ?? []) {
      const member = describe(parameter, node.type === "record_declaration" ? "property" : "field");
      if (member) x.define(member, () => typeOf(parameter.get("type"), x));
    }
    for (const base of list) {
      x.visit(base.type === "argument_list" ? base : base.find("argument_list"));
    }
    x.visitChildren(node.get("body"));
  });
}

function defineMethod(node: Node, definition: Definition | undefined, x: Extractor): void {
  if (!definition) return;
  const body = node.get("body");
  const first = node.items("parameters")[0];
  if (first && /\bthis\b/.test(first.before(first.get("type")))) {
    definition.flags! |= Flag.Extension;
  }
  const isOpen = node.findAll("modifier").some(({ text }) =>
    /public|protected|internal/.test(text)
  );
  if (!isOpen && KINDS[x.facts.symbols.kind[x.symbol]] !== "interface") {
    definition.flags! |= Flag.Hidden | Flag.Private;
  }
  if (!body && definition.flags! & Flag.Partial) definition.flags! |= Flag.Declaration;
  x.defineFunction(definition, (signature) => {
    x.visitAll(node.findAll("attribute_list"));
    readTypeParameters(node, x);
    readSignature(node, x, signature);
    const initializer = node.find("constructor_initializer");
    if (initializer?.first) {
      const isBase = /\bbase\b/.test(initializer.before(initializer.first));
      const type = x.expr.typeOf(isBase ? x.expr.super(x.typeScope) : x.self);
      x.sites.refer(type, initializer, isBase ? "base" : "this");
      x.construct(type, initializer, initializer.first.children);
    }
    x.visit(body, signature.result);
  });
}

function readSignature(node: Node, x: Extractor, signature: Signature): void {
  signature.result = typeOf(node.get("returns") ?? node.get("type"), x);
  readParameters(node.items("parameters"), x, UNKNOWN);
}

export function readParameters(parameters: readonly Node[], x: Extractor, expected: Expr): void {
  parameters.forEach((parameter, i) => {
    // The grammar puts the type and name of a `params` parameter directly in the list.
    if (parameter.field === "type") return;
    const isBare = parameter.field === "name";
    if (parameter.type === "attribute_list") return void x.visit(parameter);
    const annotation = isBare ? parameters[i - 1] : parameter.get("type");
    const name = parameter.get("name") ?? parameter;
    const type = typeOf(annotation, x) || x.expr.parameter(expected, i);
    const fallback = parameter.last !== name ? parameter.last : undefined;
    x.visit(fallback, type);
    if (isBare || /\bparams\b/.test(parameter.before(annotation))) {
      x.parameter(x.expr.member(type, "Item"), "variadic");
    } else x.parameter(type, fallback ? "optional" : "required");
    declareTyped(x, name, type);
  });
}

function defineProperty(node: Node, x: Extractor): void {
  const parameters = node.get("parameters");
  const definition = describe(node, "property", node.get("name") ?? parameters);
  if (!definition) return;
  x.define(parameters ? { ...definition, label: INDEXER } : definition, () => {
    const type = typeOf(node.get("type"), x);
    x.visitAll(node.findAll("attribute_list"));
    x.function((signature) => {
      signature.result = type;
      readParameters(parameters?.children ?? [], x, UNKNOWN);
      x.locals.declare("value", type, { typed: true });
      for (const accessor of node.items("accessors")) x.visit(accessor.get("body"), type);
      x.visit(node.get("value"), type);
    });
    return type;
  });
}

function readTypeParameters(node: Node, x: Extractor): void {
  const clauses = node.findAll("type_parameter_constraints_clause");
  x.typeParameters((node.find("type_parameter_list")?.children ?? []).map((parameter) => {
    const name = parameter.get("name")?.text ?? "";
    const constraints = clauses.find(({ first }) => first?.text === name)?.children ?? [];
    const types = () => constraints.map((one) => typeOf(one.get("type"), x)).filter(Boolean);
    return { name, bound: () => x.expr.anyOf(types()) };
  }));
}

const PREDEFINED = new Map(Object.entries({
  object: "Object",
  string: "String",
  bool: "_bool",
  char: "_char",
  long: "_long",
  ulong: "_ulong",
  uint: "_uint",
  short: "_short",
  ushort: "_ushort",
  byte: "_byte",
  sbyte: "_sbyte",
  float: "_float",
  double: "_double",
  decimal: "_decimal",
}));

export function typeOf(node: Node | undefined, x: Extractor): Expr {
  if (!node) return UNKNOWN;
  switch (node.type) {
    case "implicit_type":
      return UNKNOWN;
    case "predefined_type":
      return node.text === "void" ? NOTHING : x.expr.builtin(PREDEFINED.get(node.text) ?? "_int");
    case "nullable_type": {
      const inner = typeOf(node.first, x);
      const isValue = node.first?.type === "predefined_type" &&
        !/^(object|string)$/.test(node.first.text);
      return isValue ? x.expr.builtin("Nullable", inner) : inner;
    }
    case "pointer_type":
    case "ref_type":
    case "scoped_type":
      return typeOf(node.first, x);
    case "array_type":
      x.visit(node.get("rank"));
      return x.expr.builtin("Array", typeOf(node.first, x));
    case "tuple_type":
      return x.expr.tuple(node.children.map((element) => typeOf(element.get("type"), x)));
    default:
      return /^(var|dynamic)$/.test(node.text) ? UNKNOWN : x.expr.instance(typeName(node, x));
  }
}

/** `qualifier` is what the name is a member of, if it follows a dot. */
export function typeName(node: Node, x: Extractor, qualifier?: Expr): Expr {
  switch (node.type) {
    case "qualified_name":
      return typeName(node.last!, x, typeName(node.first!, x, qualifier));
    case "alias_qualified_name":
      return typeName(node.last!, x, x.expr.global());
    case "generic_name":
      return x.expr.apply(typeName(node.first!, x, qualifier), typeArguments(node, x));
    case "identifier":
      return qualifier === undefined ? x.typeName(node) : x.path(qualifier, node);
    default:
      return node.type.endsWith("_type") ? x.expr.typeOf(typeOf(node, x)) : x.visit(node);
  }
}

export function typeArguments(node: Node, x: Extractor): Expr[] {
  return node.find("type_argument_list")?.children.map((arg) => typeOf(arg, x)) ?? [];
}

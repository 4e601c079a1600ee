/** Java packages, types and members. */
import { type Expr, NOTHING, UNKNOWN } from "../../extraction/expressions.ts";
import type { Definition, Extractor } from "../../extraction/extractor.ts";
import { Flag, type Kind, Role, Special, Visibility } from "../../extraction/facts.ts";
import type { Node } from "../../extraction/syntax.ts";
import { basesOf, declareTyped, each, ignore } from "../common.ts";
import type { Rules } from "../language.ts";

const TEST_ANNOTATION = /@(\w*Test|Before\w*|After\w*|Benchmark)\b/;
const ENTRY_ANNOTATION = /@(\w+Mapping|GET|POST|PUT|DELETE|Scheduled|\w+Listener)\b/;

export const definitionRules: Rules = {
  package_declaration: (node, x) => x.enterNamespace(node.last?.text.replace(/\s/g, "") ?? ""),
  import_declaration: (node, x) => {
    const path = node.first;
    if (!path) return;
    const qualified = (name: Node): Expr =>
      name.type === "scoped_identifier"
        ? x.path(qualified(name.first!), name.last)
        : x.expr.path(x.expr.global(), name.text);
    const target = qualified(path);
    const name = path.get("name") ?? path;
    const isStatic = /\bstatic\b/.test(node.before(path));
    x.sites.drop(target);
    x.import(node.find("asterisk") ? Special.Wildcard : name.text, target, name, {
      visibility: Visibility.Scope,
      roles: isStatic ? Role.Any : Role.Type,
    });
  },
  module_declaration: ignore,
  ...each("class_declaration record_declaration", (node, x) => defineType(node, "class", x)),
  ...each(
    "interface_declaration annotation_type_declaration",
    (node, x) => defineType(node, "interface", x),
  ),
  enum_declaration: (node, x) => defineType(node, "enum", x),
  enum_constant: (node, x) => {
    const definition = describe(node, "constant");
    if (!definition) return;
    const own = x.expr.instance(x.expr.owner(x.typeScope));
    x.define({ ...definition, flags: Flag.Static }, () => {
      if (node.get("arguments")) {
        const type = x.sites.refer(x.expr.owner(x.typeScope), definition.name, "new");
        x.construct(type, node, node.items("arguments"));
      }
      if (node.get("body")) readAnonymousClass(own, node, node.get("body")!, x);
      return own;
    });
  },
  ...each(
    "method_declaration annotation_type_element_declaration",
    (node, x) => defineMethod(node, "method", x),
  ),
  constructor_declaration: (node, x) => defineMethod(node, "constructor", x),
  // It is read with its record, whose components are its parameters.
  compact_constructor_declaration: ignore,
  ...each("field_declaration constant_declaration", (node, x) => {
    x.visit(node.find("modifiers"));
    const type = typeOf(node.get("type"), x);
    for (const declarator of node.getAll("declarator")) {
      const definition = describe(node, "field", declarator.get("name"));
      if (!definition) continue;
      x.define(definition, () => {
        x.visit(declarator.get("value"), type);
        return withDimensions(type, declarator, x);
      });
    }
  }),
  ...each("annotation marker_annotation", (node, x) => {
    const type = x.expr.instance(typeName(node.first!, x));
    for (const argument of node.items("arguments")) {
      const key = argument.get("key");
      if (key) x.member(type, key);
      x.visit(argument.get("value") ?? argument);
    }
  }),
  ...each(
    "type_identifier scoped_type_identifier generic_type array_type",
    (node, x) => void typeOf(node, x),
  ),
};

function describe(node: Node, kind: Kind, name = node.get("name")): Definition | undefined {
  const modifiers = node.find("modifiers")?.text ?? "";
  const flags = (/\bprivate\b/.test(modifiers) ? Flag.Private | Flag.Hidden : 0) |
    (/\bstatic\b/.test(modifiers) ? Flag.Static : 0) |
    (TEST_ANNOTATION.test(modifiers) ? Flag.Test : 0) |
    (ENTRY_ANNOTATION.test(modifiers) || name?.text === "main" ? Flag.Entry : 0);
  return name && { node, name, kind, flags };
}

function defineType(node: Node, kind: Kind, x: Extractor): void {
  const definition = describe(node, kind);
  if (!definition) return;
  x.defineType(definition, () => {
    x.visit(node.find("modifiers"));
    readTypeParameters(node, x);
    x.visit(node.get("permits"));
    const lists = [node.get("interfaces"), node.find("extends_interfaces")];
    const bases = [
      ...node.items("superclass"),
      ...lists.flatMap((list) => list?.first?.children ?? []),
    ];
    return basesOf(bases, (base) => typeOf(base, x));
  }, () => {
    if (kind === "enum") {
      const own = x.expr.instance(x.expr.owner(x.typeScope));
      x.inherit(x.expr.builtin("Enum", own), node);
    }
    if (node.type === "record_declaration") defineComponents(node, x);
    x.visitChildren(node.get("body"));
  });
}

/** A record's components are its fields, their accessors and the parameters of a constructor. */
function defineComponents(record: Node, x: Extractor): void {
  const list = record.get("parameters")!;
  const members = record.items("body");
  const declares = (name: Node, parameters: readonly Node[]) =>
    members.some((member) =>
      member.get("name")?.text === name.text && member.get("parameters") &&
      typesAsWritten(member.items("parameters")) === typesAsWritten(parameters)
    );
  const name = record.get("name")!;
  const compact = members.find(({ type }) => type === "compact_constructor_declaration");
  if (compact) defineMethod(compact, "constructor", x, list.children);
  else if (!declares(name, list.children)) {
    const key = Special.Constructor;
    x.defineFunction({ node: list, name, start: name.start, kind: "constructor", key }, () => {
      for (const component of list.children) readParameter(component, x);
    });
  }
  list.children.forEach((component, position) => {
    const accessor = describe(component, "method");
    if (!accessor) return;
    const type = typeOf(component.get("type"), x);
    x.bind(accessor.name.text, type, { roles: Role.Value });
    // A record pattern finds a component by its position.
    x.bind(String(position), type);
    if (!declares(accessor.name, [])) x.define(accessor, () => x.expr.function([], type));
  });
}

function typesAsWritten(parameters: readonly Node[]): string {
  return parameters.map((parameter) => parameter.get("type")?.text).join();
}

export function readAnonymousClass(base: Expr, node: Node, body: Node, x: Extractor): Expr {
  return x.anonymousType(() => {
    x.inherit(base, node);
    x.visitChildren(body);
  });
}

function defineMethod(
  node: Node,
  kind: Kind,
  x: Extractor,
  parameters = node.items("parameters"),
): void {
  const definition = describe(node, kind);
  if (!definition) return;
  if (kind === "constructor") definition.key = Special.Constructor;
  if (!node.get("body")) definition.flags! |= Flag.Abstract;
  x.defineFunction(definition, (signature) => {
    x.visit(node.find("modifiers"));
    readTypeParameters(node, x);
    signature.result = typeOf(node.get("type"), x);
    for (const parameter of parameters) readParameter(parameter, x);
    x.visit(node.find("throws"));
    x.visitChildren(node.get("body"));
  });
}

/** `inferred` is the type of a lambda's parameter that declares none. */
export function readParameter(parameter: Node, x: Extractor, inferred: Expr = UNKNOWN): void {
  if (parameter.type === "receiver_parameter") return;
  x.visit(parameter.find("modifiers"));
  if (parameter.type === "spread_parameter") {
    const element = typeOf(parameter.children.find(({ type }) => type !== "modifiers"), x);
    x.parameter(element, "variadic");
    return declareTyped(x, parameter.last?.get("name"), x.expr.builtin("Array", element));
  }
  const type = withDimensions(typeOf(parameter.get("type"), x), parameter, x);
  x.parameter(type);
  declareTyped(x, parameter.get("name") ?? parameter, type || inferred);
}

function readTypeParameters(node: Node, x: Extractor): void {
  x.typeParameters(
    node.items("type_parameters").map((parameter) => ({
      name: parameter.find("type_identifier")?.text ?? "",
      bound: () =>
        x.expr.anyOf(parameter.find("type_bound")?.children.map((one) => typeOf(one, x)) ?? []),
    })),
  );
}

/** `int[] a` and `int a[]` alike. */
export function withDimensions(type: Expr, node: Node, x: Extractor): Expr {
  const brackets = node.getAll("dimensions").map(({ type, text }) =>
    type === "dimensions" ? text.split("[").length - 1 : 1
  );
  for (let n = brackets.reduce((sum, one) => sum + one, 0); n > 0; n--) {
    type = x.expr.builtin("Array", type);
  }
  return type;
}

export function typeOf(node: Node | undefined, x: Extractor): Expr {
  if (!node) return UNKNOWN;
  switch (node.type) {
    case "void_type":
      return NOTHING;
    case "integral_type":
    case "floating_point_type":
    case "boolean_type":
      return x.expr.builtin(`$${node.text}`);
    case "array_type":
      return withDimensions(typeOf(node.get("element"), x), node, x);
    case "annotated_type":
      return typeOf(node.last, x);
    case "wildcard":
      return node.last?.type.includes("type") ? typeOf(node.last, x) : UNKNOWN;
    default:
      return node.text === "var" ? UNKNOWN : x.expr.instance(typeName(node, x));
  }
}

function typeName(node: Node, x: Extractor): Expr {
  if (node.type === "generic_type") {
    return x.expr.apply(typeName(node.first!, x), node.last!.children.map((arg) => typeOf(arg, x)));
  }
  return node.first ? x.path(typeName(node.first, x), node.last) : x.typeName(node);
}

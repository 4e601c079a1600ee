/** C# types as they are written. */
import { type Expr, NOTHING, UNKNOWN } from "../../extraction/expressions.ts";
import type { Extractor, TypeParameter } from "../../extraction/extractor.ts";
import type { Node } from "../../extraction/syntax.ts";

/** The member that `value[key]` reads. */
export const INDEXER = "this[]";

/** Structs of .NET, for which `T?` is another type than `T`. */
const VALUE_TYPE = /^(Guid|TimeSpan|DateTime|DateTimeOffset|DateOnly|TimeOnly|CancellationToken)$/;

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
      const { type, text } = node.first!;
      const isValue = type === "predefined_type"
        ? !/^(object|string)$/.test(text)
        : VALUE_TYPE.test(text) || x.locals.find(`${text}?`);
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
      return x.expr.tuple(
        node.children.map((element) =>
          x.expr.named(typeOf(element.get("type"), x), element.get("name")?.text)
        ),
      );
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
    case "generic_name": {
      const name = node.first!;
      // `Name<,>` has no arguments to count.
      const arity = node.last!.children.length || node.last!.text.split(",").length;
      const generic = qualifier === undefined
        ? x.sites.refer(x.expr.name(genericKey(name.text, arity)), name)
        : x.path(qualifier, name);
      return x.expr.apply(generic, typeArguments(node, x));
    }
    case "identifier":
      return qualifier === undefined ? x.typeName(node) : x.path(qualifier, node);
    default:
      return node.type.endsWith("_type") ? x.expr.typeOf(typeOf(node, x)) : x.visit(node);
  }
}

/** Types of one name with different numbers of type parameters do not hide each other. */
export function genericKey(name: string, arity: number): string {
  return `${name}\`${arity}`;
}

export function typeArguments(node: Node, x: Extractor): Expr[] {
  return node.find("type_argument_list")?.children.map((arg) => typeOf(arg, x)) ?? [];
}

/** What `foreach` takes from a collection. */
export function itemOf(collection: Expr, x: Extractor): Expr {
  return collection && x.expr.member(collection, "Item");
}

export function typeParametersOf(node: Node, x: Extractor): TypeParameter[] {
  const clauses = node.findAll("type_parameter_constraints_clause");
  return (node.find("type_parameter_list")?.children ?? []).map((parameter) => {
    const name = parameter.get("name")?.text ?? "";
    const constraints = clauses.find(({ first }) => first?.text === name)?.children ?? [];
    // `T?` is a type of its own only for a struct. It is in scope exactly as long as `T` is.
    if (constraints.some(({ text }) => text === "struct")) x.locals.declare(`${name}?`, UNKNOWN);
    const types = () => constraints.map((one) => typeOf(one.get("type"), x)).filter(Boolean);
    return { name, bound: () => x.expr.anyOf(types()) };
  });
}

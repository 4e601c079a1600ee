/** Rust paths, types and generics. References and raw pointers are the type that they point to. */
import { type Expr, NOTHING, UNKNOWN } from "../../extraction/expressions.ts";
import type { Extractor } from "../../extraction/extractor.ts";
import type { Node } from "../../extraction/syntax.ts";

/** Traits that have no methods, and so tell nothing as a bound. */
const MARKER = /^(Send|Sync|Sized|Unpin|Copy|Clone|(\w+::)*Debug)$/;

/** A path to a type, module or value. */
export function pathOf(node: Node | undefined, x: Extractor): Expr {
  if (!node) return UNKNOWN;
  switch (node.type) {
    case "crate":
      return x.expr.module("crate");
    case "self":
      return x.expr.owner(x.moduleScope);
    case "super":
      return x.expr.name("super");
    case "scoped_identifier":
    case "scoped_type_identifier": {
      const qualifier = node.get("path");
      return qualifier ? x.path(pathOf(qualifier, x), node.last) : pathOf(node.last, x);
    }
    case "generic_type":
    case "generic_type_with_turbofish":
      return x.expr.apply(pathOf(node.first, x), typeArguments(node, x));
    case "identifier":
    case "type_identifier":
      return node.text === "Self" ? x.expr.typeOf(x.self) : x.typeName(node);
    default:
      return x.expr.typeOf(typeOf(node, x));
  }
}

/** `Iterator<Item = T>` is read as `Iterator<T>`, which is how the prelude declares it. */
export function typeArguments(node: Node, x: Extractor): Expr[] {
  return node.items("type_arguments").filter(({ type }) => type !== "lifetime")
    .map((arg) => typeOf(arg.type === "type_binding" ? arg.get("type") : arg, x));
}

export function typeOf(node: Node | undefined, x: Extractor): Expr {
  if (!node) return UNKNOWN;
  switch (node.type) {
    case "type_identifier":
      if (node.text === "_") return UNKNOWN;
      return node.text === "Self" ? x.self : x.expr.instance(pathOf(node, x));
    case "scoped_type_identifier":
    case "scoped_identifier":
    case "generic_type":
      return x.expr.instance(pathOf(node, x));
    case "primitive_type":
      return x.expr.builtin(node.text === "str" ? "String" : "Number");
    case "reference_type":
    case "pointer_type":
    case "abstract_type":
    case "dynamic_type":
    case "bracketed_type":
    case "higher_ranked_trait_bound":
      return typeOf(node.last, x);
    case "qualified_type":
      return x.expr.otherwise(typeOf(node.first, x), typeOf(node.last, x));
    case "bounded_type":
    case "trait_bounds":
      return boundOf(node.children, x);
    case "array_type":
      x.visit(node.get("length"));
      return x.expr.builtin("slice", typeOf(node.get("element"), x));
    case "tuple_type": {
      const items = node.children.map((item) => typeOf(item, x));
      return items.length === 1 ? items[0] : x.expr.tuple(items);
    }
    case "function_type": {
      const parameters = node.items("parameters").map((one) => typeOf(one.get("type") ?? one, x));
      return x.expr.function(parameters, typeOf(node.get("return_type"), x));
    }
    case "unit_type":
    case "never_type":
      return NOTHING;
    default:
      return UNKNOWN;
  }
}

function boundOf(bounds: readonly Node[], x: Extractor): Expr {
  const telling = bounds.filter(({ text }) => !MARKER.test(text));
  return x.expr.anyOf(telling.map((bound) => typeOf(bound, x)).filter(Boolean));
}

/** The type parameters of an item, with the bounds from its list and from its `where` clause. */
export function genericsOf(node: Node, x: Extractor): { name: string; bound: () => Expr }[] {
  const predicates = node.find("where_clause")?.children ?? [];
  const parameters = node.items("type_parameters").filter(({ type }) =>
    !/lifetime|attribute/.test(type)
  );
  return parameters.map((parameter) => {
    const name = (parameter.get("name") ?? parameter.get("left") ?? parameter).text;
    const sources = [parameter, ...predicates.filter((one) => one.first?.text === name)];
    return { name, bound: () => boundOf(sources.flatMap((one) => one.items("bounds")), x) };
  });
}

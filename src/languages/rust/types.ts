/** Rust paths, types and generics. A reference is the type that it refers to. */
import { type Expr, NOTHING, UNKNOWN } from "../../extraction/expressions.ts";
import type { Extractor } from "../../extraction/extractor.ts";
import { Op } from "../../extraction/facts.ts";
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
    case "abstract_type":
    case "dynamic_type":
    case "bracketed_type":
    case "higher_ranked_trait_bound":
      return typeOf(node.last, x);
    case "pointer_type":
      return x.expr.builtin("pointer", typeOf(node.last, x));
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

/** A type in which the `_` of a collection, as in `Vec<_>`, is the item of `source`. */
export function withItem(type: Node, source: Expr, x: Extractor): Expr {
  return /\b(Vec|VecDeque|\w+Set)<_>$/.test(type.text)
    ? x.expr.instance(x.expr.apply(pathOf(type.first, x), [associated(source, "Item", x)]))
    : typeOf(type, x);
}

export function associated(value: Expr, name: string, x: Extractor): Expr {
  return value && x.expr.instance(x.expr.member(value, name));
}

/** The name of a type or trait, without its path and arguments. */
export function lastName(type: Node | undefined): string {
  return type?.text.split("<", 1)[0].match(/\w+/g)?.at(-1) ?? "";
}

/** Applies a method's `where` clause to the type parameters of the `impl` around it. */
export function boundOuterGenerics(node: Node, x: Extractor): void {
  const { op, b } = x.expr.table;
  for (const predicate of node.find("where_clause")?.children ?? []) {
    const name = predicate.first?.text ?? "";
    const outer = x.locals.find(name)?.value ?? UNKNOWN;
    if (op[outer] !== Op.Variable || x.locals.findHere(name)) continue;
    const bounds = [b[outer], boundOf(predicate.items("bounds"), x)].filter(Boolean);
    x.locals.declare(name, x.expr.variable(name, x.expr.anyOf(bounds)));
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

/** Rust calls whose target or result the callee's spelling alone does not give. */
import { type Expr, UNKNOWN } from "../../extraction/expressions.ts";
import type { Extractor } from "../../extraction/extractor.ts";
import type { Node } from "../../extraction/syntax.ts";
import { lastName, pathOf, typeOf, withItem } from "./types.ts";

/** An argument that can be read twice, and whose type is surely the receiver's: `&mut self.a`. */
const PLACE = /^(&(mut )?)?[a-z_][\w.]*$/;

export function readCall(node: Node, x: Extractor, expected: Expr): Expr {
  const callee = node.first!;
  const args = node.items("arguments").filter(({ type }) => type !== "attribute_item");
  const result = x.call(targetOf(callee, args[0], x, expected), callee, args);
  const collects = callee.type === "generic_function" && callee.first!.last?.text === "collect";
  return collects ? withItem(callee.items("type_arguments")[0], result, x) : result;
}

/** The second name of a method in `impl Trait for T`, which sets it apart from namesakes in `T`. */
export function traitKey(trait: Node, method: string): string {
  return `${lastName(trait)}.${method}`;
}

function targetOf(callee: Node, first: Node | undefined, x: Extractor, expected: Expr): Expr {
  if (expected && callee.text === "Default::default") {
    return x.path(x.expr.typeOf(expected), callee.last);
  }
  // `(a.f)()` calls what a field holds, even if a method has its name.
  if (callee.type === "parenthesized_expression" && callee.first?.type === "field_expression") {
    return x.expr.local(x.visit(callee), callee.first.last!.text);
  }
  const path = callee.type === "scoped_identifier" ? callee.get("path") : undefined;
  const method = callee.last!;
  const cast = path?.find("qualified_type");
  if (cast) return implementation(typeOf(cast.first, x), cast.last!, method, x);
  const mayBeTrait = path && /^(?!Self$)[A-Z]/.test(lastName(path)) &&
    !/^([A-Z]|new$)/.test(method.text);
  return mayBeTrait && first && PLACE.test(first.text)
    ? implementation(x.visit(first), path, method, x)
    : x.visit(callee);
}

/** The method of `trait` as the receiver's type implements it, or else as the trait declares it. */
function implementation(receiver: Expr, trait: Node, method: Node, x: Extractor): Expr {
  const { expr } = x;
  const own = receiver ? expr.path(expr.typeOf(receiver), traitKey(trait, method.text)) : UNKNOWN;
  return x.sites.refer(expr.otherwise(own, expr.path(pathOf(trait, x), method.text)), method);
}

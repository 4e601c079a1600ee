/** Rust patterns: which part of a value each name in one holds. */
import { type Expr, UNKNOWN } from "../../extraction/expressions.ts";
import type { Extractor } from "../../extraction/extractor.ts";
import type { Node } from "../../extraction/syntax.ts";
import { associated, pathOf } from "./types.ts";

export function bindPattern(pattern: Node | undefined, value: Expr, x: Extractor): void {
  if (!pattern) return;
  switch (pattern.type) {
    case "identifier":
    case "shorthand_field_identifier":
      return /^[A-Z]/.test(pattern.text)
        ? void x.identifier(pattern)
        : x.locals.declare(pattern.text, value);
    case "scoped_identifier":
    case "macro_invocation":
      return void x.visit(pattern);
    case "tuple_pattern":
      return positioned(pattern).forEach(([part, i]) =>
        bindPattern(part, x.expr.item(value, i), x)
      );
    case "slice_pattern":
      return pattern.children.forEach((part) => {
        const isRest = part.last?.type === "remaining_field_pattern";
        bindPattern(part, isRest ? value : associated(value, "Item", x), x);
      });
    case "tuple_struct_pattern":
    case "struct_pattern":
      return bindFields(pattern, value, x);
    default:
      for (const part of pattern.children) bindPattern(part, value, x);
  }
}

function bindFields(pattern: Node, value: Expr, x: Extractor): void {
  const { expr } = x;
  const name = pattern.first!;
  const variant = (name.get("name") ?? name).text;
  const path = name.type === "identifier" ? x.visit(name) : pathOf(name, x);
  const owner = expr.instance(name.get("path") ? expr.table.a[path] : UNKNOWN);
  const mayBeStruct = !owner && !/^(Some|Ok|Err)$/.test(variant);
  for (const [part, position] of positioned(pattern).slice(1)) {
    const isNamed = part.type === "field_pattern";
    const key = `${isNamed ? part.get("name")?.text : position}`;
    // The value knows its type arguments. Without its type, the pattern's path tells the field's.
    const field = [
      value && expr.member(value, `${variant}.${key}`),
      owner && expr.member(owner, `${variant}.${key}`),
      mayBeStruct ? value && expr.member(value, key) : UNKNOWN,
    ].reduceRight((rest, one) => expr.otherwise(one, rest), expr.member(expr.instance(path), key));
    bindPattern(isNamed ? part.get("pattern") ?? part.get("name") : part, field, x);
  }
}

/** A list's parts with their positions. `_` has no node, so they are counted from the commas. */
export function positioned(list: Node | undefined): [Node, number][] {
  let position = 0;
  let at = list?.start;
  return (list?.children ?? []).map((part) => {
    position += part.source.slice(at, part.start).split(",").length - 1;
    at = part.end;
    return [part, position];
  });
}

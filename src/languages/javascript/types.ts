/** TypeScript types. */
import { type Expr, NOTHING, UNKNOWN } from "../../extraction/expressions.ts";
import type { Extractor } from "../../extraction/extractor.ts";
import type { Node } from "../../extraction/syntax.ts";
import { each } from "../common.ts";
import type { Rules } from "../language.ts";
import { readFunction } from "./functions.ts";
import { importType, isImportType, unquote } from "./imports.ts";
import { readMembers } from "./members.ts";

/** The prelude's member for what `value[key]` gives. */
export const INDEXED = "$indexed";
/** Its member for the type that a guard such as `value is Type` proves. */
export const GUARDED = "$guarded";

export const PRIMITIVES = new Map([["string", "String"], ["number", "Number"], [
  "boolean",
  "Number",
]]);

/** Types met in passing, inside constructs that are not evaluated, are still references. */
export const typeRules: Rules = each(
  "type_identifier nested_type_identifier generic_type object_type function_type",
  (node, x) => void typeOf(node, x),
);

export function typeOf(node: Node | undefined, x: Extractor): Expr {
  const all = (nodes: readonly Node[]) => nodes.map((one) => typeOf(one, x));
  if (!node) return UNKNOWN;
  switch (node.type) {
    case "type_annotation":
    case "parenthesized_type":
    case "readonly_type":
    case "optional_type":
    case "constraint":
      return typeOf(node.first, x);
    case "type_identifier":
    case "nested_type_identifier":
      return x.expr.instance(nameOf(node, x));
    case "generic_type": {
      const [name, args] = [node.first!, all(node.items("type_arguments"))];
      if (name.text === "ReturnType") return x.expr.call(args[0]);
      if (name.text === "InstanceType") return x.expr.instance(args[0]);
      if (name.text === "Awaited") return awaited(args[0], x);
      return x.expr.instance(x.expr.apply(nameOf(name, x), args));
    }
    case "predefined_type": {
      const name = PRIMITIVES.get(node.text);
      return name ? x.expr.builtin(name) : /void|never/.test(node.text) ? NOTHING : UNKNOWN;
    }
    case "literal_type":
      return /^(null|undefined)$/.test(node.text) ? NOTHING : x.visit(node.first);
    case "array_type":
      return x.expr.builtin("Array", typeOf(node.first, x));
    case "tuple_type":
      return x.expr.tuple(node.children.map((item) => typeOf(item.get("type") ?? item, x)));
    case "union_type":
    case "intersection_type":
      return x.expr.anyOf(all(node.children));
    case "constructor_type":
    case "function_type":
      return x.function((signature) => readFunction(node, x, signature));
    case "object_type":
      return x.anonymousType(() => readMembers(node, x));
    case "this_type":
      return x.self;
    case "type_query":
      return x.visit(node.first);
    case "lookup_type": {
      const key = node.last!.first;
      if (node.first!.first?.text === "Parameters" && key?.type === "number") {
        return x.expr.parameter(all(node.first!.items("type_arguments"))[0], Number(key.text));
      }
      const [owner] = all(node.children);
      return x.expr.member(owner, key?.type === "string" ? unquote(key) : INDEXED);
    }
    case "type_predicate_annotation": {
      // Any type but a named one is more likely to add to the declared type than to replace it.
      const guarded = node.first!.last!;
      const type = typeOf(guarded, x);
      return x.expr.builtin("Guard", guarded.type === "type_identifier" ? type : UNKNOWN);
    }
    default:
      x.visitChildren(node);
      return UNKNOWN;
  }
}

export function nameOf(node: Node, x: Extractor): Expr {
  if (node.children.length > 1) return x.member(nameOf(node.first!, x), node.last);
  return isImportType(node.text) ? importType(node, x) : x.typeName(node);
}

export function readTypeParameters(node: Node, x: Extractor): void {
  x.typeParameters(
    node.items("type_parameters").map((parameter) => ({
      name: parameter.get("name")?.text ?? "",
      bound: () => {
        const constraint = typeOf(parameter.get("constraint"), x);
        const fallback = parameter.get("value")?.first;
        const usual = typeOf(fallback, x);
        return constraint || (fallback?.type === "type_identifier" ? usual : UNKNOWN);
      },
    })),
  );
}

export function elementOf(iterable: Expr, x: Extractor): Expr {
  return iterable && x.expr.member(iterable, "$item");
}

export function awaited(value: Expr, x: Extractor): Expr {
  return value > NOTHING ? x.expr.otherwise(x.expr.member(value, "$awaited"), value) : value;
}

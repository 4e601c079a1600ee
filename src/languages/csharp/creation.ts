/** Expressions that make an object or a collection. */
import { type Expr, UNKNOWN } from "../../extraction/expressions.ts";
import type { Extractor } from "../../extraction/extractor.ts";
import { Op } from "../../extraction/facts.ts";
import type { Node } from "../../extraction/syntax.ts";
import { each } from "../common.ts";
import type { Rules } from "../language.ts";
import { outlineOf } from "./lambdas.ts";
import { INDEXER, itemOf, typeOf } from "./types.ts";

export const creationRules: Rules = {
  object_creation_expression: (node, x) => {
    const name = node.get("type")!;
    const type = typeOf(name, x);
    if (name.type !== "array_type") x.construct(type, name, node.items("arguments"));
    return initialize(type, node, x);
  },
  implicit_object_creation_expression: (node, x, expected) => {
    const type = x.expr.typeOf(expected);
    if (type) x.sites.refer(type, node, "new");
    return initialize(x.construct(type, node, node.find("argument_list")?.children ?? []), node, x);
  },
  ...each(
    "array_creation_expression stackalloc_expression",
    (node, x) => initialize(typeOf(node.get("type"), x), node, x),
  ),
  implicit_array_creation_expression: (node, x) =>
    x.expr.builtin("Array", x.expr.anyOf(x.visitAll(node.last?.children ?? []))),
  // The grammar reads `[a, b]` as an element binding when nothing stands before it.
  ...each("collection_expression element_binding_expression", (node, x, expected) => {
    const items = node.children.map((item) =>
      item.text.startsWith("..") ? itemOf(x.visit(item), x) : x.visit(item, itemOf(expected, x))
    );
    return x.expr.builtin("Untyped", items[0] ?? UNKNOWN);
  }),
  initializer_expression: (node, x, object) => {
    for (const item of node.children) {
      if (item.type === "assignment_expression") assign(object, item, x);
      else add(object, item.type === "initializer_expression" ? item.children : [item], x);
    }
  },
  with_expression: (node, x) => {
    const object = x.visit(node.first);
    for (const item of node.findAll("with_initializer")) assign(object, item, x);
    return object;
  },
  anonymous_object_creation_expression: (node, x) => {
    const members = new Map<string, Expr>();
    let label: Node | undefined;
    for (const child of node.children) {
      if (/^\s*=(?!=)/.test(node.source.slice(child.end, child.end + 80))) label = child;
      else {
        members.set((label ?? child.get("name") ?? child).text, x.visit(child));
        label = undefined;
      }
    }
    return x.anonymousType(() => members.forEach((value, name) => x.bind(name, value)));
  },
};

function initialize(object: Expr, creation: Node, x: Extractor): Expr {
  x.visit(creation.find("initializer_expression"), object);
  return object;
}

/** `Name = value` or `[key] = value`. */
function assign(object: Expr, { first, last }: Node, x: Extractor): void {
  if (first?.type === "identifier") return void x.visit(last, x.member(object, first));
  x.visit(first);
  x.visit(last, x.expr.member(object, INDEXER));
}

/** An item of a collection initializer is the arguments of a call of `Add`. */
function add(object: Expr, args: readonly Node[], x: Extractor): void {
  const outline = args.map((arg) => outlineOf(arg, x) ?? UNKNOWN);
  const call = x.expr.call(x.expr.member(object, "Add"), outline);
  args.forEach((arg, position) => x.visit(arg, x.expr.make(Op.Expected, call, position)));
}

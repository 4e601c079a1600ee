/** Python annotations. */
import { type Expr, NOTHING, UNKNOWN } from "../../extraction/expressions.ts";
import type { Extractor } from "../../extraction/extractor.ts";
import type { Node } from "../../extraction/syntax.ts";

export function typeOf(node: Node | undefined, x: Extractor): Expr {
  if (!node) return UNKNOWN;
  switch (node.type) {
    case "type":
    case "parenthesized_expression":
      return typeOf(node.first, x);
    case "none":
      return NOTHING;
    case "identifier":
    case "attribute":
      return named(node, x);
    case "member_type":
      return x.expr.instance(x.member(x.expr.typeOf(typeOf(node.first, x)), node.last));
    case "subscript":
      return generic(node.first!, node.children.slice(1), x);
    case "generic_type":
      return generic(node.first!, node.last!.children, x);
    case "binary_operator":
    case "union_type":
      return x.expr.anyOf(node.children.map((option) => typeOf(option, x)));
    case "string":
      return forwardReference(node, x);
    default:
      x.visit(node);
      return UNKNOWN;
  }
}

export function lastName(node: Node): string {
  return (node.type === "attribute" ? node.last! : node).text;
}

function named(node: Node, x: Extractor): Expr {
  const name = lastName(node);
  if (name === "Self") return x.self;
  if (name === "Any" || name === "object" || name === "Callable") return UNKNOWN;
  return x.expr.instance(x.visit(node));
}

function generic(base: Node, args: readonly Node[], x: Extractor): Expr {
  const types = (nodes = args) => nodes.map((arg) => typeOf(arg, x));
  switch (lastName(base)) {
    case "Optional":
    case "Union":
      return x.expr.anyOf(types());
    case "Annotated":
    case "Awaitable":
    case "ClassVar":
    case "Final":
    case "Mapped":
    case "NotRequired":
    case "Required":
      return types()[0] ?? UNKNOWN;
    case "Coroutine":
      return types().at(-1) ?? UNKNOWN;
    case "Type":
    case "type":
      return x.expr.typeOf(types()[0] ?? UNKNOWN);
    case "Literal":
      return x.expr.builtin("str");
    case "Callable": {
      const list = args[0]?.type === "type" ? args[0].first : args[0];
      return x.expr.function(list?.type === "list" ? types(list.children) : [], typeOf(args[1], x));
    }
    case "Tuple":
    case "tuple":
      return args[1]?.text === "..."
        ? x.expr.builtin("tuple", typeOf(args[0], x))
        : x.expr.tuple(types());
    default:
      return x.expr.instance(x.expr.apply(x.visit(base), types()));
  }
}

function forwardReference(node: Node, x: Extractor): Expr {
  const content = node.find("string_content");
  if (!content) return UNKNOWN;
  const { root, broken } = x.parse(content.text, content.start);
  const inner = root.first?.type === "expression_statement" ? root.first.first : root.first;
  return broken ? UNKNOWN : typeOf(inner, x);
}

/** What iterating over a value yields. */
export function elementOf(iterable: Expr, x: Extractor): Expr {
  const iterator = x.expr.method(iterable, "__iter__");
  return x.expr.method(iterator, "__next__");
}

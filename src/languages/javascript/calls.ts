/** Calls, constructions and JSX elements. */
import { type Expr, UNKNOWN } from "../../extraction/expressions.ts";
import type { Extractor } from "../../extraction/extractor.ts";
import { Op } from "../../extraction/facts.ts";
import type { Node } from "../../extraction/syntax.ts";
import { each, ignore } from "../common.ts";
import type { Rules } from "../language.ts";
import { unwrap } from "./definitions.ts";
import { isFunction, readFunction } from "./functions.ts";
import { importModule, isImport, wholeExport } from "./imports.ts";
import { lastName } from "./owners.ts";
import { reshape } from "./prototypes.ts";
import { isTuple } from "./rules.ts";
import { awaited, typeOf } from "./types.ts";

export const callRules: Rules = {
  call_expression: call,
  new_expression: (node, x) =>
    x.construct(withTypeArguments(node, x), node.first!, node.items("arguments")),
  instantiation_expression: (node, x) => withTypeArguments(node, x),
  ...each("jsx_opening_element jsx_self_closing_element", (node, x) => {
    const name = node.get("name");
    const isComponent = name && (name.type !== "identifier" || /^[^a-z]/.test(name.text));
    const component = isComponent && name.type !== "jsx_namespace_name" ? x.visit(name) : UNKNOWN;
    if (component) x.call(component, name!, []);
    const props = x.expr.parameter(component, 0);
    for (const attribute of node.getAll("attribute")) {
      if (attribute.type !== "jsx_attribute") x.visit(attribute);
      else if (attribute.children.length > 1) {
        const takesTypes = props && isFunction(attribute.last!.first);
        x.visit(attribute.last, takesTypes ? x.expr.member(props, attribute.first!.text) : UNKNOWN);
      }
    }
  }),
  jsx_closing_element: ignore,
  decorator: (node, x) => {
    const value = x.visit(node.first);
    if (node.first && node.first.type !== "call_expression") x.call(value, node.first, []);
  },
};

function call(node: Node, x: Extractor): Expr {
  const callee = node.first!;
  const list = node.get("arguments");
  const args = list?.type === "arguments" ? list.children : list ? [list] : [];
  if (isImport(node)) {
    const module = importModule(args[0], x);
    return callee.type === "import" ? x.expr.builtin("Promise", module) : wholeExport(module, x);
  }
  if (callee.type === "super") return x.construct(x.visit(callee), callee, args);
  // The grammar reads `await f<T>()` as a call of `await f`.
  if (callee.type === "await_expression") {
    return awaited(x.call(withTypeArguments(node, x, callee.first), callee.first!, args), x);
  }
  const method = callee.type === "member_expression" ? callee.last!.text : "";
  if (method === "call" || method === "apply") return callThrough(callee, args, x);
  if (method === "bind") return bind(callee, args, x);
  if (method === "all" && callee.first!.text === "Promise" && isTuple(args[0])) {
    x.call(x.visit(callee), callee, []);
    const results = x.visitAll(args[0].children).map((promise) => awaited(promise, x));
    return x.expr.builtin("Promise", x.expr.tuple(results));
  }
  const reshaped = reshape(callee, args, x);
  if (reshaped !== undefined) return reshaped;
  const target = withTypeArguments(node, x);
  if (callee.type === "call_expression" && isImport(callee)) {
    x.sites.refer(target, callee, "default");
  }
  return x.call(target, callee, args);
}

function withTypeArguments(node: Node, x: Extractor, name = node.first): Expr {
  const callee = x.visit(name);
  return x.expr.apply(callee, node.items("type_arguments").map((type) => typeOf(type, x)));
}

/** `f.call(…)` and `f.apply(…)` run `f`, unless it is an object with a method of that name. */
function callThrough(callee: Node, args: readonly Node[], x: Extractor): Expr {
  const [object, name] = [callee.first!, callee.last!];
  const value = readBound(object, args[0], x);
  const target = x.expr.otherwise(
    x.expr.member(value, name.text),
    x.expr.local(value, lastName(object)),
  );
  const hasReceiver = /^(this|null|undefined)$/.test(args[0]?.type);
  return x.call(x.sites.refer(target, name), callee, hasReceiver ? args.slice(1) : args);
}

/** `f.bind(…)` gives `f`, with the same exception. */
function bind(callee: Node, args: readonly Node[], x: Extractor): Expr {
  const value = readBound(callee.first!, args[0], x);
  const method = x.member(value, callee.last);
  const { b: argumentsOf } = x.expr.table;
  const given = argumentsOf[x.call(method, callee, args)];
  return x.expr.make(Op.Call, x.expr.otherwise(method, x.expr.function([], value)), given);
}

/** A function that is written in place and given `this` shares the `this` around it. */
function readBound(node: Node, receiver: Node | undefined, x: Extractor): Expr {
  const inner = unwrap(node)!;
  if (!isFunction(inner) || receiver?.type !== "this") return x.visit(node);
  return x.function((signature) => readFunction(inner, x, signature, { keepsThis: true }));
}

/** Ruby expressions. Every `a.b`, and every bare name that is not a variable, is a call. */
import { type Expr, NOTHING, UNKNOWN } from "../../extraction/expressions.ts";
import type { Extractor } from "../../extraction/extractor.ts";
import { Flag, Op } from "../../extraction/facts.ts";
import type { Node } from "../../extraction/syntax.ts";
import { each, lastChild, literal, nothing, self, ternary } from "../common.ts";
import type { Rules } from "../language.ts";
import { readDeclaration, readParameters } from "./definitions.ts";

export const expressionRules: Rules = {
  identifier: (node, x) => {
    const local = x.locals.find(node.text);
    return local && !local.alias ? x.identifier(node) : send(undefined, node, node, x);
  },
  constant: (node, x) => x.sites.refer(x.expr.name(node.text), node),
  scope_resolution: (node, x) =>
    x.member(node.get("scope") ? x.visit(node.get("scope")) : x.expr.global(), node.get("name")),
  ...each(
    "instance_variable class_variable",
    (node, x) => x.typeScope ? x.member(x.self, node) : x.identifier(node),
  ),
  self,
  super: (node, x) => callSuper(node, [], x),
  call: (node, x) => {
    const method = node.get("method");
    if (method?.type === "super") return callSuper(method, argumentsOf(node), x);
    if (method) return send(node.get("receiver"), method, node, x);
    x.visitChildren(node);
  },
  ...each("block do_block", (node, x, expected) =>
    x.function(() => {
      readParameters(node.get("parameters"), x, expected);
      x.returns(lastChild(node.get("body") ?? node, x, UNKNOWN) ?? UNKNOWN);
    })),
  block_parameters: () => {},
  lambda: (node, x) =>
    x.locals.block(() => {
      for (const parameter of node.items("parameters")) {
        x.locals.declare((parameter.get("name") ?? parameter).text, UNKNOWN);
      }
      x.visit(node.get("body"));
    }),
  ...each("assignment operator_assignment", (node, x) => {
    const value = x.visit(node.get("right"));
    const target = node.get("left");
    const isUpdate = node.type === "operator_assignment";
    if (isUpdate && !node.operator.startsWith("||")) return x.visit(target);
    assign(target, value, node, x);
    return value;
  }),
  for: (node, x) => {
    assign(node.get("pattern"), UNKNOWN, node, x);
    x.visit(node.get("value"));
    x.visit(node.get("body"));
  },
  rescue: (node, x) =>
    x.locals.branch(() => {
      const types = x.visitAll(node.items("exceptions")).map((type) => x.expr.instance(type));
      assign(node.get("variable")?.first, x.expr.anyOf(types), node, x);
      return x.visit(node.get("body"));
    }),
  return: (node, x) => {
    x.returns(node.first ? lastChild(node.first, x, UNKNOWN) ?? UNKNOWN : NOTHING);
    return NOTHING;
  },
  ...each("if unless elsif", (node, x) => {
    x.visit(node.get("condition"));
    const [consequence, alternative] = ["consequence", "alternative"].map((field) =>
      node.get(field) ? x.locals.branch(() => x.visit(node.get(field))) : NOTHING
    );
    return x.expr.either(consequence, alternative);
  }),
  ...each("if_modifier unless_modifier", (node, x) => {
    x.visit(node.get("condition"));
    return x.locals.branch(() => x.visit(node.get("body")));
  }),
  ...each("when in_clause while until", (node, x) => x.locals.branch(() => x.visitChildren(node))),
  ...each("then else begin parenthesized_statements", lastChild),
  conditional: ternary,
  binary: (node, x) => {
    const [left, right] = x.visitAll(node.children);
    if (/^(\|\||or)$/.test(node.operator)) return x.expr.either(left, right);
    return /^(&&|and)$/.test(node.operator) ? right : UNKNOWN;
  },
  element_reference: (node, x) => x.expr.method(x.visitAll(node.children)[0], "[]"),

  nil: nothing,
  ...each("string heredoc_beginning chained_string regex", literal("String")),
  ...each("integer float true false range", literal("Integer")),
  ...each("simple_symbol delimited_symbol", literal("Symbol")),
  hash: literal("Hash"),
  ...each(
    "array string_array symbol_array",
    (node, x) => x.expr.builtin("Array", x.expr.anyOf(x.visitAll(node.children))),
  ),
};

function argumentsOf(call: Node): Node[] {
  const block = call.get("block");
  return [...call.items("arguments"), ...block ? [block] : []];
}

function send(receiver: Node | undefined, method: Node, node: Node, x: Extractor): Expr {
  const name = method.text;
  const args = argumentsOf(node);
  if (!receiver) {
    if (readDeclaration(name, node, args, x)) return UNKNOWN;
    if (/^require(_relative)?$/.test(name) && args[0]?.first?.type === "string_content") {
      x.import(
        undefined,
        x.expr.module((name === "require" ? "" : "./") + args[0].first.text),
        args[0],
      );
      return UNKNOWN;
    }
  }
  const object = receiver ? x.visit(receiver) : x.self;
  if (name === "class" && receiver) return x.expr.typeOf(object);
  if (name === "new" && object) {
    // A class may define its own `new`.
    const own = x.sites.refer(x.expr.otherwise(x.expr.member(object, name), object), method);
    return x.call(own, method, args, Op.New);
  }
  const local = receiver ? undefined : x.locals.find(name);
  const member = x.expr.member(object, name);
  const callee = local?.alias ? local.value : receiver ? member : x.expr.otherwise(
    object && member,
    x.expr.otherwise(x.expr.member(x.expr.global(), name), member),
  );
  return x.call(x.sites.refer(callee, method), method, args);
}

/** `super` calls the inherited method of the current method's name. */
function callSuper(node: Node, args: readonly Node[], x: Extractor): Expr {
  const name = x.strings.all[x.facts.symbols.name[x.symbol]];
  return x.call(
    x.sites.refer(x.expr.member(x.typeScope && x.expr.super(x.typeScope), name), node, name),
    node,
    args,
  );
}

function assign(target: Node | undefined, value: Expr, node: Node, x: Extractor): void {
  if (!target) return;
  switch (target.type) {
    case "constant":
      return x.assignVariable({ node, name: target, kind: "constant" }, value);
    case "instance_variable":
    case "class_variable":
      if (x.typeScope) {
        const flags = Flag.Private | (x.self === x.expr.self(x.typeScope) ? 0 : Flag.Static);
        return x.assignVariable(
          { node, name: target, kind: "field", scope: x.typeScope, flags },
          value,
        );
      }
      return assignLocal(target, value, x);
    case "identifier":
      return assignLocal(target, value, x);
    case "call": {
      const method = target.get("method");
      const object = x.visit(target.get("receiver"));
      if (!method) return;
      const name = `${method.text}=`;
      return void x.call(x.sites.refer(x.expr.member(object, name), method, name), method, []);
    }
    case "left_assignment_list":
    case "destructured_left_assignment":
    case "rest_assignment":
      return target.children.forEach((part) => assign(part, UNKNOWN, node, x));
    default:
      x.visit(target);
  }
}

function assignLocal(name: Node, value: Expr, x: Extractor): void {
  const local = x.locals.find(name.text);
  if (local && !local.alias) x.locals.assign(local, value);
  else x.locals.declare(name.text, value);
}

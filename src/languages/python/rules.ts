/** Python statements and expressions. */
import { type Expr, NOTHING, UNKNOWN } from "../../extraction/expressions.ts";
import type { Extractor } from "../../extraction/extractor.ts";
import { Flag, Special } from "../../extraction/facts.ts";
import type { Node } from "../../extraction/syntax.ts";
import { each, identifier, ignore, lastChild, literal, nothing, returns } from "../common.ts";
import type { Rule, Rules } from "../language.ts";
import { defineClass, defineFunction, readParameters, recordYield } from "./definitions.ts";
import { elementOf, lastName, typeOf } from "./types.ts";

/** Python has no block scope: a name assigned in a branch lives on after it. */
const mayRun: Rule = (node, x) => x.locals.branch(() => x.visitChildren(node));

export const rules: Rules = {
  function_definition: (node, x) => defineFunction(node, node, x),
  class_definition: (node, x) => defineClass(node, node, x),
  decorated_definition: (node, x) => {
    const inner = node.get("definition");
    if (inner) (inner.type === "class_definition" ? defineClass : defineFunction)(inner, node, x);
  },
  type_alias_statement: (node, x) => {
    const left = node.first?.first;
    const name = left?.type === "generic_type" ? left.first : left;
    if (name) x.define({ node, name, kind: "type" }, () => typeOf(node.last, x));
  },
  lambda: (node, x, expected) =>
    x.function(() => {
      readParameters(
        node.items("parameters"),
        x,
        undefined,
        (_, i) => x.expr.parameter(expected, i),
      );
      x.returns(x.visit(node.get("body")));
    }),

  import_statement: (node, x) => {
    for (const item of node.children) {
      const alias = item.get("alias");
      const path = (alias ? item.first! : item).text;
      x.import(alias?.text, x.expr.module(path), item);
      const [top] = path.split(".");
      if (alias) continue;
      x.bind(top, x.expr.module(top));
      if (x.inFunction) x.locals.declare(top, x.expr.module(top), { alias: true });
    }
  },
  import_from_statement: (node, x) => {
    const source = node.get("module_name");
    if (!source) return;
    const module = x.expr.module(source.text.replace(/\s/g, ""));
    x.import(node.find("wildcard_import") && Special.Wildcard, module, source);
    for (const item of node.getAll("name")) {
      const name = item.get("name") ?? item;
      x.import((item.get("alias") ?? name).text, x.expr.member(module, name.text), name);
    }
  },
  ...each("future_import_statement global_statement nonlocal_statement", ignore),

  assignment,
  named_expression: (node, x) => {
    const value = x.visit(node.get("value"));
    assign(node.get("name"), value, x, node);
    return value;
  },
  for_statement: (node, x) => {
    const element = elementOf(x.visit(node.get("right")), x);
    x.locals.branch(() => {
      assign(node.get("left"), element, x, node.get("left") ?? node);
      x.visit(node.get("body"));
    });
    x.visit(node.get("alternative"));
  },
  with_item: (node, x) => {
    const item = node.first;
    if (item?.type !== "as_pattern") return x.visitChildren(node);
    const manager = x.visit(item.first);
    const entered = x.expr.otherwise(
      x.expr.method(manager, "__aenter__"),
      x.expr.method(manager, "__enter__"),
    );
    assign(item.get("alias")?.first, entered, x, node);
  },
  as_pattern: (node, x) => {
    const caught = x.expr.instance(x.visit(node.first));
    assign(node.get("alias")?.first ?? node.last, caught, x, node);
  },
  ...each("if_statement elif_clause", conditional),
  ...each("else_clause except_clause case_clause while_statement", mayRun),
  assert_statement: (node, x) => {
    x.visitChildren(node);
    const [name, type] = instanceCheck(node.first, x) ?? [];
    const local = name && x.locals.findHere(name);
    if (local && !local.alias) x.locals.assign(local, type!);
  },
  dotted_name: (node, x) =>
    node.children.slice(1).reduce((owner, name) => x.member(owner, name), x.visit(node.first)),
  return_statement: returns,
  yield: (node, x) => {
    const value = x.visit(node.first);
    recordYield(/^yield\s+from\b/.test(node.before(node.first)) ? elementOf(value, x) : value, x);
  },

  identifier,
  attribute: (node, x) => {
    const object = x.visit(node.first);
    if (node.last?.text === "__class__") return x.expr.typeOf(object);
    return x.member(object, node.get("attribute"));
  },
  call,
  keyword_argument: (node, x) => x.visit(node.get("value")),
  subscript: (node, x) => {
    const [value] = x.visitAll(node.children);
    const key = node.children[1];
    if (key?.type === "slice") return value;
    const item = x.expr.method(value, "__getitem__");
    return key?.type === "integer" ? x.expr.otherwise(x.expr.item(value, +key.text), item) : item;
  },
  ...each("parenthesized_expression await", lastChild),
  boolean_operator: (node, x) => {
    const left = x.visit(node.first);
    if (node.operator === "or") return x.expr.either(left, x.visit(node.last));
    return narrowedBy(node.first, x, () => x.visit(node.last));
  },
  conditional_expression: (node, x) => {
    const [consequence, condition, alternative] = node.children;
    x.visit(condition);
    const value = narrowedBy(condition, x, () => x.visit(consequence));
    return x.expr.either(value, x.visit(alternative));
  },
  binary_operator: (node, x) => {
    const [left] = x.visitAll(node.children);
    return node.first?.type === "string" ? left : UNKNOWN;
  },

  none: nothing,
  ...each("string concatenated_string", literal("str")),
  ...each("integer float true false", (_, x) => x.expr.builtin("int")),
  ...each("comparison_operator not_operator", literal("int")),
  ...each(
    "list set",
    (node, x) => x.expr.builtin(node.type, x.expr.anyOf(x.visitAll(node.children))),
  ),
  ...each(
    "tuple expression_list",
    (node, x) => x.expr.tuple(x.visitAll(node.children).slice(0, 8)),
  ),
  dictionary: (node, x) => x.expr.builtin("dict", UNKNOWN, x.expr.anyOf(x.visitAll(node.children))),
  pair: lastChild,
  list_comprehension: (node, x) => x.expr.builtin("list", comprehension(node, x)),
  set_comprehension: (node, x) => x.expr.builtin("set", comprehension(node, x)),
  generator_expression: (node, x) => x.expr.builtin("Iterator", comprehension(node, x)),
  dictionary_comprehension: (node, x) => x.expr.builtin("dict", UNKNOWN, comprehension(node, x)),
};

function call(node: Node, x: Extractor): Expr {
  const callee = node.get("function");
  const list = node.get("arguments");
  if (!callee) return UNKNOWN;
  const args = list?.type === "argument_list" ? list.children : list ? [list] : [];
  const name = callee.type === "identifier" || callee.type === "attribute" ? lastName(callee) : "";
  if (callee.type === "identifier" && name === "super" && x.typeScope) {
    x.visitAll(args);
    return x.expr.super(x.typeScope);
  }
  if (name === "TypeVar" && args[0]?.type === "string") {
    const bound = args.find((arg) => arg.get("name")?.text === "bound")?.get("value");
    return x.expr.variable(args[0].text.slice(1, -1), typeOf(bound, x));
  }
  if (name === "cast" && args.length === 2 && /^((t|typing)\.)?cast$/.test(callee.text)) {
    x.visit(args[1]);
    return typeOf(args[0], x);
  }
  if (callee.type === "identifier" && name === "type" && args.length === 1) {
    return x.expr.typeOf(x.visit(args[0]));
  }
  return x.call(x.visit(callee), callee, args);
}

function assignment(node: Node, x: Extractor): Expr {
  const left = node.get("left");
  const right = node.get("right");
  const annotation = node.get("type");
  const isAlias = !x.inFunction && right !== undefined &&
    (annotation ? /TypeAlias$/.test(annotation.text) : looksLikeTypeAlias(left, right));
  const declared = annotation && !isAlias ? typeOf(annotation, x) : UNKNOWN;
  const value = isAlias ? x.expr.typeOf(typeOf(right, x)) : x.visit(right, declared);
  assign(left, declared || value, x, node, declared !== UNKNOWN);
  return value;
}

function looksLikeTypeAlias(left: Node | undefined, right: Node): boolean {
  return right.type === "subscript" && /^_?[A-Z][a-z]/.test(left?.text ?? "") &&
    /^([A-Z][a-z]\w*|list|dict|set|tuple|type)$/.test(lastName(right.first!));
}

function assign(
  target: Node | undefined,
  value: Expr,
  x: Extractor,
  node: Node,
  typed = false,
): void {
  if (!target) return;
  const flags = target.source[target.start] === "_" ? Flag.Private : 0;
  if (target.type === "identifier") {
    const name = target.text;
    if (x.inFunction) {
      const local = x.locals.findHere(name);
      if (local && !local.alias) x.locals.assign(local, value);
      else x.hoist(name, value);
      return;
    }
    const kind = x.inType ? "field" : /^[A-Z_\d]{2,}$/.test(name) ? "constant" : "variable";
    x.assignVariable({ node, name: target, kind, flags }, value, typed);
  } else if (target.type === "attribute" && x.typeScope && isSelf(target.first!, x)) {
    const name = target.last!;
    const flags = name.text.startsWith("_") ? Flag.Private : 0;
    x.assignVariable({ node, name, kind: "field", scope: x.typeScope, flags }, value, typed);
  } else {
    destructure(target, value, x, (part, item) => assign(part, item, x, node));
  }
}

function destructure(
  target: Node,
  value: Expr,
  x: Extractor,
  bind: (part: Node, item: Expr) => void,
): void {
  if (target.type === "list_splat_pattern" && target.first) return bind(target.first, UNKNOWN);
  if (!/pattern|^(tuple|list)$/.test(target.type)) return void x.visit(target);
  const isPositional = !target.find("list_splat_pattern");
  target.children.forEach((part, i) => {
    bind(
      part,
      x.expr.otherwise(isPositional ? x.expr.item(value, i) : UNKNOWN, elementOf(value, x)),
    );
  });
}

function isSelf(node: Node, x: Extractor): boolean {
  return node.type === "identifier" && x.locals.find(node.text)?.value === x.self;
}

function comprehension(node: Node, x: Extractor): Expr {
  const declare = (target: Node, value: Expr): void =>
    target.type === "identifier"
      ? x.locals.declare(target.text, value)
      : destructure(target, value, x, declare);
  return x.locals.block(() => {
    const [body, ...clauses] = node.children;
    for (const clause of clauses) {
      const target = clause.type === "for_in_clause" && clause.get("left");
      if (!target) x.visit(clause);
      else declare(target, elementOf(x.visitAll(clause.getAll("right"))[0] ?? UNKNOWN, x));
    }
    return narrowedBy(node.find("if_clause")?.first, x, () => x.visit(body));
  });
}

function conditional(node: Node, x: Extractor): void {
  const condition = node.get("condition");
  x.visit(condition);
  x.locals.branch(() => narrowedBy(condition, x, () => x.visit(node.get("consequence"))));
  x.visitAll(node.getAll("alternative"));
  if (!x.inFunction && /^__name__\s*==\s*.__main__.$/.test(condition?.text ?? "")) {
    x.facts.symbols.flags[0] |= Flag.Entry;
  }
}

function narrowedBy(condition: Node | undefined, x: Extractor, body: () => Expr): Expr {
  const check = instanceCheck(condition, x);
  return check ? x.locals.narrowed(...check, body) : body();
}

/** The variable and type of `isinstance(variable, type)`, alone or at the start of an `and`. */
function instanceCheck(node: Node | undefined, x: Extractor): [string, Expr] | undefined {
  while (node?.type === "boolean_operator" && node.operator === "and") node = node.first;
  if (node?.type !== "call" || node.first?.text !== "isinstance") return undefined;
  const [subject, types] = node.items("arguments");
  if (subject?.type !== "identifier" || !types) return undefined;
  const options = types.type === "tuple" ? types.children : [types];
  const named = options.map((option) => /^[\w.]+$/.test(option.text) ? typeOf(option, x) : UNKNOWN);
  return [subject.text, named.length ? x.expr.anyOf(named) : NOTHING];
}

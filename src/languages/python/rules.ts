/** Python statements and expressions. */
import { type Expr, UNKNOWN } from "../../extraction/expressions.ts";
import type { Extractor } from "../../extraction/extractor.ts";
import { Special } from "../../extraction/facts.ts";
import type { Node } from "../../extraction/syntax.ts";
import { each, identifier, ignore, lastChild, literal, nothing, returns } from "../common.ts";
import type { Rules } from "../language.ts";
import { assign, assignment, declareOuter, destructure } from "./assignments.ts";
import { controlRules, loopVariable, narrowedBy } from "./control.ts";
import {
  declareTypeParameters,
  defineClass,
  defineFunction,
  readParameters,
  recordYield,
} from "./definitions.ts";
import { elementOf, lastName, typeOf } from "./types.ts";

const OPERATOR_METHODS: Record<string, string | undefined> = {
  "+": "__add__",
  "-": "__sub__",
  "*": "__mul__",
  "/": "__truediv__",
  "//": "__floordiv__",
  "%": "__mod__",
  "**": "__pow__",
  "@": "__matmul__",
  "&": "__and__",
  "|": "__or__",
  "^": "__xor__",
  "<<": "__lshift__",
  ">>": "__rshift__",
};

export const rules: Rules = {
  ...controlRules,
  function_definition: (node, x) => defineFunction(node, node, x),
  class_definition: (node, x) => defineClass(node, node, x),
  decorated_definition: (node, x) => {
    const inner = node.get("definition");
    if (inner) (inner.type === "class_definition" ? defineClass : defineFunction)(inner, node, x);
  },
  type_alias_statement: (node, x) => {
    const left = node.first?.first;
    const name = left?.type === "generic_type" ? left.first : left;
    if (!name) return;
    x.define({ node, name, kind: "type" }, () => {
      if (name !== left) declareTypeParameters(left!.last!.children, x);
      return typeOf(node.last, x);
    });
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
  future_import_statement: ignore,
  ...each("global_statement nonlocal_statement", declareOuter),

  assignment,
  named_expression: (node, x) => {
    const value = x.visit(node.get("value"));
    assign(node.get("name"), value, x, node);
    return value;
  },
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
  keyword_argument: (node, x, expected) => x.visit(node.get("value"), expected),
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
    const [left, right] = x.visitAll(node.children);
    if (node.first?.type === "string") return left;
    const method = OPERATOR_METHODS[node.operator];
    return method ? x.expr.method(left, method, [right]) : UNKNOWN;
  },
  unary_operator: (node, x) => x.visit(node.first),

  none: nothing,
  ...each("string concatenated_string", literal("str")),
  ...each("integer float true false", (_, x) => x.expr.builtin("int")),
  ...each("comparison_operator not_operator", literal("int")),
  ...each(
    "list set",
    (node, x) => {
      const items = node.children.map((item) =>
        item.type === "list_splat" ? elementOf(x.visit(item.first), x) : x.visit(item)
      );
      return x.expr.builtin(node.type, x.expr.anyOf(items));
    },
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
  const target = callee.type === "subscript" && isGenericClass(callee)
    ? x.expr.apply(x.visit(callee.first), callee.children.slice(1).map((arg) => typeOf(arg, x)))
    : x.visit(callee);
  const result = x.call(target, callee, args);
  // `cls()` makes an instance of whichever subclass the method was called on.
  const held = callee.type === "identifier" ? x.locals.find(name)?.value : target;
  return x.typeScope && held === x.expr.typeOf(x.self) ? x.self : result;
}

/** Whether `A[b]` gives type arguments to a class, by the names that classes and tables have. */
function isGenericClass(subscript: Node): boolean {
  return /^_?[A-Z]+[a-z]\w*$/.test(lastName(subscript.first!));
}

function comprehension(node: Node, x: Extractor): Expr {
  const declare = (target: Node, value: Expr): void =>
    target.type === "identifier"
      ? x.locals.declare(target.text, value)
      : destructure(target, value, x, declare);
  if (x.inFunction && node.text.includes(":=")) declareNamed(node, x);
  return x.locals.block(() => {
    const [body, ...clauses] = node.children;
    for (const clause of clauses) {
      const target = clause.type === "for_in_clause" && clause.get("left");
      if (!target) x.visit(clause);
      else declare(target, loopVariable(clause, x.visitAll(clause.getAll("right"))[0], x));
    }
    return narrowedBy(node.find("if_clause")?.first, x, () => x.visit(body));
  });
}

/** The target of a `:=` in a comprehension is a variable of the function around it. */
function declareNamed(node: Node, x: Extractor): void {
  const name = node.type === "named_expression" && node.first!.text;
  if (name && !x.locals.findHere(name)) x.hoist(name, UNKNOWN);
  for (const child of node.children) declareNamed(child, x);
}

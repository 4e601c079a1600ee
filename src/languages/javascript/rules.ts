/** JavaScript statements and expressions. */
import { type Expr, UNKNOWN } from "../../extraction/expressions.ts";
import type { Extractor } from "../../extraction/extractor.ts";
import { Flag, Visibility } from "../../extraction/facts.ts";
import type { Node } from "../../extraction/syntax.ts";
import {
  block,
  branch,
  each,
  ignore,
  lastChild,
  literal,
  nothing,
  returns,
  self,
  superclass,
  ternary,
} from "../common.ts";
import type { Rules } from "../language.ts";
import { bindPattern, defineFunction, isFunction } from "./definitions.ts";
import {
  exportValue,
  importModule,
  isImport,
  unquote,
  WHOLE_EXPORT,
  wholeExport,
} from "./imports.ts";
import { objectLiteral, readProperties } from "./members.ts";
import { awaited, elementOf, INDEXED, typeOf } from "./types.ts";

export const expressionRules: Rules = {
  statement_block: block,
  ...each(
    "else_clause for_statement while_statement do_statement switch_case switch_default",
    branch,
  ),
  if_statement: (node, x) => {
    const condition = node.get("condition");
    x.visit(condition);
    let check = condition?.first;
    while (check?.type === "binary_expression" && check.operator === "&&") check = check.first;
    const narrows = check?.type === "binary_expression" && check.operator === "instanceof" &&
      check.last!.type === "identifier";
    const type = narrows ? x.expr.instance(x.identifier(check!.last!)) : UNKNOWN;
    x.locals.branch(() =>
      x.locals.narrowed(check?.first?.text ?? "", type, () => x.visit(node.get("consequence")))
    );
    x.visit(node.get("alternative"));
  },
  for_in_statement: (node, x) => {
    const [left, right] = [node.get("left"), node.get("right")];
    const isOf = left && right && /\bof\b/.test(node.source.slice(left.end, right.start));
    const element = elementOf(x.visit(right), x);
    x.locals.branch(() =>
      x.locals.block(() => {
        bindPattern(left, isOf ? element : x.expr.builtin("String"), x, (name, part) => {
          x.locals.declare(name.text, part);
        });
        x.visit(node.get("body"));
      })
    );
  },
  catch_clause: (node, x) =>
    x.locals.branch(() =>
      x.locals.block(() => {
        bindPattern(node.get("parameter"), UNKNOWN, x, (name) =>
          x.locals.declare(name.text, UNKNOWN));
        x.visit(node.get("body"));
      })
    ),
  return_statement: returns,

  // A project adds its own globals to the interface `Window`.
  identifier: (node, x) =>
    node.text === "window" && !x.locals.find("window")
      ? x.expr.instance(x.expr.name("Window"))
      : x.identifier(node),
  this: self,
  super: superclass,
  member_expression: (node, x) => {
    const object = x.visit(node.first);
    const property = node.get("property");
    return property?.text === "prototype" ? x.expr.instance(object) : x.member(object, property);
  },
  subscript_expression: (node, x) => {
    const object = x.visit(node.first);
    const index = node.get("index");
    x.visit(index);
    const isLiteral = index?.type === "string" || index?.type === "number";
    const indexed = object && x.expr.member(object, INDEXED);
    return isLiteral ? x.expr.otherwise(x.expr.member(object, unquote(index)), indexed) : indexed;
  },
  call_expression: call,
  new_expression: (node, x) =>
    x.construct(withTypeArguments(node, x), node.first!, node.items("arguments")),
  assignment_expression: assign,
  await_expression: (node, x) => {
    const value = x.visit(node.first);
    return isImport(node) ? value : awaited(value, x);
  },
  ...each(
    "parenthesized_expression non_null_expression sequence_expression jsx_expression",
    lastChild,
  ),
  satisfies_expression: (node, x) => x.visit(node.first, typeOf(node.children[1], x)),
  as_expression: (node, x) => {
    const type = typeOf(node.children[1], x);
    const value = x.visit(node.first, type);
    return node.children[1] ? type || value : value;
  },
  ternary_expression: ternary,
  binary_expression: (node, x, expected) => {
    const [left, right] = node.children.map((side) => x.visit(side, expected));
    const { operator } = node;
    if (operator === "||" || operator === "??") return x.expr.either(left, right);
    return operator === "&&" ? right : x.expr.builtin(operator === "+" ? "String" : "Number");
  },

  object: objectLiteral,
  array: (node, x, expected) => {
    const items = node.children.map((item) => x.visit(item, elementOf(expected, x)));
    return x.expr.builtin("Array", x.expr.anyOf(items));
  },
  spread_element: (node, x) => elementOf(x.visit(node.first), x),
  ...each("string template_string", literal("String")),
  ...each("number true false unary_expression regex", literal("Number")),
  ...each("null undefined", nothing),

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
    return callee.type === "import" ? module : wholeExport(module, x);
  }
  if (callee.type === "super") return x.construct(x.visit(callee), callee, args);
  const method = callee.type === "member_expression" ? callee.last!.text : "";
  if (method === "assign" && args[1]?.type === "object" && prototypeOwner(args[0])) {
    extendPrototype(prototypeOwner(args[0])!, args[1], x);
    return UNKNOWN;
  }
  // The grammar reads `await f<T>()` as a call of `await f`.
  if (callee.type === "await_expression") {
    return awaited(x.call(withTypeArguments(node, x, callee.first), callee.first!, args), x);
  }
  return x.call(withTypeArguments(node, x), callee, args);
}

function withTypeArguments(node: Node, x: Extractor, name = node.first): Expr {
  const callee = x.visit(name);
  return x.expr.apply(callee, node.items("type_arguments").map((type) => typeOf(type, x)));
}

function assign(node: Node, x: Extractor): Expr {
  const [left, right] = [node.get("left"), node.get("right")];
  if (!left || !right) return UNKNOWN;
  if (left.type === "member_expression") return assignMember(node, left, right, x);
  // `using name = value` is parsed as an assignment.
  const isUsing = /\busing\s+$/.test(node.before(left));
  const local = left.type === "identifier" && !isUsing ? x.locals.find(left.text) : undefined;
  const value = x.visit(right, local?.typed ? local.value : UNKNOWN);
  if (isUsing) x.locals.declare(left.text, value);
  else if (local && !local.alias) x.locals.assign(local, value);
  else x.visit(left);
  return value;
}

/** Assigning to a member is how CommonJS exports, and how prototypes get their methods. */
function assignMember(node: Node, left: Node, right: Node, x: Extractor): Expr {
  const [object, name] = [left.first!, left.last!];
  const isShort = object.end - object.start < 20;
  if (isShort && left.text === WHOLE_EXPORT) return exportValue(WHOLE_EXPORT, right, node, x);
  if (isShort && /^(module\.)?exports$/.test(object.text)) {
    return exportValue(name.text, right, node, x, name);
  }
  if (name.text === "prototype" && right.type === "object") {
    extendPrototype(object, right, x);
    return UNKNOWN;
  }
  const member = { node, name, visibility: Visibility.Member };
  const owner = prototypeOwner(object);
  const isPlainObject = object.type === "identifier" && !x.inFunction && isFunction(right) &&
    x.facts.symbols.name.includes(x.strings.intern(object.text));
  if (isFunction(right) && (owner || isPlainObject)) {
    const target = x.visit(owner ?? object);
    const qualifier = (owner ?? object).text;
    const flags = owner ? 0 : Flag.Static;
    return x.extend(
      owner ? x.expr.instance(target) : target,
      () => defineFunction({ ...member, kind: "method", qualifier, flags }, right, x),
    );
  }
  // TypeScript declares its fields, so only JavaScript creates them by assignment.
  if (
    object.type === "this" && x.language.name === "javascript" &&
    x.self === x.expr.self(x.typeScope)
  ) {
    const value = x.visit(right);
    x.assignVariable({ ...member, kind: "field", scope: x.typeScope }, value);
    return value;
  }
  return x.visit(right, x.visit(left));
}

function prototypeOwner(node: Node | undefined): Node | undefined {
  return node?.type === "member_expression" && node.last!.text === "prototype"
    ? node.first
    : undefined;
}

function extendPrototype(owner: Node, object: Node, x: Extractor): void {
  const { self, typeScope } = x;
  x.extend(
    x.expr.instance(x.visit(owner)),
    () => readProperties(object, x, UNKNOWN, { self, typeScope }),
  );
}

/** C and C++ statements and expressions. */
import { type Expr, UNKNOWN } from "../../extraction/expressions.ts";
import type { Extractor } from "../../extraction/extractor.ts";
import { Op } from "../../extraction/facts.ts";
import {
  binary,
  block,
  declareTyped,
  each,
  identifier,
  ignore,
  lastChild,
  literal,
  nothing,
  returns,
  self,
  ternary,
} from "../common.ts";
import type { Rules } from "../language.ts";
import { hasConstReceiver } from "./constness.ts";
import { declareLocal } from "./definitions.ts";
import { declaratorOf, nameOf, primitiveName, templateArguments, typeOf } from "./types.ts";

export const expressionRules: Rules = {
  ...each("compound_statement for_statement if_statement while_statement switch_statement", block),
  for_range_loop: (node, x) =>
    x.locals.block(() => {
      x.visit(node.get("initializer"));
      const range = x.visit(node.get("right"));
      const first = x.expr.method(range, "begin");
      // An array is known only as its element, which has no `begin`.
      const element = x.expr.otherwise(through("operator*", first, x), range);
      declareLocal(
        declaratorOf(node.get("declarator")).name,
        typeOf(node.get("type"), x) || element,
        x,
      );
      x.visit(node.get("body"));
    }),
  catch_clause: (node, x) =>
    x.locals.block(() => {
      const [caught] = node.items("parameters");
      declareTyped(x, declaratorOf(caught?.get("declarator")).name, typeOf(caught?.get("type"), x));
      x.visit(node.get("body"));
    }),
  return_statement: returns,

  identifier,
  this: self,
  ...each("qualified_identifier template_function", (node, x) => nameOf(node, x, false)),
  ...each("type_descriptor type_identifier template_type", (node, x) => void typeOf(node, x)),
  // `T name(a, f(b))` in a function is parsed as a prototype, with its arguments as parameters.
  parameter_declaration: (node, x) => {
    const [name, rest] = [node.get("type"), node.get("declarator")];
    const value = name && name.type !== "primitive_type" ? nameOf(name, x, false) : UNKNOWN;
    return rest?.type === "abstract_function_declarator"
      ? x.call(value, name!, rest.items("parameters"))
      : value;
  },
  field_expression: (node, x) => {
    const object = x.visit(node.first);
    const isArrow = node.operator.startsWith("->");
    const target = isArrow ? through("operator->", object, x) : object;
    let field = node.get("field");
    if (field?.type === "dependent_name") field = field.first;
    if (field?.type === "template_method") {
      return x.expr.apply(x.member(target, field.first), templateArguments(field, x));
    }
    return field?.type === "qualified_identifier"
      ? nameOf(field, x, false)
      : x.member(target, field);
  },
  call_expression: (node, x) => {
    const callee = node.first!;
    const args = node.items("arguments");
    if (
      callee.type === "template_function" &&
      /^(static|dynamic|reinterpret|const)_cast$/.test(callee.first!.text)
    ) {
      x.visitAll(args);
      return templateArguments(callee, x)[0] ?? UNKNOWN;
    }
    if (callee.type === "primitive_type") return x.visitChildren(node.last) ?? typeOf(callee, x);
    const isReadOnly = x.reader.grammar === "cpp" && hasConstReceiver(callee, x);
    const result = x.call(x.visit(callee), callee, args, Op.Call, isReadOnly);
    // `TEXT("a")` only chooses the width of the characters.
    const isText = args[0]?.type === "string_literal" && /(^|_)(T|TEXT|STR)$/.test(callee.text);
    return isText ? x.expr.builtin("_text") : result;
  },
  new_expression: (node, x) => {
    const type = node.get("type");
    x.visit(node.get("placement"));
    x.visit(node.get("declarator"));
    if (!type || node.get("declarator") || type.type.endsWith("primitive_type")) {
      return typeOf(type, x);
    }
    return x.construct(typeOf(type, x), type, node.items("arguments"));
  },
  ...each("cast_expression compound_literal_expression", (node, x) => {
    const name = node.get("type");
    const type = typeOf(name, x);
    const isBraced = name && /identifier$|^template_type$/.test(name.type);
    if (isBraced && !node.get("value")?.find("initializer_pair")) {
      return x.construct(type, name, node.items("value"));
    }
    x.visit(node.get("value"), type);
    return type;
  }),
  initializer_pair: (node, x, expected) => {
    const field = node.first?.type === "field_designator" ? node.first.first : undefined;
    if (field && expected) x.member(expected, field);
    x.visit(node.get("value"));
  },
  initializer_list: (node, x, expected) => node.children.forEach((item) => x.visit(item, expected)),
  subscript_expression: (node, x) => through("operator[]", x.visitAll(node.children)[0], x),
  pointer_expression: (node, x) => {
    const operand = x.visit(node.first);
    return node.source[node.start] === "*" ? through("operator*", operand, x) : operand;
  },
  assignment_expression: (node, x) => x.visitAll(node.children)[0],
  ...each(
    "parenthesized_expression comma_expression unary_expression update_expression",
    lastChild,
  ),
  conditional_expression: ternary,
  binary_expression: binary({ boolean: "_bool" }),
  ...each("null nullptr", nothing),
  ...each(
    "string_literal concatenated_string raw_string_literal",
    (node, x) => x.expr.builtin(node.source[node.start] === "L" ? "wchar_t" : "_text"),
  ),
  char_literal: (node, x) => x.expr.builtin(node.source[node.start] === "L" ? "wchar_t" : "_char"),
  number_literal: ({ text }, x) => {
    if (/^[^x]*[.e]/i.test(text)) return x.expr.builtin(/f$/i.test(text) ? "_float" : "_double");
    return x.expr.builtin(
      primitiveName(`${/u/i.test(text) ? "u" : ""}${/l/i.test(text) ? "long" : "int"}`),
    );
  },
  sizeof_expression: literal("_ulong"),
  ...each("true false", literal("_bool")),
  ...each("attribute_specifier attribute_declaration gnu_asm_expression", ignore),
};

/** An operator that a class may overload. On a pointer or array it gives the type itself. */
function through(operator: string, operand: Expr, x: Extractor): Expr {
  const isPlain = x.reader.grammar === "c" || x.expr.table.op[operand] === Op.Self;
  return isPlain
    ? operand
    : x.expr.overloaded(operand, operator, operator === "operator[]" ? [UNKNOWN] : []);
}

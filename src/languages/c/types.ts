/** C and C++ names, types and declarators. Pointers, references and arrays are what they hold. */
import { type Expr, NOTHING, UNKNOWN } from "../../extraction/expressions.ts";
import type { Extractor } from "../../extraction/extractor.ts";
import type { Node } from "../../extraction/syntax.ts";
import { defineRecord } from "./definitions.ts";

export interface Declarator {
  name: Node | undefined;
  /** The `function_declarator` that applies directly to the name. */
  function: Node | undefined;
  /** It is a pointer to a function. */
  isCallback: boolean;
  isIndirect: boolean;
  isArray: boolean;
  initializer: Node | undefined;
}

export function declaratorOf(node: Node | undefined): Declarator {
  const result: Declarator = {
    name: undefined,
    function: undefined,
    isCallback: false,
    isIndirect: false,
    isArray: false,
    initializer: node?.get("value"),
  };
  while (node?.type.endsWith("_declarator")) {
    if (node.type === "function_declarator") result.function = node;
    else if (/pointer|reference|array/.test(node.type)) {
      result.isIndirect = true;
      result.isArray ||= node.type === "array_declarator";
      result.isCallback ||= result.function !== undefined;
      result.function = undefined;
    }
    node = node.get("declarator") ??
      node.children.find(({ type }) => /declarator$|identifier$|_name$/.test(type));
  }
  result.name = node;
  return result;
}

export function typeOf(node: Node | undefined, x: Extractor): Expr {
  if (!node) return UNKNOWN;
  switch (node.type) {
    case "placeholder_type_specifier":
      return UNKNOWN;
    case "primitive_type":
    case "sized_type_specifier": {
      const { text } = node;
      if (text === "void") return NOTHING;
      return x.expr.builtin(
        /^(char|bool)$/.test(text) ? `_${text}` : /double|float/.test(text) ? "_double" : "_int",
      );
    }
    case "type_descriptor":
      return typeOf(node.get("type"), x);
    case "dependent_type":
      return typeOf(node.first, x);
    case "decltype":
      return x.visit(node.first);
    case "struct_specifier":
    case "class_specifier":
    case "union_specifier":
    case "enum_specifier":
      return node.get("body") ? defineRecord(node, x) : typeOf(node.get("name"), x);
    default:
      return x.expr.instance(nameOf(node, x, true));
  }
}

/** A name that may be qualified or have template arguments. */
export function nameOf(node: Node, x: Extractor, isType: boolean, qualifier?: Expr): Expr {
  switch (node.type) {
    case "qualified_identifier": {
      const scope = node.get("scope");
      const outer = scope ? nameOf(scope, x, true, qualifier) : x.expr.global();
      return node.get("name") ? nameOf(node.get("name")!, x, isType, outer) : UNKNOWN;
    }
    case "nested_namespace_specifier":
      return node.children.reduce<Expr | undefined>(
        (outer, part) => nameOf(part, x, true, outer),
        qualifier,
      ) ?? UNKNOWN;
    case "template_type":
    case "template_function":
      return x.expr.apply(nameOf(node.first!, x, isType, qualifier), templateArguments(node, x));
    case "dependent_name":
      return node.first ? nameOf(node.first, x, isType, qualifier) : UNKNOWN;
    default:
      if (node.children.length > 0 && node.type !== "destructor_name") {
        return x.visitChildren(node) ?? UNKNOWN;
      }
      if (qualifier !== undefined) return x.path(qualifier, node);
      return isType ? x.typeName(node) : x.identifier(node);
  }
}

export function templateArguments(node: Node, x: Extractor): Expr[] {
  return node.items("arguments").map((arg) =>
    arg.type === "type_descriptor" ? typeOf(arg, x) : x.visit(arg)
  );
}

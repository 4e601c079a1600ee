/** C and C++ names, types and declarators. Pointers, references and arrays are what they hold. */
import { type Expr, NOTHING, UNKNOWN } from "../../extraction/expressions.ts";
import type { Extractor } from "../../extraction/extractor.ts";
import { Op } from "../../extraction/facts.ts";
import type { Node } from "../../extraction/syntax.ts";
import { innermost } from "./placement.ts";
import { defineRecord } from "./records.ts";

export interface Declarator {
  name: Node | undefined;
  /** The `function_declarator` that applies directly to the name. */
  function: Node | undefined;
  /** It is a pointer to a function. */
  isCallback: boolean;
  isIndirect: boolean;
  /** It, or its result, is a pointer or an array. */
  isPointer: boolean;
  isArray: boolean;
  /** The lengths of an array. */
  sizes: Node[];
  initializer: Node | undefined;
}

export function declaratorOf(node: Node | undefined): Declarator {
  const result: Declarator = {
    name: undefined,
    function: undefined,
    isCallback: false,
    isIndirect: false,
    isPointer: false,
    isArray: false,
    sizes: [],
    initializer: node?.get("value"),
  };
  while (node?.type.endsWith("_declarator") && node.type !== "structured_binding_declarator") {
    if (node.get("size")) result.sizes.push(node.get("size")!);
    if (node.type.endsWith("function_declarator")) result.function = node;
    else if (/pointer|reference|array/.test(node.type)) {
      result.isIndirect = true;
      result.isPointer ||= !node.type.includes("reference");
      result.isArray ||= node.type === "array_declarator";
      result.isCallback ||= result.function !== undefined;
      result.function = undefined;
    }
    node = node.get("declarator") ??
      node.children.find(({ type }) => /declarator$|identifier$|_name$/.test(type));
  }
  result.name = node;
  // A conversion operator has its parameters inside its name.
  const cast = node && innermost(node);
  if (cast?.type === "operator_cast") result.function = declaratorOf(cast.last).function;
  return result;
}

/** The type that a declarator makes of `base`. */
export function declaredType(base: Expr, declarator: Declarator, x: Extractor): Expr {
  const type = typeThrough(declarator.isPointer, base, x);
  return declarator.isCallback || declarator.function ? x.expr.function([], type, 0, true) : type;
}

/** A pointer is what it points to, except that overloads must tell text from a character. */
export function typeThrough(isPointer: boolean, base: Expr, x: Extractor): Expr {
  if (!isPointer || x.reader.grammar === "c") return base;
  if (base === x.expr.builtin("_char")) return x.expr.builtin("_text");
  // Only an alias that is named for a character is worth the question.
  const { op, a, b } = x.expr.table;
  const head = x.expr.head(base);
  const name = op[head] === Op.Name ? a[head] : op[head] === Op.Path ? b[head] : 0;
  const mayBeCharacter = /char/i.test(x.strings.all[name]);
  return mayBeCharacter ? x.expr.otherwise(x.expr.member(base, "_pointer"), base) : base;
}

export function typeOf(node: Node | undefined, x: Extractor): Expr {
  if (!node) return UNKNOWN;
  switch (node.type) {
    case "placeholder_type_specifier":
      return UNKNOWN;
    case "primitive_type":
    case "sized_type_specifier":
      return node.text === "void" ? NOTHING : x.expr.builtin(primitiveName(node.text));
    case "type_descriptor":
      return typeThrough(
        declaratorOf(node.get("declarator")).isPointer,
        typeOf(node.get("type"), x),
        x,
      );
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

/** The prelude's name for a built-in type, with the sizes of a 64-bit Linux. */
export function primitiveName(text: string): string {
  if (/^(char|bool|float)$/.test(text)) return `_${text}`;
  if (text.includes("double")) return "_double";
  const sign = /^(u|size_t)|unsigned/.test(text) ? "u" : "";
  return `_${sign}${
    /long|64|size_t|ptr|max/.test(text) ? "long" : /char|short|8|16/.test(text) ? "short" : "int"
  }`;
}

/** The name that a full specialization such as `Codec<int>` is found by. */
export function specializationKey(templateType: Node): string {
  return templateType.text.replace(/\s/g, "");
}

/** What stands before a `::`, inside `outer`. */
export function qualifierOf(scope: Node | undefined, x: Extractor, outer?: Expr): Expr {
  if (!scope) return x.expr.global();
  const general = nameOf(scope, x, true, outer);
  if (scope.type !== "template_type") return general;
  const key = specializationKey(scope);
  return x.expr.otherwise(outer ? x.expr.path(outer, key) : x.expr.name(key), general);
}

/** A name that may be qualified or have template arguments. */
export function nameOf(node: Node, x: Extractor, isType: boolean, qualifier?: Expr): Expr {
  switch (node.type) {
    case "qualified_identifier": {
      const outer = qualifierOf(node.get("scope"), x, qualifier);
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
    case "decltype":
      return x.expr.typeOf(x.visit(node.first));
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

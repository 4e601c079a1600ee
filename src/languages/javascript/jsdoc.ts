/** The types that JavaScript gives in JSDoc comments. */
import { type Expr, NOTHING, UNKNOWN } from "../../extraction/expressions.ts";
import type { Extractor } from "../../extraction/extractor.ts";
import { Role, Visibility } from "../../extraction/facts.ts";
import type { Node } from "../../extraction/syntax.ts";
import { exportNamed, isImportType, specifierOf, wholeExport } from "./imports.ts";
import { PRIMITIVES } from "./types.ts";

const TOKEN = /import\(["'][^"']*["']\)|[\w$]+|\[\]|\.<|\S/g;
const SAYS_NOTHING = /^(Object|object|Function|function|any|unknown|keyof|new)$/;
const TYPEDEF = /@typedef\s*\{([^{}]*)\}\s*([\w$]+)/g;
const IMPORT = /@import\s+([\w$]+)?[\s,]*(?:\{([^}]*)\})?\s*from\s*["']([^"']+)/g;

export function isUntyped(x: Extractor): boolean {
  return x.language.grammar === "javascript";
}

/** Binds the names of `@typedef` and `@import`. */
export function declareDocumentedTypes(source: string, x: Extractor): void {
  for (const [, type, name] of source.matchAll(TYPEDEF)) {
    x.bind(name, x.expr.typeOf(parseType(type, x)), { roles: Role.Type });
  }
  const options = { roles: Role.Type, visibility: Visibility.Scope };
  for (const [, whole, list = "", specifier] of source.matchAll(IMPORT)) {
    const module = x.expr.module(specifier);
    if (whole) x.bind(whole, exportNamed(module, "default", x), options);
    for (const [, name, alias = name] of list.matchAll(/([\w$]+)(?:\s+as\s+([\w$]+))?/g)) {
      x.bind(alias, exportNamed(module, name, x), options);
    }
  }
}

/** The JSDoc comment that ends right before `position`, or nothing. */
export function docBefore(position: number, x: Extractor): string {
  if (!isUntyped(x)) return "";
  const { source } = x.lines;
  let end = position;
  while (source.charCodeAt(end - 1) <= 32) end--;
  if (!source.endsWith("*/", end)) return "";
  const start = source.lastIndexOf("/*", end - 3);
  return source[start + 2] === "*" ? source.slice(start, end) : "";
}

export function documentedType(position: number, x: Extractor): Expr {
  return parseType(/@type\s*\{([^{}]*)\}/.exec(docBefore(position, x))?.[1], x);
}

export function documentedResult(doc: string, x: Extractor): Expr {
  return parseType(/@returns?\s*\{([^{}]*)\}/.exec(doc)?.[1], x);
}

export function documentedParameter(doc: string, pattern: Node, x: Extractor): Expr {
  if (!doc) return UNKNOWN;
  const name = (pattern.type === "assignment_pattern" ? pattern.first! : pattern).text;
  const tags = [...doc.matchAll(/@param\s*\{([^{}]*)\}\s*\[?([\w$.]+)/g)];
  return parseType(tags.find((tag) => tag[2] === name)?.[1], x);
}

/** Reads names, imports, unions, arrays and generics. Any other form is unknown. */
function parseType(text: string | undefined, x: Extractor): Expr {
  if (!text) return UNKNOWN;
  const { expr } = x;
  const tokens = text.match(TOKEN)?.reverse() ?? [];
  const accept = (...options: string[]) => options.includes(tokens.at(-1)!) && tokens.pop();

  function union(): Expr {
    const options = [postfix()];
    while (accept("|", "&")) options.push(postfix());
    return expr.anyOf(options);
  }

  function postfix(): Expr {
    accept("?", "!", "readonly");
    let type = primary();
    while (accept("[]")) type = expr.builtin("Array", type);
    accept("=", "?", "!");
    return type;
  }

  function primary(): Expr {
    if (accept("(")) {
      const inner = union();
      return accept(")") ? inner : UNKNOWN;
    }
    if (accept("null", "undefined", "void")) return NOTHING;
    if (accept("this")) return x.self;
    const isValue = accept("typeof");
    const first = tokens.pop() ?? "";
    if (SAYS_NOTHING.test(first) || !/^[\w$]/.test(first)) return UNKNOWN;
    const primitive = PRIMITIVES.get(first);
    if (primitive) return expr.builtin(primitive);
    let name = isImportType(first) ? wholeExportOrMember(first) : expr.name(first);
    while (accept(".")) name = expr.member(name, tokens.pop() ?? "");
    const args = [];
    if (accept("<", ".<")) {
      do args.push(union()); while (accept(","));
      accept(">");
    }
    // Nothing checks these names, so one that leads nowhere may still mean a class of the repository.
    return expr.otherwise(isValue ? name : expr.instance(expr.apply(name, args)), UNKNOWN);
  }

  function wholeExportOrMember(imported: string): Expr {
    const module = expr.module(specifierOf(imported));
    return tokens.at(-1) === "." ? module : wholeExport(module, x);
  }

  const type = union();
  return tokens.length ? UNKNOWN : type;
}

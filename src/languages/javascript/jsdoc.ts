/** The tags by which JavaScript gives its types in JSDoc comments. */
import { type Expr, UNKNOWN } from "../../extraction/expressions.ts";
import type { Extractor } from "../../extraction/extractor.ts";
import { Role, Visibility } from "../../extraction/facts.ts";
import type { Node } from "../../extraction/syntax.ts";
import { exportNamed } from "./imports.ts";
import { objectType, parseType } from "./jsdoc_types.ts";

const TAG = /@(\w+)\s*/g;
const NAMES = /\s*\[?([\w$.]+(?:, [A-Z]\w*(?=,|\s*$))*)/my;
const DECLARATION = /@(typedef|callback|import)\b/g;
const IMPORT = /@import\s+([\w$]+)?[\s,]*(?:\{([^}]*)\})?\s*from\s*["']([^"']+)/g;

/** `@kind {type} name`, where the type or the name may be empty. */
interface Tag {
  kind: string;
  type: string;
  name: string;
}

export type Doc = readonly Tag[];

const NO_DOC: Doc = [];

export function isUntyped(x: Extractor): boolean {
  return x.reader.grammar === "javascript";
}

/** The JSDoc comment that ends right before `position`. */
export function docBefore(position: number, x: Extractor): Doc {
  if (!isUntyped(x)) return NO_DOC;
  const { source } = x.lines;
  let end = position;
  while (source.charCodeAt(end - 1) <= 32) end--;
  if (!source.endsWith("*/", end)) return NO_DOC;
  const start = source.lastIndexOf("/**", end - 4);
  if (start < 0 || source.indexOf("*/", start) !== end - 2) return NO_DOC;
  const doc = tagsOf(source.slice(start, end));
  return doc.some(({ kind }) => kind === "typedef" || kind === "callback") ? NO_DOC : doc;
}

function tagsOf(comment: string): Doc {
  const text = comment.replace(/^\s*\*/gm, "");
  return [...text.matchAll(TAG)].map(({ 0: head, 1: kind, index }) => {
    const start = index + head.length;
    let end = start;
    for (let depth = 0; end < text.length && (depth > 0 || end === start && text[end] === "{");) {
      const char = text[end++];
      depth += char === "{" ? 1 : char === "}" ? -1 : 0;
    }
    NAMES.lastIndex = end;
    return { kind, type: text.slice(start, end).slice(1, -1), name: NAMES.exec(text)?.[1] ?? "" };
  });
}

/** The type in the first tag of one of the kinds. */
export function taggedType(doc: Doc, kinds: RegExp, x: Extractor): Expr {
  return parseType(doc.find(({ kind }) => kinds.test(kind))?.type, x);
}

export function documentedType(position: number, x: Extractor): Expr {
  return taggedType(docBefore(position, x), /^type$/, x);
}

/** A pattern has no name, so its tag is found by position. */
export function documentedParameter(doc: Doc, pattern: Node, position: number, x: Extractor): Expr {
  if (doc.length === 0) return UNKNOWN;
  const { type, text } = pattern.type === "assignment_pattern" ? pattern.first! : pattern;
  const tags = parameterTags(doc);
  const tag = type === "identifier" ? tags.find(({ name }) => name === text) : tags[position];
  return parseType(tag?.type, x);
}

function parameterTags(doc: Doc): Doc {
  return doc.filter(({ kind, name }) => kind === "param" && !name.includes("."));
}

export function readTemplates(doc: Doc, x: Extractor): void {
  x.typeParameters(
    doc.filter(({ kind }) => kind === "template").flatMap(({ name, type }) =>
      name.split(", ").map((name) => ({ name, bound: () => parseType(type, x) }))
    ),
  );
}

/** Binds the names of `@typedef`, `@callback` and `@import`. */
export function declareDocumentedTypes(source: string, x: Extractor): void {
  let end = 0;
  for (const { index } of source.matchAll(DECLARATION)) {
    if (index < end) continue;
    end = source.indexOf("*/", index);
    if (end < 0) return;
    const comment = source.slice(index, end);
    declareImports(comment, x);
    const doc = tagsOf(comment);
    const starts = doc.flatMap(({ kind }, i) => /^(typedef|callback)$/.test(kind) ? [i] : []);
    starts.forEach((start, i) => {
      const type = declaredBy(doc.slice(start, starts[i + 1]), x);
      if (type) x.bind(doc[start].name, x.expr.typeOf(type), { roles: Role.Type });
    });
  }
}

function declaredBy([head, ...details]: Doc, x: Extractor): Expr {
  if (head.kind === "callback") {
    const parameters = parameterTags(details).map(({ type }) => parseType(type, x));
    return x.expr.function(parameters, taggedType(details, /^returns?$/, x));
  }
  const properties = details.filter(({ kind }) => /^prop(erty)?$/.test(kind));
  if (properties.length === 0) return parseType(head.type, x);
  return objectType(properties.map(({ name, type }) => [name, parseType(type, x)]), x);
}

function declareImports(comment: string, x: Extractor): void {
  const options = { roles: Role.Type, visibility: Visibility.Scope };
  for (const [, whole, list = "", specifier] of comment.replaceAll("*", "").matchAll(IMPORT)) {
    const module = x.expr.module(specifier);
    if (whole) x.bind(whole, exportNamed(module, "default", x), options);
    for (const [, name, alias = name] of list.matchAll(/([\w$]+)(?:\s+as\s+([\w$]+))?/g)) {
      x.bind(alias, exportNamed(module, name, x), options);
    }
  }
}

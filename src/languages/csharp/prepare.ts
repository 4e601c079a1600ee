/** Rewrites what the grammar does not know, or hides, into forms of the same length that it reads. */
import type { Extractor } from "../../extraction/extractor.ts";
import { blank } from "../../extraction/syntax.ts";
import { flattenConditionals } from "../conditionals.ts";

/** Directives other than `#if` may stand in the middle of any construct. */
const DIRECTIVE = /^[ \t]*#(?:[:!]|[ \t]*(?:pragma|region|endregion|nullable)\b).*/gm;

/** A node's text is read from the file, so a keyword that is turned into a name keeps its own. */
const REWRITES: readonly (readonly [RegExp, (found: string) => string])[] = [
  // `this` as a value has no node, and `async` is not accepted as a name.
  [
    /\b(?:this|async)(?=\s*[,;)\]}?:=!&|+\-*/]|\s+(?:is|as|switch|with)\b)/g,
    asName,
  ],
  // Nor are the targets of attributes, at the start of a collection expression.
  [/(?<=\[)(?:method|field|type|param|property|assembly|module)\b(?!\s*:)/g, asName],
  // An extension block has the shape of a class with a primary constructor.
  [/\bextension(?=(?:<[^<>()\n]+>)?[ \t]*\([^;{}]*\)\s*(?:where\b[^;{}]*)?\{)/g, () => "class ___"],
  // `class Name;` needs braces.
  [
    /\b(?:class|struct|interface|enum) +\w+\s*(?:[<(:][^{};/]*)?;(?:\s|$)/g,
    (header) => header.replace(/;\s?$/, "{}"),
  ],
  [/,\s*allows\s+ref\s+struct\b/g, blank],
  // The rest of a list pattern may have a name, and a lambda's untyped parameter a modifier.
  [/\.\. ?var \w+/g, (rest) => `..${blank(rest.slice(2))}`],
  [/\b(?:out|ref|in)(?= \w+(?:,[\w ,]*)?\)\s*=>)/g, blank],
  // A list pattern may start with its rest, and `? []` is no conditional access.
  [/(?<=\[)\.\.(?=,)|(?<=\?\s)\[\]/g, () => "_ "],
  // `a?.b = c`.
  [/\?(?=\.[\w.?]+ (?:[-+*/|&]|\?\?)?= )/g, blank],
  // A collection expression may end in a comma.
  [/,(?<![[,],)(?=(?:\s|\/\/.*\n)*\])/g, blank],
];

function asName(keyword: string): string {
  return `_${keyword.slice(1)}`;
}

export function prepare(text: string, x: Extractor): string {
  return REWRITES.reduce(
    (code, [pattern, rewrite]) => code.replace(pattern, rewrite),
    flattenConditionals(text, x, isDefined).replace(DIRECTIVE, blank),
  );
}

/** The usual build is for a recent .NET. */
function isDefined(name: string): boolean | undefined {
  if (/^(NETFRAMEWORK|NET[2-4]\d+$|NETSTANDARD)/.test(name)) return false;
  return /^NET(COREAPP)?(\d+_\d+_OR_GREATER)?$/.test(name) || undefined;
}

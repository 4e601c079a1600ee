/** The types that the lines above a method give it: YARD tags, or a Sorbet `sig`. */
import { type Expr, NOTHING, UNKNOWN } from "../../extraction/expressions.ts";
import type { Extractor } from "../../extraction/extractor.ts";
import type { Node } from "../../extraction/syntax.ts";

export interface DocumentedTypes {
  parameters: Map<string, Expr>;
  result: Expr;
}

const MAX_SIG_LINES = 30;
const CONSTANT = /^(::)?[A-Z]\w*(::[A-Z]\w*)*$/;
const YARD_PARAMETER = /@param +(?:(\w+):? +\[(.+?)\]|\[(.+?)\] +(\w+))/g;
const YARD_RESULT = /@return +\[(.+?)\]/g;
/** A Sorbet type, with its brackets nested two deep at most. */
const SORBET_TYPE = String.raw`[\w:.]+(?:[[(](?:[^[\]()]|[[(][^[\]()]*[\])])*[\])])?`;
const SORBET_PARAMETER = new RegExp(String.raw`(\w+): +(${SORBET_TYPE})`, "g");
const SORBET_RESULT = new RegExp(String.raw`returns\(\s*(${SORBET_TYPE})`, "g");

export function documentedTypes(definition: Node, x: Extractor): DocumentedTypes {
  const line = x.lines.lineAt(definition.start);
  const sig = sigAbove(line, x);
  const text = sig ?? commentAbove(line, x);
  const parameters = new Map<string, Expr>();
  for (const match of text.matchAll(sig ? SORBET_PARAMETER : YARD_PARAMETER)) {
    parameters.set(match[1] ?? match[4], typeNamed(match[2] ?? match[3], x));
  }
  const results = [...text.matchAll(sig ? SORBET_RESULT : YARD_RESULT)];
  return { parameters, result: x.expr.anyOf(results.map(([, type]) => typeNamed(type, x))) };
}

function commentAbove(line: number, x: Extractor): string {
  let first = line;
  while (first > 1 && /^\s*#/.test(linesBetween(first - 1, first, x))) first--;
  return linesBetween(first, line, x);
}

function sigAbove(line: number, x: Extractor): string | undefined {
  if (line === 1) return undefined;
  const previous = linesBetween(line - 1, line, x);
  if (/^\s*sig\b/.test(previous)) return previous;
  const indent = /^(\s*)(end|\})\s*$/.exec(previous)?.[1];
  if (indent === undefined) return undefined;
  for (let first = line - 2; first > Math.max(0, line - MAX_SIG_LINES); first--) {
    const text = linesBetween(first, first + 1, x);
    if (text.startsWith(`${indent}sig `)) return linesBetween(first, line, x);
    if (!text.startsWith(`${indent} `)) return undefined;
  }
}

function linesBetween(first: number, end: number, { lines }: Extractor): string {
  return lines.source.slice(lines.start(first), lines.start(end));
}

/** A value of a type in either notation. */
export function typeNamed(text: string, x: Extractor): Expr {
  const { expr } = x;
  const type = text.trim();
  if (type === "nil" || type === "NilClass") return NOTHING;
  if (CONSTANT.test(type)) {
    // These say that it may be anything, which no class of that name does.
    return /^(Object|Class|Module)$/.test(type) ? UNKNOWN : expr.instance(constantNamed(type, x));
  }
  const [, generic, inner] = /^(Array|T::Array|T\.nilable|T\.any)[<[(](.*)[>\])]$/s.exec(type) ??
    [];
  if (generic?.endsWith("Array")) return expr.builtin("Array", typeNamed(inner, x));
  if (generic) return typeNamed(inner, x);
  const options = type.split(/,(?![^<[({]*[>\])}])/);
  return options.length > 1 ? expr.anyOf(options.map((one) => typeNamed(one, x))) : UNKNOWN;
}

/** The constant that a text such as `A::B` names. */
export function constantNamed(path: string, { expr }: Extractor): Expr {
  const [first, ...rest] = path.split("::");
  return rest.reduce(
    (owner, name) => expr.member(owner, name),
    first ? expr.name(first) : expr.global(),
  );
}

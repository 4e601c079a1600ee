/** The rows of a file's symbols: their spans, signatures and docs. */
import { append, type Draft } from "../columns.ts";
import { Comments, summarize } from "./documentation.ts";
import { UNKNOWN } from "./expressions.ts";
import { type Definition, Extractor } from "./extractor.ts";
import { FACTS, Flag, KINDS, ScopeKind } from "./facts.ts";
import type { Lines } from "./lines.ts";

const MAX_SIGNATURE_CHARS = 200;

/** Adds the row of a definition, and returns its number. */
export function appendSymbol(x: Extractor, definition: Definition, comments: Comments): number {
  const { lines, strings, facts } = x;
  const { node, name, scope, start = node.start } = definition;
  const startLine = lines.lineAt(start);
  const line = lines.lineAt(name.start);
  const comment = comments.above(startLine);
  const inactive = covers(x.inactive, name.start);
  const signatureStart = Math.max(lines.start(line), name.start - MAX_SIGNATURE_CHARS);
  const signatureEnd = Math.min(lines.start(line + 1), name.start + MAX_SIGNATURE_CHARS);
  const doc = definition.doc ?? comment?.text;
  return append(facts.symbols, {
    name: strings.intern(definition.label ?? name.text),
    qualifier: strings.intern(definition.qualifier ?? ""),
    kind: KINDS.indexOf(definition.kind),
    flags: (definition.flags ?? 0) | x.flags | (inactive ? Flag.Inactive : 0),
    parent: scope === undefined ? x.symbol : facts.scopes.symbol[scope],
    docLine: comment?.line ?? startLine,
    startLine,
    line,
    endLine: Math.max(line, lines.lineAt(node.end - 1)),
    signature: lines.source.slice(signatureStart, signatureEnd).trim()
      .slice(0, MAX_SIGNATURE_CHARS),
    doc: doc ? summarize(doc) : "",
    type: UNKNOWN,
    typeParameters: 0,
    scope: 0,
  });
}

function covers(spans: Extractor["inactive"], offset: number): boolean {
  let [low, high] = [0, spans.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (spans[middle].end <= offset) low = middle + 1;
    else high = middle;
  }
  return low < spans.length && spans[low].start <= offset;
}

/** Starts the symbols of a file with the module that stands for all of it. */
export function appendModule(facts: Draft<typeof FACTS>, lines: Lines): void {
  append(facts.scopes, { parent: 0, kind: ScopeKind.Module, symbol: 0, target: 0 });
  append(facts.symbols, {
    name: 0,
    qualifier: 0,
    kind: KINDS.indexOf("module"),
    flags: 0,
    parent: 0,
    docLine: 1,
    startLine: 1,
    line: 1,
    endLine: lines.count,
    signature: "",
    doc: "",
    type: UNKNOWN,
    typeParameters: 0,
    scope: 0,
  });
}

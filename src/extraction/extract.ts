/** From a file's text to its packed facts. */
import { append, draft, pack } from "../columns.ts";
import type { Reader } from "../languages/language.ts";
import { addChunks } from "./chunks.ts";
import { Extractor } from "./extractor.ts";
import { FACTS, REGION_KINDS } from "./facts.ts";
import { Lines } from "./lines.ts";
import { appendModule } from "./symbols.ts";
import type { Parse } from "./syntax.ts";

/** Broken source gives the facts of what did parse, and says where it is broken. */
export function extractCode(
  text: string,
  reader: Reader,
  parse: Parse,
): Uint8Array<ArrayBuffer> {
  const lines = new Lines(text);
  const x = new Extractor(reader, lines, parse);
  const { root, accept } = x.parse(reader.prepare?.(text, x) ?? text, 0);
  const skippedOnPurpose = x.regions.length;
  accept();
  for (const { kind, start } of x.regions.slice(skippedOnPurpose)) {
    if (kind === "unparsed") x.errors.push(start);
  }
  if (reader.read) reader.read(root, x);
  else x.visitChildren(root);
  x.sites.finish();

  const { facts } = x;
  for (const { kind, start, end } of x.regions) {
    if (end - start > 1) append(facts.regions, { kind: REGION_KINDS.indexOf(kind), start, end });
  }
  const brokenLines = [...new Set(x.errors.map((start) => lines.lineAt(start)))].sort((a, b) =>
    a - b
  );
  facts.file.problem = [describeSyntaxErrors(brokenLines)];
  facts.strings.text = x.strings.all;
  addChunks(facts, lines);
  return pack(FACTS, { ...facts, exprs: x.expr.table });
}

/** The facts of a file that is searched but not parsed. `problem` says why, if it should have been. */
export function extractText(text: string, problem = ""): Uint8Array<ArrayBuffer> {
  const lines = new Lines(text);
  const facts = draft(FACTS);
  appendModule(facts, lines);
  if (problem) {
    append(facts.regions, { kind: REGION_KINDS.indexOf("unparsed"), start: 0, end: text.length });
  }
  facts.file.problem = [problem];
  facts.strings.text = [""];
  addChunks(facts, lines);
  return pack(FACTS, facts);
}

function describeSyntaxErrors(lines: number[]): string {
  if (lines.length === 0) return "";
  const more = lines.length > 3 ? ` and ${lines.length - 3} more` : "";
  return `syntax not understood at line ${lines.slice(0, 3).join(", ")}${more}`;
}

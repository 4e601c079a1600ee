/** From a source file's text to its packed facts, loading what its grammar needs on first use. */
import type { Grammar } from "../../grammars/mod.ts";
import { READERS } from "../languages/readers.ts";
import { extractCode } from "./extract.ts";
import { loadParser } from "./parser.ts";

export type Extract = (text: string) => Uint8Array<ArrayBuffer>;

const extractors = new Map<Grammar, Promise<Extract>>();

export function extractorFor(grammar: Grammar): Promise<Extract> {
  if (!extractors.has(grammar)) extractors.set(grammar, load(grammar));
  return extractors.get(grammar)!;
}

async function load(grammar: Grammar): Promise<Extract> {
  const [reader, parser] = await Promise.all([READERS[grammar](), loadParser(grammar)]);
  return (text) => extractCode(text, reader, (code, offset) => parser.parse(code, offset, text));
}

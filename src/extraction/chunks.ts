/** Cuts a file into function-sized chunks, the unit of search, and counts their terms. */
import { append, type Draft } from "../columns.ts";
import { eachTerm, IN_NAME, MAX_FREQUENCY } from "../retrieval/terms.ts";
import { categoryOf, type FACTS, KINDS } from "./facts.ts";
import type { Lines } from "./lines.ts";

/** A longer run of lines is cut, at a blank line if there is one in its second half. */
const MAX_CHUNK_LINES = 70;

/** A longer line is a chunk of its own, so that it does not price the lines around it out. */
const MAX_LINE_CHARS = 1000;

type Facts = Draft<typeof FACTS>;

export function addChunks(facts: Facts, lines: Lines): void {
  const owners = lineOwners(facts, lines.count);
  const isBlank = (line: number) => !lines.text(line).trim();
  const isData = (line: number) => lines.start(line + 1) - lines.start(line) > MAX_LINE_CHARS;
  const counter = new TermCounter(facts);
  for (let start = 1; start <= lines.count;) {
    if (isBlank(start)) {
      start++;
      continue;
    }
    const symbol = owners[start];
    const limit = start + MAX_CHUNK_LINES - 1;
    let end = start;
    while (
      end < lines.count && end < limit && owners[end + 1] === symbol && !isData(end) &&
      !isData(end + 1)
    ) end++;
    if (end === limit && owners[end + 1] === symbol) {
      let cut = end;
      while (cut > start + MAX_CHUNK_LINES / 2 && !isBlank(cut)) cut--;
      if (isBlank(cut)) end = cut;
    }
    while (isBlank(end)) end--;
    counter.addChunk(lines, symbol, start, end);
    start = end + 1;
  }
}

/** For each line: the outermost function around it, else the innermost type, else the module. */
function lineOwners({ symbols }: Facts, lineCount: number): Uint32Array {
  const owners = new Uint32Array(lineCount + 2);
  const inFunction = new Uint8Array(symbols.kind.length);
  const isFunction = (symbol: number) => categoryOf(KINDS[symbols.kind[symbol]]) === "function";
  for (let symbol = 1; symbol < symbols.kind.length; symbol++) {
    const parent = symbols.parent[symbol];
    inFunction[symbol] = Number(inFunction[parent] || isFunction(parent));
    const isShort = symbols.endLine[symbol] - symbols.startLine[symbol] < 4;
    const isShortValue = isShort && categoryOf(KINDS[symbols.kind[symbol]]) === "value";
    if (inFunction[symbol] || isShortValue) continue;
    owners.fill(symbol, symbols.docLine[symbol], symbols.endLine[symbol] + 1);
  }
  return owners;
}

class TermCounter {
  #facts: Facts;
  /** By hash: the term's row. */
  #terms = new Map<number, number>();
  /** By term: its latest posting. */
  #latest: number[] = [];
  #firstPosting = 0;
  #length = 0;

  constructor(facts: Facts) {
    this.#facts = facts;
  }

  addChunk(lines: Lines, symbol: number, startLine: number, endLine: number): void {
    const { postings, chunks, symbols, strings } = this.#facts;
    this.#firstPosting = postings.term.length;
    this.#length = 0;
    eachTerm(lines.source, this.#count, lines.start(startLine), lines.start(endLine + 1));
    eachTerm(strings.text[symbols.name[symbol]], (hash) => {
      postings.frequency[this.#postingOf(hash)] |= IN_NAME;
    });
    const postingsEnd = postings.term.length;
    append(chunks, { symbol, startLine, endLine, length: this.#length, postingsEnd });
  }

  #count = (hash: number): void => {
    const posting = this.#postingOf(hash);
    const { frequency } = this.#facts.postings;
    if (frequency[posting] < MAX_FREQUENCY) frequency[posting]++;
    this.#length++;
  };

  #postingOf(hash: number): number {
    const { terms, postings } = this.#facts;
    let term = this.#terms.get(hash);
    if (term === undefined) {
      this.#terms.set(hash, term = terms.hash.push(hash) - 1);
      this.#latest.push(-1);
    }
    if (this.#latest[term] < this.#firstPosting) {
      this.#latest[term] = postings.term.push(term) - 1;
      postings.frequency.push(0);
    }
    return this.#latest[term];
  }
}

/** Inverted indexes: for each term, the documents that hold it. */
import { type Ints, lastAtMost } from "../columns.ts";
import type { Facts } from "../extraction/facts.ts";
import { eachTerm } from "./terms.ts";

export interface InvertedIndex {
  /** Sorted by hash. A term's postings end at `end`, and start where the previous term's end. */
  terms: { hash: Ints; end: Ints };
  postings: { document: Ints; frequency: Ints };
}

/** Larger than any term or document. */
const NO_TERM = 2 ** 30;

/** Calls `add` for each posting. It is run twice: once to count, and once to fill. */
type Postings = (add: (term: number, document: number, frequency: number) => void) => void;

/** The documents are the chunks of all files, numbered in order. */
export function indexChunks(files: readonly Facts[]): InvertedIndex {
  const numbering = new Numbering();
  const numbers = files.map(({ terms }) => Uint32Array.from(terms.hash, numbering.numberOf));
  return invert(numbering.hashes, (add) => {
    let document = 0;
    files.forEach(({ chunks, postings: { term, frequency } }, file) => {
      let row = 0;
      for (const end of chunks.postingsEnd) {
        for (; row < end; row++) add(numbers[file][term[row]], document, frequency[row]);
        document++;
      }
    });
  });
}

/** The documents are the files. */
export function indexPaths(paths: readonly string[]): InvertedIndex {
  const numbering = new Numbering();
  const terms = paths.map((path) => {
    const own = new Set<number>();
    eachTerm(path.replace(/\.\w+$/, ""), (hash) => own.add(numbering.numberOf(hash)));
    return own;
  });
  return invert(numbering.hashes, (add) => {
    terms.forEach((own, file) => own.forEach((term) => add(term, file, 1)));
  });
}

/** The postings of a term; empty if no document holds it. */
export function postingsOf(
  { terms, postings }: InvertedIndex,
  hash: number,
): InvertedIndex["postings"] {
  const at = lastAtMost(terms.hash, hash);
  const [start, end] = terms.hash[at] === hash ? [terms.end[at - 1] ?? 0, terms.end[at]] : [0, 0];
  return {
    document: postings.document.subarray(start, end),
    frequency: postings.frequency.subarray(start, end),
  };
}

/**
 * One index of the documents of two. Each comes with its documents' new numbers, which keep their
 * order, or -1 for those that are dropped.
 */
export function mergeIndexes(
  first: InvertedIndex,
  firstNumbers: Int32Array,
  second: InvertedIndex,
  secondNumbers: Int32Array,
): InvertedIndex {
  const [ours, theirs] = [first.postings, second.postings];
  const hash = new Uint32Array(first.terms.hash.length + second.terms.hash.length);
  const end = new Uint32Array(hash.length);
  const document = new Uint32Array(ours.document.length + theirs.document.length);
  const frequency = new Uint8Array(document.length);
  let [terms, filled, i, j, row, otherRow] = [0, 0, 0, 0, 0, 0];
  while (i < first.terms.hash.length || j < second.terms.hash.length) {
    const ourTerm = i < first.terms.hash.length ? first.terms.hash[i] : NO_TERM;
    const theirTerm = j < second.terms.hash.length ? second.terms.hash[j] : NO_TERM;
    const ourEnd = ourTerm <= theirTerm ? first.terms.end[i++] : row;
    const theirEnd = theirTerm <= ourTerm ? second.terms.end[j++] : otherRow;
    const start = filled;
    for (;; otherRow++) {
      const next = otherRow < theirEnd ? secondNumbers[theirs.document[otherRow]] : NO_TERM;
      if (next < 0) continue;
      for (; row < ourEnd; row++) {
        const number = firstNumbers[ours.document[row]];
        if (number > next) break;
        if (number < 0) continue;
        document[filled] = number;
        frequency[filled++] = ours.frequency[row];
      }
      if (next === NO_TERM) break;
      document[filled] = next;
      frequency[filled++] = theirs.frequency[otherRow];
    }
    if (filled === start) continue;
    hash[terms] = Math.min(ourTerm, theirTerm);
    end[terms++] = filled;
  }
  return {
    terms: { hash: hash.subarray(0, terms), end: end.subarray(0, terms) },
    postings: { document: document.subarray(0, filled), frequency: frequency.subarray(0, filled) },
  };
}

class Numbering {
  readonly hashes: number[] = [];
  #numbers = new Map<number, number>();

  numberOf = (hash: number): number => {
    let number = this.#numbers.get(hash);
    if (number === undefined) this.#numbers.set(hash, number = this.hashes.push(hash) - 1);
    return number;
  };
}

function invert(hashes: readonly number[], each: Postings): InvertedIndex {
  const next = new Uint32Array(hashes.length);
  each((term) => next[term]++);
  const order = Uint32Array.from(hashes.keys()).sort((a, b) => hashes[a] - hashes[b]);
  let total = 0;
  const end = order.map((term) => {
    const count = next[term];
    next[term] = total;
    return total += count;
  });
  const postings = { document: new Uint32Array(total), frequency: new Uint8Array(total) };
  each((term, document, frequency) => {
    postings.document[next[term]] = document;
    postings.frequency[next[term]++] = frequency;
  });
  return { terms: { hash: order.map((term) => hashes[term]), end }, postings };
}

/**
 * Search terms. `parseHTTPHeaders` gives the stems `pars`, `http` and `header`, and the identifier
 * as a whole. A term is known by its hash alone, so indexes hold no dictionary.
 */
import { stemmer } from "stemmer";

/** A posting's `frequency` holds a count, and this bit if the term is in the symbol's name. */
export const IN_NAME = 128;
export const MAX_FREQUENCY = IN_NAME - 1;

/** Longer words are data, such as base64, and only their start is indexed. */
const MAX_WORD_CHARS = 80;
const MAX_REMEMBERED_WORDS = 200_000;
const WORD = /[\p{L}_][\p{L}\p{N}\p{M}_]*/gu;
const PART =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|\p{Lu}+(?!\p{Ll})\d*|\p{Lu}?\p{Ll}+\d*|[\p{Lo}\p{M}]+/gu;

const remembered = new Map<string, number[]>();

/** Calls `visit` with each term of the words that start between two offsets. */
export function eachTerm(
  text: string,
  visit: (term: number) => void,
  start = 0,
  end: number = text.length,
): void {
  for (const word of text.slice(start, end).match(WORD) ?? []) {
    let terms = remembered.get(word);
    if (!terms) {
      if (remembered.size >= MAX_REMEMBERED_WORDS) remembered.clear();
      // A copy, because a slice would keep the whole file in memory.
      remembered.set(structuredClone(word), terms = termsOf(word));
    }
    for (const term of terms) visit(term);
  }
}

export function wordsOf(text: string): string[] {
  return text.match(WORD) ?? [];
}

/** The terms of one word. The first is in every text that holds the word. */
export function termsOf(word: string): number[] {
  const head = word.slice(0, MAX_WORD_CHARS).normalize();
  const parts = (head.match(PART) ?? []).map((part) => part.toLowerCase());
  if (parts.length === 1) return [hash(stemmer(parts[0]))];
  const meaningful = parts.filter((part) => part.length > 1 || part > "\x7f");
  return [parts.join(""), ...meaningful].map((part) => hash(stemmer(part)));
}

/** FNV-1a, cut to 30 bits so that V8 keeps it as a small integer. */
function hash(term: string): number {
  let value = 0x811c9dc5;
  for (let i = 0; i < term.length; i++) value = Math.imul(value ^ term.charCodeAt(i), 0x01000193);
  return (value ^ value >>> 30) & 0x3fffffff;
}

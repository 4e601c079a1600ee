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
const RECENT_WORD_BITS = 16;
const MAX_REMEMBERED_STEMS = 100_000;
const WORD = /[\p{L}_][\p{L}\p{N}\p{M}_]*/gu;
const PART =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|\p{Lu}+(?!\p{Ll})\d*|\p{Lu}?\p{Ll}+\d*|[\p{Lo}\p{M}]+/gu;

const WORD_HERE = new RegExp(WORD, "uy");
const LETTER = 2;
const DIGIT = 1;
/** By ASCII code: whether it can start a word, or only continue one. */
const ASCII = Uint8Array.from({ length: 128 }, (_, code) => {
  const character = String.fromCharCode(code);
  return /\d/.test(character) ? DIGIT : /\w/.test(character) ? LETTER : 0;
});

/** The latest word for each hash of its characters, and its terms. */
const recentWords: string[] = new Array(2 ** RECENT_WORD_BITS).fill("");
const recentTerms: number[][] = new Array(2 ** RECENT_WORD_BITS).fill([]);
const stemHashes = new Map<string, number>();

/**
 * Calls `visit` with each term of the words between two offsets. Every byte of a repository passes
 * through here, so a known ASCII word is recognized in place, without making a string of it.
 */
export function eachTerm(
  text: string,
  visit: (term: number) => void,
  start = 0,
  end: number = text.length,
): void {
  for (let at = start; at < end;) {
    let code = text.charCodeAt(at);
    if (code < 128 && ASCII[code] !== LETTER) {
      at++;
      continue;
    }
    const first = at;
    let mixed = 0;
    while (code < 128 && ASCII[code] !== 0) {
      mixed = Math.imul(mixed ^ code, 0x9e3779b1);
      code = ++at < end ? text.charCodeAt(at) : 0;
    }
    if (code >= 128) {
      WORD_HERE.lastIndex = first;
      if (!WORD_HERE.test(text)) {
        at += text.codePointAt(at)! > 0xffff ? 2 : 1;
        continue;
      }
      const last = Math.min(WORD_HERE.lastIndex, end);
      while (at < last) mixed = Math.imul(mixed ^ text.charCodeAt(at++), 0x9e3779b1);
    }
    const terms = termsAt(text, first, Math.min(at - first, MAX_WORD_CHARS), mixed);
    for (let i = 0; i < terms.length; i++) visit(terms[i]);
  }
}

function termsAt(text: string, start: number, length: number, mixed: number): number[] {
  const slot = mixed >>> 32 - RECENT_WORD_BITS;
  const recent = recentWords[slot];
  let same = 0;
  if (recent.length === length) {
    while (same < length && recent.charCodeAt(same) === text.charCodeAt(start + same)) same++;
  }
  if (same === length) return recentTerms[slot];
  // Joining makes a copy. A slice would keep the whole file in memory.
  const word = recentWords[slot] = [text[start], text.slice(start + 1, start + length)].join("");
  return recentTerms[slot] = termsOf(word);
}

export function wordsOf(text: string): string[] {
  return text.match(WORD) ?? [];
}

/** The terms of one word. The first is in every text that holds the word. */
export function termsOf(word: string): number[] {
  const head = word.slice(0, MAX_WORD_CHARS).normalize();
  const parts = (head.match(PART) ?? []).map((part) => part.toLowerCase());
  if (parts.length === 1) return [stemHash(parts[0])];
  const meaningful = parts.filter((part) => part.length > 1 || part > "\x7f");
  return [parts.join(""), ...meaningful].map(stemHash);
}

function stemHash(part: string): number {
  // No suffix ends in a digit, and the checksums in lock files make endless parts that do.
  if (part.length < 3 || ASCII[part.charCodeAt(part.length - 1)] === DIGIT) return hash(part);
  let value = stemHashes.get(part);
  if (value === undefined) {
    if (stemHashes.size >= MAX_REMEMBERED_STEMS) stemHashes.clear();
    stemHashes.set(part, value = hash(stemmer(part)));
  }
  return value;
}

/** FNV-1a, cut to 30 bits so that V8 keeps it as a small integer. */
function hash(term: string): number {
  let value = 0x811c9dc5;
  for (let i = 0; i < term.length; i++) value = Math.imul(value ^ term.charCodeAt(i), 0x01000193);
  return (value ^ value >>> 30) & 0x3fffffff;
}

/** Reads a query into weighted terms and the names that it spells out. */
import { termsOf, wordsOf } from "./terms.ts";

const STOP_WORDS = new Set(
  `a about after all also an and any are as at be been being but by can could did do does doing for
   from had has have how i if in into is it its me my no not of on or our should so some such than
   that the their them then there these they this those to us was we were what when where which
   while who why will with work works would you your`.split(/\s+/),
);

/** A report's first line is its title, which says the most. */
const TITLE_WEIGHT = 3;

export interface Query {
  /** By term: its weight. */
  terms: Map<number, number>;
  /** The words that look like code: `snake_case`, `camelCase`, called or quoted, or standing alone. */
  names: Set<string>;
  isAboutTests: boolean;
}

export function hasContentWords(text: string): boolean {
  return wordsOf(text).some((word) => !STOP_WORDS.has(word.toLowerCase()));
}

export function readQuery(text: string): Query {
  const [title, ...rest] = text.trim().split("\n");
  const counts = new Map<number, number>();
  const all = wordsOf(text);
  const onlyStopWords = all.every((word) => STOP_WORDS.has(word.toLowerCase()));
  const add = (part: string, weight: number) => {
    for (const word of wordsOf(part)) {
      if (!onlyStopWords && STOP_WORDS.has(word.toLowerCase())) continue;
      for (const term of termsOf(word)) counts.set(term, (counts.get(term) ?? 0) + weight);
    }
  };
  add(title, rest.length ? TITLE_WEIGHT : 1);
  add(rest.join("\n"), 1);
  const marked = text.match(
    /(?<=[`.:])[\p{L}_][\p{L}\p{N}_]*|(?<![\p{L}\p{N}_])[\p{L}_][\p{L}\p{N}_]*(?=[`(]|\.\p{L}|::)/gu,
  );
  return {
    // Repeats count for less and less, so that a pasted log does not drown the question.
    terms: new Map([...counts].map(([term, count]) => [term, Math.sqrt(count)])),
    names: new Set([
      ...all.filter((word) => all.length === 1 || /_|\p{Ll}\p{Lu}/u.test(word)),
      ...marked ?? [],
    ]),
    isAboutTests: /\b(tests?|specs?|testing)\b/i.test(title),
  };
}

/** What a text search looks for. Every kind takes time in proportion to the text. */
import { messageOf, ServiceError } from "../errors.ts";
import { wordsOf } from "../retrieval/terms.ts";

/** The time that a regular expression takes also grows with its compiled size. */
const MAX_INSTRUCTIONS = 2000;
/** Instructions times characters: about a second for one line, at worst. */
const MAX_STEPS = 5e7;
const WORD_PART = /[\p{L}\p{N}\p{M}_]+/gu;
const WORD_CHARACTER = "[\\p{L}\\p{N}\\p{M}_]";

export interface Pattern {
  /** Words that stand whole in every match. */
  words: string[];
  /** False only if no line of the text matches. */
  mayBeIn(text: string): boolean;
  /** The offset of the first match in a line, or -1. */
  indexIn(line: string): number;
  /** A longer line would take too long. */
  maxLineChars: number;
}

/** The text as it is typed, then with its accents composed and decomposed, as files may hold it. */
export function spellingsOf(text: string): string[] {
  return [...new Set([text, text.normalize("NFC"), text.normalize("NFD")])];
}

function anySpellingOf(text: string): string {
  return `(?:${spellingsOf(text).map(RegExp.escape).join("|")})`;
}

export function literalPattern(text: string, ignoreCase: boolean): Pattern {
  // The first and the last word may be the end and the start of longer ones.
  const inner = [...text.matchAll(WORD_PART)]
    .filter(({ index, 0: run }) => index > 0 && index + run.length < text.length);
  const words = ignoreCase ? [] : inner.flatMap(([run]) => wordsOf(run));
  return plainPattern(new RegExp(anySpellingOf(text), ignoreCase ? "iu" : ""), words);
}

/** The text, but not as a part of longer words. */
export function phrasePattern(text: string): Pattern {
  const [before, after] = [`^${WORD_CHARACTER}`, `${WORD_CHARACTER}$`].map((edge) =>
    new RegExp(edge, "u").test(text)
  );
  const source = `${before ? `(?<!${WORD_CHARACTER})` : ""}${anySpellingOf(text)}${
    after ? `(?!${WORD_CHARACTER})` : ""
  }`;
  const spellings = spellingsOf(text);
  return {
    ...plainPattern(new RegExp(source, "u"), wordsOf(text)),
    mayBeIn: (all) => spellings.some((one) => all.includes(one)),
  };
}

function plainPattern(expression: RegExp, words: string[]): Pattern {
  return {
    words,
    mayBeIn: (text) => expression.test(text),
    indexIn: (line) => line.search(expression),
    maxLineChars: Infinity,
  };
}

/** RE2's syntax, which has no backtracking. */
export async function regexPattern(source: string, ignoreCase: boolean): Promise<Pattern> {
  const { RE2JS } = await import("re2js");
  let expression;
  try {
    expression = RE2JS.compile(source, ignoreCase ? RE2JS.CASE_INSENSITIVE : 0);
  } catch (cause) {
    throw new ServiceError(
      "invalid_input",
      `${messageOf(cause)}. The syntax is RE2's, without look-around or back-references`,
      { cause, data: { field: "pattern" } },
    );
  }
  const size = expression.programSize();
  if (size > MAX_INSTRUCTIONS) {
    throw new ServiceError(
      "invalid_input",
      `The pattern compiles to ${size} instructions, and the most is ${MAX_INSTRUCTIONS}. Use smaller repeat counts`,
      { data: { field: "pattern" } },
    );
  }
  return {
    words: [],
    mayBeIn: () => true,
    indexIn(line) {
      const matcher = expression.test(line) && expression.matcher(line);
      return matcher && matcher.find() ? matcher.start() : -1;
    },
    maxLineChars: MAX_STEPS / size,
  };
}

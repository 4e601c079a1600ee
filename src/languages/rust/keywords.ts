/** Ordinary names that the grammar takes for keywords: `&raw` without `const`, `str!` and `try!`. */
const MISTAKEN = /(?<=&)raw\b(?!\s+(const|mut)\b)|\b(str|try)(?=![([{])/g;

/** Hides them from the parser. Names are read from the original text, so any letters will do. */
export function disguiseKeywords(text: string): string {
  return text.replace(MISTAKEN, (word) => word.toUpperCase());
}

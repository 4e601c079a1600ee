/** The languages that are parsed. Any other text file is only searched. */
import { nameOf } from "../paths.ts";
import { c, cpp } from "./c/mod.ts";
import { csharp } from "./csharp/mod.ts";
import { go } from "./go/mod.ts";
import { java } from "./java/mod.ts";
import { javascript, tsx, typescript } from "./javascript/mod.ts";
import type { Language } from "./language.ts";
import { python } from "./python/mod.ts";
import { ruby } from "./ruby/mod.ts";
import { rust } from "./rust/mod.ts";

/** Where two share an ending, the first that claims the text gets the file. */
export const LANGUAGES = [
  python,
  typescript,
  tsx,
  javascript,
  go,
  rust,
  java,
  c,
  cpp,
  csharp,
  ruby,
];

export function languageOf(path: string, text: string): Language | undefined {
  const name = nameOf(path);
  const ending = name.includes(".") ? name.slice(name.lastIndexOf(".")).toLowerCase() : name;
  const candidates = LANGUAGES.filter(({ endings }) => endings.includes(ending));
  return candidates.length > 1
    ? candidates.find(({ claims }) => claims?.(text) ?? true)
    : candidates[0];
}

export function languageWith(grammar: string): Language | undefined {
  return LANGUAGES.find((language) => language.grammar === grammar);
}

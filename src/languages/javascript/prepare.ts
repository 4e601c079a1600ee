/** Rewrites what the grammars misread. Names are sliced from the real text, so they stay intact. */
import { blank } from "../../extraction/syntax.ts";

const USING = /\b(await )?using(?= [\w$]+(:| =| of\b))/g;
/** Modifiers that are newer than the grammar, and say nothing about calls. */
const MODIFIER =
  /\b(?:(?<=\bexport )type(?= \*)|(?<=\bimport )defer(?= \*)|(?<=[<,]\s?)(in out|in|out)(?= [A-Z]\w*( extends\b| ?[,>=])))/g;
/** The grammar knows `import("m").T` in few places, and a plain name in all. */
const IMPORT_TYPE =
  /import(?:(?<=typeof import)\(["'][^"'\n]*["']\)|\(["'][^"'\n]*["']\)(?=\.(?!then\b|catch\b|finally\b)|>))/g;
/** After a line without a semicolon, a property named `in` is taken for the operator. */
const IN_PROPERTY = /\bin(?=\d*\??:)/g;

export function prepareJavaScript(text: string): string {
  return text.replace(USING, (keyword) => "const".padEnd(keyword.length));
}

export function prepareTypeScript(text: string): string {
  const asName = (match: string) => "_".repeat(match.length);
  return prepareJavaScript(text).replace(MODIFIER, blank).replace(IMPORT_TYPE, asName)
    .replace(IN_PROPERTY, asName);
}

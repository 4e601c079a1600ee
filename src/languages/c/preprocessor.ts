/** The preprocessor: includes, macro definitions, and the macros that get in the parser's way. */
import { type Expr, UNKNOWN } from "../../extraction/expressions.ts";
import type { Extractor } from "../../extraction/extractor.ts";
import { SiteKind, Visibility } from "../../extraction/facts.ts";
import { blank, Node } from "../../extraction/syntax.ts";
import { ignore } from "../common.ts";
import { flattenConditionals } from "../conditionals.ts";
import type { Rules } from "../language.ts";

const OTHER_PLATFORM =
  /^_*(WIN(32|64|DOWS)|MSC_VER|APPLE|MACH|\w*BSD|DragonFly|sun|AIX|HAIKU|CYGWIN|MINGW\d*|ANDROID|EMSCRIPTEN|arm|aarch64|i386|DOXYGEN)_*$/;

const MACRO = String.raw`(?:_*[A-Z][A-Z\d]*_[A-Z\d_]*|[A-Z]{3}[A-Z\d]*|__[a-z]+)`;
const ARGUMENTS = String.raw`\((?:[^()\n]|\([^()\n]*\))*\)`;
const WORD = String.raw`(?!(?:const|final|override|noexcept|operator)\b)[A-Za-z_][\w:]*`;
const SPECIFIERS = String.raw`(?:(?:static|extern|inline|virtual|friend)\s+)*`;

/** Macros that stand for attributes, by where they stand. Group 1 is kept and group 2 blanked. */
const ATTRIBUTE_MACROS = [
  // `class EXPORT Name`
  String
    .raw`(\b(?:class|struct)[ \t]+)(${MACRO}(?:${ARGUMENTS})?)(?=\s+${WORD}\s*(?:final\b|[{:]))`,
  // `EXPORT int name(`
  String
    .raw`(^[ \t]*${SPECIFIERS})((?:${MACRO}\s+){1,3})(?=(?:const\s+)?${WORD}(?:<[^;(){}]*>)?[\s*&]+(?:[\w:~*]|\(\w+\) ?\())`,
  // `int CALLCONV name(`
  String
    .raw`(^[ \t]*${SPECIFIERS}(?:const\s+)?(?!return\b|else\b|const\b|struct\b|new\b|case\b|static\b|extern\b|inline\b|virtual\b|friend\b|explicit\b|constexpr\b)[a-z]\w*[ \t*]+)(${MACRO})(?=\s+${WORD}\()`,
  // `void name() LOCKS_EXCLUDED(mutex);` and `int name GUARDED_BY(mutex);`
  String
    .raw`((?:\)(?: const)?|[\w>*&] [a-z]\w*)\s+)([A-Z]+(?:_[A-Z]+)*_(?:BY|REQUIRED|EXCLUDED|FUNCTION|LOCK|ANALYSIS|NOEXCEPT|OVERRIDE|NOTHROW)(?:${ARGUMENTS})?)(?=\s*[;{=:])`,
  // `BEGIN_NAMESPACE` or `Q_OBJECT` on a line of its own
  String
    .raw`(^[ \t]*)(Q_OBJECT|\w*(?:BEGIN|END)_(?:\w*_)?(?:NAMESPACE|DECLS|EXTERN_C|EXPORT)\w*|\w*_NAMESPACE_(?:BEGIN|END))(?=[ \t]*$)`,
].map((pattern) => new RegExp(pattern, "gm"));

/** `PUBLIC(type) name(`, where the macro decorates the result type. */
const WRAPPED_TYPE = new RegExp(String.raw`^(${MACRO}\()([\w \t*]+)\)(?=[ \t]+\*?\w+\()`, "gm");

const LITERAL = String.raw`"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\/\/.*|\/\*[^]*?\*\/`;

/**
 * A `#define` with its name, parameters and body; or a literal or comment, which cannot hold one.
 * A body need not be an expression, so definitions are kept from the parser.
 */
const DEFINITION = new RegExp(
  String.raw`^[ \t]*#[ \t]*define[ \t]+(\w+)(\([^)]*\))?((?:\\\n|${LITERAL}|.)*)|${LITERAL}`,
  "gm",
);

export function preprocess(text: string, x: Extractor): string {
  const isDefined = (name: string) =>
    name === "__cplusplus"
      ? x.language.name === "cpp"
      : OTHER_PLATFORM.test(name)
      ? false
      : /^__linux/.test(name) || undefined;
  return ATTRIBUTE_MACROS
    .reduce(
      (code, pattern) => code.replace(pattern, (_, kept, macro) => kept + blank(macro)),
      flattenConditionals(text, x, isDefined).replace(
        DEFINITION,
        (whole, name) => name ? blank(whole) : whole,
      ),
    )
    .replace(/(?<=\bva_arg\([\w>.*-]+)(,[\w *]+)(?=\))/g, blank)
    .replace(WRAPPED_TYPE, (_, macro, type) => `${blank(macro)}${type} `);
}

const KEYWORD =
  /^(if|while|for|switch|return|sizeof|defined|typeof|void|int|char|do|else|__\w+__)$/;

export const preprocessorRules: Rules = {
  preproc_include: (node, x) => {
    const path = node.get("path");
    if (path?.type === "string_literal") {
      x.import(undefined, x.expr.module(path.text.slice(1, -1)), path);
    } else if (path?.type === "system_lib_string") {
      x.import(undefined, x.expr.module(path.text), path);
    }
  },
  preproc_call: ignore,
};

export function defineMacros({ source }: Node, x: Extractor): void {
  const span = (start: number, length: number) =>
    new Node("", null, start, start + length, [], source);
  for (const { 0: whole, 1: label, 2: parameters, 3: text, index } of source.matchAll(DEFINITION)) {
    if (!label || !parameters && !text.trim()) continue;
    const bodyStart = index + whole.length - text.length;
    const name = span(bodyStart - (parameters?.length ?? 0) - label.length, label.length);
    const own = [label, ...parameters?.match(/\w+/g) ?? []];
    const kind = parameters ? "macro" : "constant";
    x.define(
      { node: span(index, whole.length), name, kind, visibility: Visibility.Included },
      () => readMacroBody(span(bodyStart, text.length), own, x),
    );
  }
}

/** Finds the names in a body by their shape alone. `own` are the macro's name and parameters. */
function readMacroBody(body: Node, own: readonly string[], x: Extractor): Expr {
  x.regions.push({ kind: "unparsed", start: body.start, end: body.end });
  const code = body.text.replace(new RegExp(LITERAL, "g"), blank);
  for (const { 0: text, index } of code.matchAll(/(?<![\w.#]|->|::|## )[A-Za-z_]\w*(?=\s*\()/g)) {
    if (KEYWORD.test(text) || own.includes(text)) continue;
    x.sites.add(SiteKind.Call, x.expr.call(x.expr.name(text)), { start: body.start + index, text });
  }
  const alias = code.trim();
  return /^[A-Za-z_]\w*$/.test(alias) && !own.includes(alias)
    ? x.sites.refer(x.expr.name(alias), body, alias)
    : UNKNOWN;
}

/** The preprocessor: includes, macro definitions, and the macros that get in the parser's way. */
import { type Expr, UNKNOWN } from "../../extraction/expressions.ts";
import type { Extractor } from "../../extraction/extractor.ts";
import { Role, SiteKind, Visibility } from "../../extraction/facts.ts";
import { blank, Node } from "../../extraction/syntax.ts";
import { ignore } from "../common.ts";
import { flattenConditionals } from "../conditionals.ts";
import type { Rules } from "../language.ts";
import { repair } from "./repairs.ts";
import { LITERAL } from "./tokens.ts";

const OTHER_PLATFORM =
  /^_*(WIN(32|64|DOWS)\w*|MSC_VER|MSDOS|APPLE|MACH|[A-Za-z]*BSD|DragonFly|sun|hpux|AIX|MVS|PASE|QNX|VMS|OS2|HAIKU|CYGWIN|MINGW\d*|ANDROID|Fuchsia|EMSCRIPTEN|wasi|BORLANDC|arm|aarch64|i386|DOXYGEN)_*$|^[A-Z\d]+_(OS_(?!LINUX|UNIX|POSIX)[A-Z]{3}|PLATFORM_(WIN|MAC))/;
const USUAL_PLATFORM =
  /^__(linux|unix|x86_64|GNUC|GLIBC|STDC|STDC_VERSION)(__)?$|_OS_(LINUX|UNIX)$/;

/**
 * A `#define` with its name, parameters and body; or a literal or comment, which cannot hold one.
 * A body need not be an expression, so definitions are kept from the parser.
 */
const DEFINITION = new RegExp(
  String
    .raw`^[ \t]*#[ \t]*define[ \t]+(\w+)(\([^()]*\))?((?:[^\n"'/\\]+|\\\n|\/\*[^]*?(?:\*\/|$(?![^]))|\/\/.*|"(?:\\[^]|[^"\\\n])*"?|'\\?.'|.)*)|${LITERAL}`,
  "gm",
);

export function preprocess(text: string, x: Extractor): string {
  const isDefined = (name: string) =>
    name === "__cplusplus"
      ? x.reader.grammar === "cpp"
      : !OTHER_PLATFORM.test(name) && (USUAL_PLATFORM.test(name) || undefined);
  const flat = flattenConditionals(text, x, isDefined).replace(
    /^[ \t]*#[ \t]*undef[ \t]+\w+/gm,
    blank,
  );
  return repair(flat.replace(DEFINITION, (whole, name) => name ? blank(whole) : whole));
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
    const own = new Set([label, ...parameters?.match(/\w+/g) ?? []]);
    const kind = parameters ? "macro" : "constant";
    x.define(
      { node: span(index, whole.length), name, kind, visibility: Visibility.Included },
      () => readMacroBody(span(bodyStart, text.length), own, x),
    );
    if (!parameters && text.trim() === "char") {
      x.bind(label, x.expr.typeOf(x.expr.builtin("_char")), {
        roles: Role.Type,
        visibility: Visibility.Included,
      });
    }
    if (!parameters && label.includes("BEGIN")) bindOpenedNamespace(label, text, x);
  }
}

/** Lets a macro such as `#define X_BEGIN_NAMESPACE namespace x {` name the namespace that it opens. */
function bindOpenedNamespace(label: string, body: string, x: Extractor): void {
  const names = [...body.matchAll(/(?<!inline )\bnamespace +([\w:]+)/g)].map(([, name]) => name);
  if (names.length === 0) return;
  const namespace = x.within(x.scope, () => {
    x.enterNamespace(names.join(".").replaceAll("::", "."));
    return x.expr.owner(x.scope);
  });
  x.bind(label, namespace, { roles: Role.Type });
}

/** Finds the names in a body by their shape alone. `own` are the macro's name and parameters. */
function readMacroBody(body: Node, own: ReadonlySet<string>, x: Extractor): Expr {
  x.regions.push({ kind: "unparsed", start: body.start, end: body.end });
  const code = body.text.replace(new RegExp(LITERAL, "g"), blank);
  for (const { 0: text, index } of code.matchAll(/(?<![\w.#]|->|::|## )[A-Za-z_]\w*(?=\s*\()/g)) {
    if (KEYWORD.test(text) || own.has(text)) continue;
    x.sites.add(SiteKind.Call, x.expr.call(x.expr.name(text)), { start: body.start + index, text });
  }
  const alias = code.trim();
  return /^[A-Za-z_]\w*$/.test(alias) && !own.has(alias)
    ? x.sites.refer(x.expr.name(alias), body, alias)
    : UNKNOWN;
}

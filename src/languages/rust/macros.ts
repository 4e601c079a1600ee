/** Macro invocations. Tree-sitter leaves their arguments as tokens, so they are parsed again. */
import { type Expr, NOTHING, UNKNOWN } from "../../extraction/expressions.ts";
import type { Extractor } from "../../extraction/extractor.ts";
import { Flag, SiteKind } from "../../extraction/facts.ts";
import { blank, type Node } from "../../extraction/syntax.ts";
import { flagsOfMacro, holds } from "./configuration.ts";
import { readItems } from "./items.ts";
import { disguiseKeywords } from "./keywords.ts";

/** Each level parses the text of all those inside it again. */
const MAX_NESTING = 8;
/** Their arguments become text or tokens, and do not run here. */
const QUOTING = /^(stringify|(parse_)?quote(_spanned)?)$/;
/** The names of the macros whose arguments are being read, outermost first. */
const enclosing: string[] = [];

/** `thread_local!` and its like declare a key to a value, under the value's type. */
export function typeInMacro(type: Expr, x: Extractor): Expr {
  const macro = enclosing.at(-1) ?? "";
  if (macro.endsWith("thread_local")) return x.expr.builtin("LocalKey", type);
  return macro.endsWith("_local") ? UNKNOWN : type;
}

export function readMacro(node: Node, x: Extractor): Expr {
  const path = node.get("macro");
  const tokens = node.find("token_tree");
  if (!path || !tokens) return UNKNOWN;
  const nameNode = path.get("name") ?? path;
  const name = nameNode.text;
  const isStandard = /^(::)?(std|core|alloc)::/.test(path.text);
  const macro = x.expr.name(`${isStandard ? path.text : name}!`);
  x.sites.add(SiteKind.Call, x.expr.call(macro), nameNode);
  if (name === "cfg_if") return readBranches(tokens, x);
  // Literals alone need no parse.
  const isPlain = tokens.children.every(({ type }) => type.endsWith("_literal"));
  const values = isPlain ? [] : x.flagged(flagsOfMacro(name), () => readArguments(name, tokens, x));
  const [first = UNKNOWN] = values;
  if (name === "vec") return x.expr.builtin("Vec", first);
  if (name === "format") return x.expr.builtin("String");
  if (/^(panic|unreachable|todo|unimplemented|bail)$/.test(name)) return NOTHING;
  // Macros that take the payload out of a value are named for what they expect.
  const unwraps = [...name.matchAll(/(?<=^|_)(ready|ok|some|try)(?=_|$)/g)].map(([word]) => word);
  if (unwraps.length === 0) return /^(dbg|pin)$/.test(name) ? first : UNKNOWN;
  return unwraps.reduce(
    (value, word) =>
      value &&
      x.expr.member(value, word === "ready" ? "Ready.0" : word === "some" ? "Some.0" : "Ok.0"),
    first,
  );
}

/** `if #[cfg(a)] { … } else { … }`. Its value is that of the branch that a usual build takes. */
function readBranches(tokens: Node, x: Extractor): Expr {
  let taken: Expr | undefined;
  let condition: string | undefined;
  for (const tree of tokens.findAll("token_tree")) {
    if (tree.text.startsWith("[")) {
      condition = tree.find("token_tree")?.text.slice(1, -1);
      continue;
    }
    const isTaken = taken === undefined && (condition === undefined || holds(condition));
    const [value] = x.flagged(isTaken ? 0 : Flag.Inactive, () => readArguments("cfg_if", tree, x));
    if (isTaken) taken = value;
    condition = undefined;
  }
  return taken ?? UNKNOWN;
}

function readArguments(name: string, tokens: Node, x: Extractor): Expr[] {
  const { start, end } = tokens;
  if (enclosing.length >= MAX_NESTING || QUOTING.test(name)) {
    x.regions.push({ kind: "unparsed", start, end });
    return [];
  }
  const inner = disguiseKeywords(tokens.text.slice(1, -1));
  const asList = () => x.parse(`[${inner}];`, start);
  const asItems = () => x.parse(`{${inner}}`, start);
  const readings = tokens.source[start] === "{" ? [asItems] : [asList, asItems];
  let parsed = readings[0]();
  for (
    const reading of [
      ...readings.slice(1),
      () => x.parse(`{${disguiseKeywords(asStatements(tokens))}}`, start),
    ]
  ) {
    if (parsed.broken) parsed = reading();
  }
  parsed.accept();
  const outer = parsed.root.first?.type === "expression_statement"
    ? parsed.root.first.first
    : parsed.root;
  enclosing.push(name);
  try {
    if (outer?.type === "array_expression") return x.visitAll(outer.children);
    const read = () => [readItems(outer?.children ?? [], x)];
    return x.inFunction && parsed.root.text.includes("=>") ? x.locals.block(read) : read();
  } finally {
    enclosing.pop();
  }
}

/** Makes statements of arms such as `a = f() => g(),` and drops what only a macro would accept. */
function asStatements(tokens: Node): string {
  const { source } = tokens;
  let text = "";
  let at = tokens.start + 1;
  const separate = (gap: string) =>
    gap.replace(/=>|,/g, (mark) => ";".padEnd(mark.length)).replace(/[%@$]|#(?!!?$)/g, blank);
  for (const token of tokens.children) {
    text += separate(source.slice(at, token.start)) + token.text;
    at = token.end;
  }
  return (text + separate(source.slice(at, tokens.end - 1))).replace(/(?<=\bstatic )ref\b/g, blank);
}

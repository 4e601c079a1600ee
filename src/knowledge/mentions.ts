/** The names and paths that a document holds. What they stand for is worked out elsewhere. */
import { lastAtMost } from "../columns.ts";
import type { Lines } from "../extraction/lines.ts";

export interface NameMention {
  written: string;
  parts: string[];
  /** What a role or directive says that it is. A `call` has only parentheses to say so. */
  kind?: "member" | "global" | "type" | "module" | "any" | "call";
  /** The module that Sphinx has been told the text is about. */
  scope?: string;
}

export type Mention = { line: number } & (NameMention | { written: string; path: string });

const MAX_CHARS = 300;
const WORD = String.raw`[\p{L}_$][\p{L}\p{N}\p{M}_$]*`;
const NAME = new RegExp(String.raw`^${WORD}(?:(?:\.|::|#)${WORD})*[?!]?$`, "u");
const SEPARATOR = /\.|::|#/;
/** With the role before it, as Sphinx and MyST write that. A trailing `_` makes a hyperlink. */
const SPAN =
  /(?::([\w:+]{1,40}):|\{([\w:+]{1,40})\})?(?<![\w`])(`{1,2})([^`\s][^`]{0,300})\3(?![`_])/g;
/** The end of a role whose title began on the line before. */
const WRAPPED_TARGET = /^[^`]*<([^`<>\s]+)>`(?!_)/;
const DIRECTIVE = /^\s*(?:\.\. (?:\w+:)?(?:auto|current)?(\w+)::|:::) +(\S.*)/;
const SCOPE = /^[ \t]*\.\. (?:py:)?(?:current|auto)?module:: +([\w.]+)/gm;
/** A run of the characters that names, paths and addresses are made of. */
const RUN = /[\p{L}\p{N}\p{M}_$./:#@%~+-]+/gu;
const FILE = /^(?![a-z]+:\/\/)([^:#]*[^:#/.]\.[A-Za-z]\w{0,9})(?:[:#].*)?$/;

const KINDS_BY_ROLE = new Map<string, NameMention["kind"]>(
  ([
    ["member", "meth method classmethod staticmethod attr attribute property member"],
    ["global", "func function decorator deco macro data const var"],
    ["type", "class exc exception struct type enum interface trait"],
    ["module", "mod module"],
    ["any", "obj any"],
  ] as const).flatMap(([kind, roles]) => roles.split(" ").map((role) => [role, kind] as const)),
);
/** Roles whose text is a label, a formula, a command, or another project's. */
const NOT_OWN_CODE =
  /^external|(^|:)(ref|doc|term|math|option|envvar|command|program|kbd|guilabel|pypi|mimetype)$/;

/** With `words`, only the lines that hold one of them are read. */
export function mentionsIn(lines: Lines, words?: RegExp): Mention[] {
  const scopes = [...lines.source.matchAll(SCOPE)];
  const starts = scopes.map(({ index }) => index);
  const wanted = words
    ? new Set(lines.source.matchAll(words).map(({ index }) => lines.lineAt(index)))
    : Array.from({ length: lines.count }, (_, i) => i + 1);
  return [...wanted].flatMap((line) => {
    const scope = scopes[lastAtMost(starts, lines.start(line))];
    const inScope = scope?.index < lines.start(line) ? scope[1] : undefined;
    return [...inLine(lines.text(line).normalize(), line, inScope)];
  });
}

function* inLine(text: string, line: number, scope: string | undefined): Generator<Mention> {
  function* marked(written: string, role = ""): Generator<Mention> {
    if (written.length > MAX_CHARS || NOT_OWN_CODE.test(role)) return;
    const stated = KINDS_BY_ROLE.get(role.split(":").at(-1)!);
    const path = !stated && FILE.exec(written)?.[1];
    if (path) yield { line, written, path };
    const { parts, isCalled } = readName(written);
    const kind = stated ?? (isCalled ? "call" : undefined);
    if (parts) yield { line, written, parts, kind, scope: stated && scope };
  }

  const [, directive = "any", subject] = DIRECTIVE.exec(text) ?? [];
  if (subject && KINDS_BY_ROLE.has(directive)) {
    // An indented one stands in the description of a class.
    const isNested = text.startsWith(" ") && directive === "data";
    return yield* marked(subject.trim(), isNested ? "attribute" : directive);
  }
  const wrapped = WRAPPED_TARGET.exec(text);
  if (wrapped && SEPARATOR.test(wrapped[1])) yield* marked(wrapped[1]);
  for (const [, role, mystRole, , code] of text.slice(wrapped?.[0].length).matchAll(SPAN)) {
    const target = (role ?? mystRole) && /<([^<>]+)>$/.exec(code)?.[1];
    yield* marked(target || code.trim(), role ?? mystRole);
  }
  for (const { 0: run, index } of text.matchAll(RUN)) {
    if (run.length > MAX_CHARS) continue;
    const written = run.replace(/[.:]+$/, "");
    const path = written.includes("/") && FILE.exec(written)?.[1];
    const parts = NAME.test(written) ? written.split(SEPARATOR) : [];
    const isCode = written.includes("::") ||
      /^\p{Lu}/u.test(run) && text[index + run.length] === "(";
    if (path) yield { line, written, path: path.replaceAll("%20", " ") };
    // Two words with a dot between them may be a sentence without its space, or a host.
    else if (parts.length > (isCode ? 1 : 2)) yield { line, written, parts };
  }
}

/** Takes off what people write around a name: `~a.B`, `@a.b`, `a.b(x, y)`, `A<T>::b`. */
function readName(written: string): { parts?: string[]; isCalled: boolean } {
  const [, head, call] = /^(?:new |await |[~!@&*.#]+|\w+@(?=\w))?([^(]*)(\(.*)?$/s.exec(written)!;
  const name = head.replace(/(?:::)?<[^<>]*>/g, "").replace(/\.prototype\./, ".");
  return { parts: NAME.test(name) ? name.split(SEPARATOR) : undefined, isCalled: !!call };
}

/**
 * Makes code with `#if` parseable. The directives are blanked so that every branch is read. Where
 * branches are alternatives inside one construct, such as two ways to open a loop, only the usual
 * one is kept, and the others are reported as unparsed.
 */
import type { Extractor } from "../extraction/extractor.ts";
import { blank } from "../extraction/syntax.ts";

/** Whether a name is defined in a usual build, or undefined if that is not known. */
type IsDefined = (name: string) => boolean | undefined;

interface Span {
  start: number;
  end: number;
}

interface Branch extends Span {
  holds: boolean | undefined;
}

const DIRECTIVE =
  /^[ \t]*#[ \t]*(if|ifdef|ifndef|elif|elifdef|elifndef|else|endif)\b((?:\\\n|.)*)/gm;
const NOT_CODE =
  /\/\/.*|\/\*[^]*?(?:\*\/|$)|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|^[ \t]*#(?:\\\n|.)*/gm;

export function flattenConditionals(text: string, x: Extractor, isDefined: IsDefined): string {
  const open: Branch[][] = [];
  const blanked: Span[] = [];
  const inactive: Span[] = [];
  for (const match of text.matchAll(DIRECTIVE)) {
    const [whole, keyword, condition] = match;
    // A comment that starts on the directive's line may go on below it.
    const comment = whole.search(/\/\*(?!.*\*\/)/);
    const end = match.index + (comment < 0 ? whole.length : comment);
    blanked.push({ start: match.index, end });
    if (keyword.startsWith("if")) open.push([]);
    const group = open.at(-1);
    if (group?.length) group.at(-1)!.end = match.index;
    if (keyword !== "endif") {
      group?.push({ start: end, end: text.length, holds: evaluate(keyword, condition, isDefined) });
    } else if (group) {
      open.pop();
      const usual = group.find(({ holds }) => holds !== false);
      const others = group.filter((branch) => branch !== usual);
      inactive.push(...others);
      // An include guard has one branch, and is as long as the file: it is not looked into.
      const isSplit = group.length > 1
        ? /=>\s*#[^\n]*$/.test(text.slice(Math.max(0, group[0].start - 200), group[0].start)) ||
          group.some((branch) => !standsAlone(text, branch, blanked))
        : others.length > 0 && !standsAlone(text, others[0], blanked, true);
      for (const branch of isSplit ? others : []) {
        blanked.push(branch);
        x.regions.push({ kind: "unparsed", start: branch.start, end: branch.end });
      }
    }
  }
  x.inactive = inactive;
  return withBlanks(text, { start: 0, end: text.length }, blanked);
}

function withBlanks(text: string, { start, end }: Span, blanked: readonly Span[]): string {
  let result = "";
  let at = start;
  for (
    const span of blanked.filter((one) => one.start >= start && one.end <= end).sort((a, b) =>
      a.start - b.start
    )
  ) {
    if (span.end <= at) continue;
    result += text.slice(at, span.start) + blank(text.slice(Math.max(at, span.start), span.end));
    at = span.end;
  }
  return result + text.slice(at, end);
}

/** Whether a branch is whole statements or declarations, so that another can follow it. */
function standsAlone(
  text: string,
  branch: Branch,
  blanked: readonly Span[],
  isOnly = false,
): boolean {
  const code = withBlanks(text, branch, blanked).replace(NOT_CODE, "").trim();
  const surplus = (open: string, close: string) =>
    code.split(open).length - code.split(close).length;
  if (surplus("{", "}") !== 0 || surplus("(", ")") !== 0) return false;
  return /(^|[;}])$/.test(code) && (isOnly || !/^(else\b|[{=:.,]|=>)/.test(code));
}

function evaluate(keyword: string, condition: string, isDefined: IsDefined): boolean | undefined {
  if (keyword === "else") return undefined;
  const expression = (keyword.endsWith("ndef") ? "!" : "") + condition.replace(NOT_CODE, "");
  const term = (text: string): boolean | undefined => {
    const [, not, name] = /^[\s(\\]*(!?)[\s(]*(?:defined[\s(]*)?(\w+)[\s)\\]*$/.exec(text) ?? [];
    const value = /^(0|false)$/.test(name) ? false : name ? isDefined(name) : undefined;
    return value === undefined ? undefined : value !== Boolean(not);
  };
  // Parentheses are not followed, so only what holds whatever they group is decided.
  const options = expression.split("||").map((option) => option.split("&&").map(term));
  return options.every((terms) => terms.includes(false)) ? false : undefined;
}

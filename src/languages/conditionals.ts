/**
 * Makes code with `#if` parseable. The directives are blanked so that every branch is read. Where
 * branches are alternatives inside one construct, such as two ways to open a loop, only one is
 * kept, and the others are reported as unparsed.
 */
import type { Extractor } from "../extraction/extractor.ts";
import { blank } from "../extraction/syntax.ts";

/** Whether a name is defined in a usual build, or undefined if that is not known. */
type IsDefined = (name: string) => boolean | undefined;

/** How likely a condition is to hold. `&&` takes the lower, `||` the higher, and `!` mirrors. */
const Odds = { Never: -2, Unlikely: -1, Even: 0, Likely: 1, Always: 2 } as const;

interface Span {
  start: number;
  end: number;
}

/** What decides whether code is whole statements: its open brackets, and how it starts and ends. */
interface Shape {
  braces: number;
  parentheses: number;
  first: string;
  last: string;
}

interface Branch extends Span {
  odds: number;
  /** A usual build takes it, if it gets to its group. */
  isTaken: boolean;
  /** A usual build takes it and every branch around it. */
  isReached: boolean;
  shape: Shape;
}

/** What is known of the names that conditions test. */
interface Names {
  isDefined: IsDefined;
  /** The odds that a name is defined and that it is not 0, for those that the file sets itself. */
  own: Map<string, { defined: number; value: number }>;
}

const EMPTY: Shape = { braces: 0, parentheses: 0, first: "", last: "" };
/** A longer condition is generated, and not worth a deep recursion. */
const MAX_CONDITION_TOKENS = 400;
/** A build sets these for what the system offers. Other switches are mostly left off. */
const DETECTED = /(^|_)(HAVE|HAS|has|cpp)_/;

const DIRECTIVE =
  /^[ \t]*#[ \t]*((?:el)?if(?:n?def)?|else|endif|define|undef)\b(.*(?:(?<=\\)\n.*)*)/gm;
const NOT_CODE =
  /\/\/.*|\/\*[^]*?(?:\*\/|$(?![^]))|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n]){1,8}'|^[ \t]*#.*(?:(?<=\\)\n.*)*/gm;

export function flattenConditionals(text: string, x: Extractor, isDefined: IsDefined): string {
  const names: Names = { isDefined, own: new Map() };
  const open: Branch[][] = [];
  const blanked: Span[] = [];
  const inactive: Span[] = [];
  let at = 0;
  for (const { 0: whole, 1: keyword, 2: rest, index } of text.matchAll(DIRECTIVE)) {
    const current = open.at(-1)?.at(-1);
    if (keyword === "define" || keyword === "undef") {
      if (current?.isReached ?? true) learn(keyword, rest, names);
      continue;
    }
    if (current) {
      current.shape = joined(current.shape, shapeOf(text.slice(at, index)));
      current.end = index;
    }
    // A comment that starts on the directive's line may go on below it.
    const comment = whole.lastIndexOf("/*");
    at = index + (comment > whole.lastIndexOf("*/") ? comment : whole.length);
    blanked.push({ start: index, end: at });
    if (keyword.startsWith("if")) open.push([]);
    const group = open.at(-1);
    if (!group) continue;
    const outer = open.at(-2)?.at(-1);
    if (keyword !== "endif") {
      const odds = keyword === "else" ? Odds.Even : oddsOf(keyword, rest, names);
      const isTaken = odds >= Odds.Even && !group.findLast((earlier) => earlier.odds >= Odds.Even);
      const isReached = isTaken && (outer?.isReached ?? true);
      group.push({ start: at, end: at, odds, isTaken, isReached, shape: EMPTY });
      continue;
    }
    open.pop();
    // After `=>` each branch looks whole, but only one can be the body.
    const isBody = group.length > 1 &&
      /=>\s*#[^\n]*$/.test(text.slice(Math.max(0, group[0].start - 200), group[0].start));
    const isSplit = isBody || group.some(({ shape }) => !standsAlone(shape, group.length === 1));
    const kept = isSplit ? group.find(({ odds }) => odds > Odds.Never) : undefined;
    for (const branch of group) {
      if (isSplit && branch !== kept) {
        blanked.push(branch);
        x.regions.push({ kind: "unparsed", start: branch.start, end: branch.end });
        continue;
      }
      if (!branch.isTaken && branch !== kept) inactive.push(branch);
      if (outer) outer.shape = joined(outer.shape, branch.shape);
    }
  }
  x.inactive = outermost(inactive);
  let result = "";
  at = 0;
  for (const { start, end } of outermost(blanked)) {
    result += text.slice(at, start) + blank(text.slice(start, end));
    at = end;
  }
  return result + text.slice(at);
}

/** The spans that lie in no other, in source order. */
function outermost(spans: readonly Span[]): Span[] {
  const result: Span[] = [];
  for (const span of spans.toSorted((a, b) => a.start - b.start)) {
    if (span.start < span.end && span.start >= (result.at(-1)?.end ?? 0)) result.push(span);
  }
  return result;
}

function shapeOf(text: string): Shape {
  const code = text.replace(NOT_CODE, "").trim();
  const count = (mark: string) => code.split(mark).length;
  return {
    braces: count("{") - count("}"),
    parentheses: count("(") - count(")"),
    first: code.slice(0, "else ".length),
    last: code.slice(-1),
  };
}

function joined(before: Shape, after: Shape): Shape {
  return {
    braces: before.braces + after.braces,
    parentheses: before.parentheses + after.parentheses,
    first: before.first || after.first,
    last: after.last || before.last,
  };
}

/** Whether a branch is whole statements or declarations, so that another can follow it. */
function standsAlone({ braces, parentheses, first, last }: Shape, isOnly: boolean): boolean {
  return braces === 0 && parentheses === 0 && /^[;}]?$/.test(last) &&
    (isOnly || !/^(else\b|[{=:.,])/.test(first));
}

function learn(keyword: string, rest: string, { own }: Names): void {
  const [, name, digit] = /^\s*(\w*)(?:\s+\(?([01])\b)?/.exec(rest)!;
  const value = digit === "1" ? Odds.Likely : digit === "0" ? Odds.Unlikely : Odds.Even;
  if (keyword === "undef") own.set(name, { defined: Odds.Unlikely, value: Odds.Unlikely });
  else own.set(name, { defined: Odds.Likely, value });
}

function oddsOfName(name: string, aspect: "defined" | "value", { isDefined, own }: Names): number {
  if (/^(0|false)$/.test(name)) return Odds.Never;
  const known = isDefined(name);
  if (known !== undefined) return known ? Odds.Always : Odds.Never;
  const isSwitch = aspect === "defined" && !DETECTED.test(name);
  return own.get(name)?.[aspect] ?? (isSwitch ? Odds.Unlikely : Odds.Even);
}

function oddsOf(keyword: string, condition: string, names: Names): number {
  const prefix = keyword.endsWith("ndef") ? "!defined " : keyword.endsWith("def") ? "defined " : "";
  const tokens: string[] =
    (prefix + condition.replace(NOT_CODE, "")).match(/\w+|&&|\|\||[!=<>]=|[^\s\\]/g) ?? [];
  if (tokens.length > MAX_CONDITION_TOKENS) return Odds.Even;
  let at = 0;
  const take = (token: string) => tokens[at] === token && ++at > 0;
  const either = (): number => Math.max(both(), take("||") ? either() : Odds.Never);
  const both = (): number => Math.min(comparison(), take("&&") ? both() : Odds.Always);

  function comparison(): number {
    const left = operand();
    const start = at;
    while (at < tokens.length && !/^(&&|\|\||\))$/.test(tokens[at])) operand();
    if (at === start) return left;
    // A name that is not defined counts as 0. Of any other, the number is not known.
    const isZeroFalse = /^(> |!= 0|(>=|==) [1-9])/.test(`${tokens[start]} ${tokens[start + 1]}`);
    return left < Odds.Even && isZeroFalse ? left : Odds.Even;
  }

  function operand(): number {
    if (take("!")) return -operand();
    if (take("(")) {
      const inner = either();
      take(")");
      return inner;
    }
    const aspect = take("defined") ? "defined" : "value";
    const isEnclosed = take("(");
    const odds = oddsOfName(tokens[at++] ?? "", aspect, names);
    if (isEnclosed) take(")");
    // The arguments of a test such as `__has_include(…)`.
    else if (tokens[at] === "(") operand();
    return odds;
  }

  return either();
}

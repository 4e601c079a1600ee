/** Lays hunks or a new text over a file's lines. A line that stays is the same object as before. */
import { diffArrays } from "diff";
import { Buffer } from "node:buffer";
import { ServiceError } from "../errors.ts";
import type { Hunk } from "./edit.ts";
import { isSameLine, splitLines, type TextFile, type TextLine } from "./text_file.ts";

/** Past this many differing lines, finding the shortest diff would take quadratic time. */
const MAX_EDIT_LINES = 2000;

/** Old lines from `start` up to `end` give way to `added`. */
export interface Splice {
  start: number;
  end: number;
  added: TextLine[];
}

export function applyHunks(lines: TextLine[], hunks: readonly Hunk[], path: string): TextLine[] {
  // A diff that has CRs was made from the bytes, and says how each line ends.
  const isExact = hunks.some((hunk) => hunk.lines.some((line) => line.endsWith("\r")));
  const textOf = (line: string) => line.slice(1).replace(/\r$/, "");
  const splices: Splice[] = [];
  let [drift, hasEnd] = [0, lines.at(-1)?.end !== ""];
  for (const [i, hunk] of hunks.entries()) {
    const name = `Hunk ${i + 1} of ${path}`;
    const old = hunk.lines.filter((line) => line[0] !== "+").map(textOf);
    let at = locate(lines, old, hunk.start, drift, name);
    drift = at - (hunk.start ?? at);
    let open: Splice | undefined;
    for (const line of hunk.lines) {
      if (line[0] === " ") open = undefined;
      else if (!open) splices.push(open = { start: at, end: at, added: [] });
      if (line[0] !== "+") at++;
      if (line[0] === "-") open!.end = at;
      if (line[0] !== "+") continue;
      // Git shows a BOM as part of the first line.
      const isFirst = open!.start === 0 && open!.added.length === 0;
      const text = isFirst ? withoutBom(textOf(line)) : textOf(line);
      open!.added.push({ text, end: isExact ? line.endsWith("\r") ? "\r\n" : "\n" : "" });
    }
    if (at === lines.length && (hunk.oldLacksEnd || hunk.newLacksEnd)) hasEnd = !hunk.newLacksEnd;
  }
  splices.sort((a, b) => a.start - b.start || a.end - b.end);
  const clash = splices.find(({ start }, i) => start < splices[i - 1]?.end);
  if (clash) {
    throw new ServiceError("bad_request", `Two hunks change line ${clash.start + 1} of ${path}`);
  }
  return spliced(lines, splices, hasEnd);
}

/** A file keeps its BOM or its lack of one, unless the diff spells out that this changes. */
export function bomAfter({ bom, encoding }: TextFile, hunks: readonly Hunk[]): TextFile["bom"] {
  const [first] = hunks.filter(({ start }) => !start);
  const has = (mark: string) => first?.lines.find((line) => line[0] === mark)?.[1] === "\uFEFF";
  if (encoding !== "utf8" || has("+") === has("-")) return bom;
  return Buffer.from(has("+") ? "\uFEFF" : "");
}

export function applyContent(lines: TextLine[], content: string): TextLine[] {
  const wanted = splitLines(withoutBom(content));
  // A file without a line end has no kind of its own.
  const keepsEnds = !lines[0]?.end;
  const splices = splicesBetween(lines, wanted, (old, line) => isSameLine(old, line.text))
    .map((splice) => ({
      ...splice,
      added: splice.added.map(({ text, end }) => ({ text, end: keepsEnds ? end : "" })),
    }));
  return spliced(lines, splices, wanted.at(-1)?.end !== "");
}

/** Where two lists of lines differ. */
export function splicesBetween(
  old: TextLine[],
  wanted: TextLine[],
  isSame: (old: TextLine, wanted: TextLine) => boolean,
): Splice[] {
  const parts = diffArrays(old, wanted, { comparator: isSame, maxEditLength: MAX_EDIT_LINES });
  if (!parts) return roughSplices(old, wanted, isSame);
  const splices: Splice[] = [];
  let at = 0;
  for (const { added, removed, count, value } of parts) {
    if ((added || removed) && splices.at(-1)?.end !== at) {
      splices.push({ start: at, end: at, added: [] });
    }
    if (!added) at += count;
    if (added) splices.at(-1)!.added = value;
    if (removed) splices.at(-1)!.end = at;
  }
  return splices;
}

/** In one pass: the lines are matched up again at the next one that the old text has just once. */
function roughSplices(
  old: TextLine[],
  wanted: TextLine[],
  isSame: (old: TextLine, wanted: TextLine) => boolean,
): Splice[] {
  const places = Map.groupBy(old.keys(), (i) => old[i].text);
  const splices: Splice[] = [];
  let [at, added] = [0, [] as TextLine[]];
  const close = (end: number) => {
    if (end > at || added.length) splices.push({ start: at, end, added });
    [at, added] = [end + 1, []];
  };
  for (const line of wanted) {
    const known = places.get(line.text);
    const place = known?.length === 1 && known[0] > at ? known[0] : at;
    if (place < old.length && isSame(old[place], line)) close(place);
    else added.push(line);
  }
  close(old.length);
  return splices;
}

function withoutBom(text: string): string {
  return text.replace(/^\uFEFF/, "");
}

/** Where the old lines are. Away from the stated line, only a single match is trusted. */
function locate(
  lines: TextLine[],
  old: string[],
  stated: number | undefined,
  drift: number,
  name: string,
): number {
  if (old.length === 0) {
    if (lines.length === 0) return 0;
    if (stated !== undefined && stated + drift <= lines.length) return Math.max(0, stated + drift);
    throw new ServiceError("conflict", `${name} has no context, and no line number in the file`);
  }
  const exact = (line: TextLine, text: string) =>
    isSameLine(line, text) || line === lines[0] && (isSameLine(line, withoutBom(text)));
  const loose = (line: TextLine, text: string) => line.text.trimEnd() === text.trimEnd();
  const matching = (at: number, isSame = exact) => {
    const wrong = old.findIndex((text, i) => !lines[at + i] || !isSame(lines[at + i], text));
    return wrong < 0 ? old.length : wrong;
  };
  const expected = stated === undefined ? [] : [stated + drift, stated];
  for (const isSame of [exact, loose]) {
    const fits = (at: number) => matching(at, isSame) === old.length;
    const known = expected.find(fits);
    if (known !== undefined) return known;
    const [first, second] = lines.keys().filter(fits).take(2);
    if (second !== undefined) {
      throw new ServiceError(
        "conflict",
        `${name} fits at line ${first + 1} and at line ${
          second + 1
        }. Give its line or more context`,
      );
    }
    if (first !== undefined) return first;
  }
  const best = lines.keys().reduce((a, b) => matching(b) > matching(a) ? b : a, expected[0] ?? 0);
  const count = matching(best);
  throw new ServiceError(
    "conflict",
    `${name} does not match the file: it expects ${JSON.stringify(old[count].slice(0, 200))} ` +
      `at line ${best + count + 1}. Read the file again`,
  );
}

/** A new line that has no end yet ends like the one it replaces, or else like its neighbour. */
function spliced(lines: TextLine[], splices: Splice[], hasEnd: boolean): TextLine[] {
  const endNear = (at: number) =>
    lines[at]?.end || lines[at - 1]?.end || lines[at - 2]?.end || "\n";
  const parts: TextLine[][] = [];
  let at = 0;
  for (const { start, end, added } of splices) {
    const ended = added.map((line, i) => ({
      ...line,
      end: line.end || endNear(Math.max(0, Math.min(start + i, end - 1))),
    }));
    parts.push(lines.slice(at, start), ended);
    at = end;
  }
  parts.push(lines.slice(at));
  return parts.flat().map((line, i, all) => {
    const end = i === all.length - 1 && !hasEnd ? "" : line.end || endNear(lines.length - 1);
    return end === line.end ? line : { ...line, end };
  });
}

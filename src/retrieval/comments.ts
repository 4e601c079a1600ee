/** Finds the long comments and docstrings that a tight pack can do without. */
import type { Lines } from "../extraction/lines.ts";
import type { Passage } from "./pack.ts";

/** A shorter comment costs little more than the heading that would follow the gap. */
const MIN_LINES = 6;
const COMMENT_LINE = /^\s*(\/\/|\/\*|\*(\s|\/|$)|#+(\s|$))/;
const DOCSTRING_START = /^\s*[ru]?("""|''')/;

/**
 * The ranges of a passage that remain without its long comments. One that holds the focus stays.
 * They are told by their look, since a mistake only shows other lines. `declaredAt` is where the
 * passage's symbol is declared: a docstring follows it, and may have begun above the passage.
 */
export function withoutLongComments(
  lines: Lines,
  { startLine, endLine, focusLine = 0 }: Passage,
  declaredAt: number,
): [number, number][] {
  const ranges: [number, number][] = [];
  let start = startLine;
  for (let line = Math.min(startLine, declaredAt); line <= endLine; line++) {
    const last = commentEnd(lines, line, endLine);
    if (last < line) continue;
    const isFocus = line <= focusLine && focusLine <= last;
    if (last - line + 1 >= MIN_LINES && last >= start && !isFocus) {
      if (line > start) ranges.push([start, line - 1]);
      start = last + 1;
    }
    line = last;
  }
  if (start <= endLine) ranges.push([start, endLine]);
  return ranges;
}

/** The last line of the comment that starts at a line, or the line before if none does. */
function commentEnd(lines: Lines, first: number, limit: number): number {
  const text = lines.text(first);
  const quote = DOCSTRING_START.exec(text)?.[1];
  let last = first;
  if (!quote || first > 1 && !lines.text(first - 1).includes(":")) {
    while (last <= limit && COMMENT_LINE.test(lines.text(last))) last++;
    return last - 1;
  }
  if (text.indexOf(quote) < text.lastIndexOf(quote)) return first;
  while (last < limit && !lines.text(++last).includes(quote));
  return last;
}

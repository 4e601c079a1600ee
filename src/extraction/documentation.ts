/** Finds and tidies the comment that documents a definition. */
import { lastAtMost } from "../columns.ts";
import type { Lines } from "./lines.ts";
import type { Region } from "./syntax.ts";

const MAX_DOC_CHARS = 240;

/** The comments of a file that stand on lines of their own. */
export class Comments {
  #lines: Lines;
  #starts: number[] = [];
  #ends: number[] = [];

  constructor(lines: Lines) {
    this.#lines = lines;
  }

  /** Takes the comments that follow those it has. */
  add(regions: readonly Region[]): void {
    const lines = this.#lines;
    for (const { kind, start, end } of regions) {
      if (kind !== "comment" || start < (this.#ends.at(-1) ?? 0)) continue;
      if (lines.source.slice(lines.start(lines.lineAt(start)), start).trim()) continue;
      this.#starts.push(start);
      this.#ends.push(end);
    }
  }

  /** The unbroken run of comments that ends on the line above `line`. */
  above(line: number): { line: number; text: string } | undefined {
    const lines = this.#lines;
    const last = lastAtMost(this.#ends, lines.start(line));
    let first = last + 1;
    while (first > 0 && lines.lineAt(this.#ends[first - 1] - 1) === line - 1) {
      line = lines.lineAt(this.#starts[--first]);
    }
    if (first > last) return undefined;
    return { line, text: lines.source.slice(this.#starts[first], this.#ends[last]) };
  }
}

/** The first paragraph of a comment or docstring, on one line and without comment marks. */
export function summarize(doc: string): string {
  return doc.slice(0, 4 * MAX_DOC_CHARS)
    .replace(/^[ \t]*(\/[/*]+!?|\*+(?!\/)|#+)|\*+\/|<\/?summary>/gm, "")
    .trim()
    .split(/\n\s*\n/, 1)[0]
    .replace(/\s+/g, " ")
    .slice(0, MAX_DOC_CHARS);
}

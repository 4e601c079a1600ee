import { lastAtMost } from "../columns.ts";

/** Converts between offsets in a text and its line numbers, which start at 1. */
export class Lines {
  #starts = [0];

  constructor(readonly source: string) {
    for (let at = source.indexOf("\n"); at >= 0; at = source.indexOf("\n", at + 1)) {
      if (at + 1 < source.length) this.#starts.push(at + 1);
    }
  }

  get count(): number {
    return this.#starts.length;
  }

  lineAt(offset: number): number {
    return lastAtMost(this.#starts, offset) + 1;
  }

  start(line: number): number {
    return this.#starts[line - 1] ?? this.source.length;
  }

  /** A line without its line end. */
  text(line: number): string {
    const text = this.source.slice(this.start(line), this.start(line + 1));
    return text.endsWith("\n") ? text.slice(0, -1) : text;
  }
}

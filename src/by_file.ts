/**
 * Tables in which each file's rows are together. Such tables are updated by copying runs of rows,
 * without a look inside them. A table has integer columns, or one column of text.
 */
import { type Ints, type Schema, type Tables, Texts } from "./columns.ts";

/** A file's rows are from `starts[table][file]` up to the next file's; for text, its bytes. */
export type ByFile<S extends Schema> = Tables<S> & { starts: Record<keyof S, Ints> };

/** One file of `tables`, or all of them if they have no `starts`. */
export interface Piece<S extends Schema> {
  tables: Tables<S> & { starts?: Record<keyof S, Ints> };
  file: number;
}

/** The schema to pack such tables with. */
export function withStarts<S extends Schema>(schema: S): S & { starts: Record<keyof S, "int"> } {
  const starts = Object.fromEntries(Object.keys(schema).map((table) => [table, "int"]));
  return { ...schema, starts: starts as Record<keyof S, "int"> };
}

export function concatenate<S extends Schema>(schema: S, pieces: readonly Piece<S>[]): ByFile<S> {
  const result: Record<string, Record<string, Ints | Texts>> = { starts: {} };
  for (const table in schema) {
    const names = Object.keys(schema[table]);
    const starts = new Uint32Array(pieces.length + 1);
    const runs: { columns: Record<string, Ints | Texts>; from: number; to: number }[] = [];
    pieces.forEach(({ tables, file }, i) => {
      const columns = tables[table] as Record<string, Ints | Texts>;
      const own = tables.starts?.[table];
      const from = own ? own[file] : 0;
      const to = own ? own[file + 1] : valuesOf(columns[names[0]]).length;
      const last = runs.at(-1);
      if (last?.columns === columns && last.to === from) last.to = to;
      else if (to > from) runs.push({ columns, from, to });
      starts[i + 1] = starts[i] + to - from;
    });
    result.starts[table] = starts;
    result[table] = {};
    for (const name of names) {
      const sources = runs.map(({ columns }) => valuesOf(columns[name]));
      const width = sources.reduce((widest, one) => Math.max(widest, one.BYTES_PER_ELEMENT), 1);
      const length = starts[pieces.length];
      const values = new (width === 1 ? Uint8Array : width === 2 ? Uint16Array : Uint32Array)(
        length,
      );
      let at = 0;
      runs.forEach(({ from, to }, i) => {
        values.set(
          to - from === sources[i].length ? sources[i] : sources[i].subarray(from, to),
          at,
        );
        at += to - from;
      });
      result[table][name] = schema[table][name] === "text"
        ? new Texts(values as Uint8Array)
        : values;
    }
  }
  return result as ByFile<S>;
}

function valuesOf(column: Ints | Texts): Ints {
  return column instanceof Texts ? column.bytes : column;
}

/** A text column that is decoded file by file, as each is asked for. */
export class FileTexts {
  #decoded: (readonly string[] | undefined)[];

  constructor(readonly texts: Texts, readonly starts: Ints) {
    this.#decoded = new Array(starts.length);
  }

  of(file: number): readonly string[] {
    const { texts, starts } = this;
    return this.#decoded[file] ??=
      new Texts(texts.bytes.subarray(starts[file], starts[file + 1])).all;
  }
}

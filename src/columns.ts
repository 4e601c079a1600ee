/**
 * Tables stored column by column in one buffer. Facts and snapshots use it so that they move
 * between threads without a copy and load from the store without being decoded row by row.
 */

export type Schema = Record<string, Record<string, "int" | "text">>;

/** Unsigned integers, in the narrowest width that holds the column's largest value. */
export type Ints = Uint8Array | Uint16Array | Uint32Array;

type Mapped<S extends Schema, I, T> = {
  [Table in keyof S]: {
    -readonly [Column in keyof S[Table]]: S[Table][Column] extends "int" ? I : T;
  };
};
export type Tables<S extends Schema> = Mapped<S, Ints, Texts>;
export type Draft<S extends Schema> = Mapped<S, number[], string[]>;
export type Packable<S extends Schema> = Mapped<S, ArrayLike<number>, readonly string[] | Texts>;

const TERMINATOR = "\0";
const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** A column of strings, none of which holds NUL. It is decoded on first use. */
export class Texts {
  #all: string[] | undefined;

  constructor(readonly bytes: Uint8Array) {}

  static of(texts: readonly string[]): Texts {
    return new Texts(encoder.encode(texts.length ? texts.join(TERMINATOR) + TERMINATOR : ""));
  }

  get all(): readonly string[] {
    if (!this.#all) {
      this.#all = decoder.decode(this.bytes).split(TERMINATOR);
      this.#all.pop();
    }
    return this.#all;
  }
}

/** Gives each distinct string a number. The empty string is 0. */
export class Interner {
  readonly all: string[] = [""];
  #numbers = new Map<string, number>([["", 0]]);

  intern(text: string): number {
    let number = this.#numbers.get(text);
    if (number === undefined) this.#numbers.set(text, number = this.all.push(text) - 1);
    return number;
  }
}

/** Empty tables to push rows onto. */
export function draft<S extends Schema>(schema: S): Draft<S> {
  const tables: Record<string, Record<string, unknown[]>> = {};
  for (const table in schema) {
    tables[table] = {};
    for (const column in schema[table]) tables[table][column] = [];
  }
  return tables as Draft<S>;
}

/** Adds a row to a draft table and returns its number. */
export function append<Row extends Record<string, unknown>>(
  table: { [Column in keyof Row]: Row[Column][] },
  row: NoInfer<Row>,
): number {
  let length = 0;
  for (const column in row) length = table[column].push(row[column]);
  return length - 1;
}

/** Layout: for each column its width and length as two 32-bit words, then its padded bytes. */
export function pack<S extends Schema>(schema: S, tables: Packable<S>): Uint8Array<ArrayBuffer> {
  const columns: ArrayLike<number>[] = [];
  for (const table in schema) {
    for (const column in schema[table]) {
      const values = tables[table][column];
      columns.push(
        schema[table][column] === "int"
          ? values as ArrayLike<number>
          : (values instanceof Texts ? values : Texts.of(values as readonly string[])).bytes,
      );
    }
  }
  const widths = columns.map(widthOf);
  const size = columns.reduce((sum, { length }, i) => sum + 8 + padded(widths[i] * length), 0);
  // A file has fifty columns, and making a buffer costs more than filling one.
  const bytes = new Uint8Array(size);
  const halves = new Uint16Array(bytes.buffer);
  const words = new Uint32Array(bytes.buffer);
  let offset = 0;
  columns.forEach((column, i) => {
    const width = words[offset / 4] = widths[i];
    words[offset / 4 + 1] = column.length;
    (width === 1 ? bytes : width === 2 ? halves : words).set(column, (offset + 8) / width);
    offset += 8 + padded(width * column.length);
  });
  return bytes;
}

/** Views the tables that `pack` wrote. The bytes must start at a multiple of four. */
export function unpack<S extends Schema>(schema: S, bytes: Uint8Array): Tables<S> {
  const { buffer, byteOffset } = bytes;
  const words = new Uint32Array(buffer, byteOffset, bytes.length / 4);
  const tables: Record<string, Record<string, Ints | Texts>> = {};
  let offset = 0;
  for (const table in schema) {
    tables[table] = {};
    for (const column in schema[table]) {
      const width = words[offset / 4];
      const length = words[offset / 4 + 1];
      const start = byteOffset + offset + 8;
      tables[table][column] = schema[table][column] === "text"
        ? new Texts(new Uint8Array(buffer, start, length))
        : width === 1
        ? new Uint8Array(buffer, start, length)
        : width === 2
        ? new Uint16Array(buffer, start, length)
        : new Uint32Array(buffer, start, length);
      offset += 8 + padded(width * length);
    }
  }
  return tables as Tables<S>;
}

/** The last position in ascending `values` that holds at most `value`, or -1. */
export function lastAtMost<T extends number | string>(values: ArrayLike<T>, value: T): number {
  let low = 0;
  let high = values.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (values[middle] <= value) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/** Whether ascending `values` hold one. */
export function holds(values: ArrayLike<number>, value: number): boolean {
  return values[lastAtMost(values, value)] === value;
}

/** Counting sort: the rows with key `k` are `rows[starts[k]]` up to `rows[starts[k + 1]]`. */
export function groupRows(
  keys: ArrayLike<number>,
  keyCount: number,
): { starts: Uint32Array; rows: Uint32Array } {
  const starts = new Uint32Array(keyCount + 1);
  for (let row = 0; row < keys.length; row++) starts[keys[row] + 1]++;
  for (let key = 0; key < keyCount; key++) starts[key + 1] += starts[key];
  const next = starts.slice();
  const rows = new Uint32Array(keys.length);
  for (let row = 0; row < keys.length; row++) rows[next[keys[row]]++] = row;
  return { starts, rows };
}

/** Sorting all rows costs about as much as this many searches. */
const MAX_SEARCHES = 8;

/** Finds the rows of a column that hold a key. It searches, until an index would have paid. */
export class RowFinder {
  #searches = 0;
  #groups: ReturnType<typeof groupRows> | undefined;

  constructor(readonly keys: Ints, readonly keyCount: number) {}

  rowsWith(key: number): Ints {
    const { keys } = this;
    if (++this.#searches > MAX_SEARCHES) {
      const { starts, rows } = this.#groups ??= groupRows(keys, this.keyCount);
      return rows.subarray(starts[key], starts[key + 1]);
    }
    const rows = [];
    for (let row = keys.indexOf(key); row >= 0; row = keys.indexOf(key, row + 1)) rows.push(row);
    return new Uint32Array(rows);
  }
}

export function narrowest(values: ArrayLike<number>): Ints {
  const width = widthOf(values);
  const Type = width === 1 ? Uint8Array : width === 2 ? Uint16Array : Uint32Array;
  return values instanceof Type ? values as Ints : new Type(values);
}

/** The bytes that the largest value needs. */
function widthOf(values: ArrayLike<number>): number {
  if (values instanceof Uint8Array) return 1;
  // Two loops, because one that has met every kind of array reads each several times slower.
  let bits = 0;
  if (Array.isArray(values)) { for (let i = 0; i < values.length; i++) bits |= values[i]; }
  else for (let i = 0; i < values.length; i++) bits |= values[i];
  return bits >>> 8 === 0 ? 1 : bits >>> 16 === 0 ? 2 : 4;
}

export function narrowTable<Column extends string>(
  table: Record<Column, ArrayLike<number>>,
): Record<Column, Ints> {
  const narrow = {} as Record<Column, Ints>;
  for (const column in table) narrow[column] = narrowest(table[column]);
  return narrow;
}

function padded(byteLength: number): number {
  return Math.ceil(byteLength / 4) * 4;
}

/**
 * Tables and names are known across generations by their hashes. Two that share a hash cost some
 * needless work, never a wrong edge, because what is found under a key is checked.
 */

/** V8 keeps integers of 30 bits unboxed. */
const KEY_BITS = 0x3fffffff;

export function keyOf(text: string): number {
  let value = text.length;
  for (let i = 0; i < text.length; i++) value = Math.imul(value ^ text.charCodeAt(i), 0x01000193);
  return mix(value, 0);
}

/** A key for the pair, in which the order counts. */
export function mix(first: number, second: number): number {
  let value = Math.imul(first ^ first >>> 15, 0x85ebca6b) + second + 1 | 0;
  value = Math.imul(value ^ value >>> 16, 0xc2b2ae35);
  value = Math.imul(value ^ value >>> 13, 0x27d4eb2f);
  return (value ^ value >>> 16) & KEY_BITS;
}

/** What a table holds besides its names. No language can spell these. */
export const Entry = {
  /** The scopes that add members to it. */
  Bodies: "<bodies>",
  /** Those of them that have bases. */
  Bases: "<bases>",
  /** Of a file: the modules that it names. */
  Imports: "<imports>",
  /** Of a file or directory: where its module names lead. */
  Layout: "<layout>",
  /** Every name at once. */
  All: "<all>",
} as const;

/** The key that is consulted by whoever lists all of a table's names. */
export function wholeOf(table: number): number {
  return mix(table, keyOf(Entry.All));
}

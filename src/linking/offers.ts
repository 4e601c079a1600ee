/**
 * What a file adds to tables that are not its own: namespaces, partial types and the types that it
 * extends. An index of these offers lets a lookup read only the files that have the name.
 */
import { groupRows, type Ints } from "../columns.ts";
import { Flag, ScopeKind } from "../extraction/facts.ts";
import { Entry, keyOf, mix } from "./keys.ts";
import { namespacesOf } from "./placement.ts";
import type { Unit } from "./program.ts";
import { Binding, type Scope } from "./scopes.ts";
import type { Table } from "./spaces.ts";

export const OfferKind = { Binding: 0, Body: 1, Namespace: 2 } as const;

/** `row` is that of a binding or a scope in the file's facts. */
export interface Offer {
  table: number;
  name: number;
  kind: number;
  file: number;
  row: number;
  round: number;
}

type OfferColumns = Record<Exclude<keyof Offer, "file">, Ints>;

type Visit = (table: Table, name: string, kind: number) => void;

/** The offers of the scopes that a round places. The program must be past that round. */
export function offersOf(unit: Unit, round: number): Offer[] {
  const offers: Offer[] = [];
  let row = 0;
  const add: Visit = (table, name, kind) =>
    offers.push({ table: table.key, name: keyOf(name), kind, file: unit.file, row, round });
  for (const scope of unit.scopes) {
    const { placement } = scope;
    if (placement ? !placement.holds() || placement.round !== round : round > 0) continue;
    row = scope.row;
    visitScope(scope, add);
    for (const binding of scope.bindings) {
      row = binding.row;
      visitBinding(binding, add);
    }
  }
  return offers;
}

export function isOffered(item: Binding | Scope, table: Table, name: string): boolean {
  let isFound = false;
  const check: Visit = (other, otherName) => isFound ||= other === table && otherName === name;
  if (item instanceof Binding) visitBinding(item, check);
  else visitScope(item, check);
  return isFound;
}

function visitScope(scope: Scope, visit: Visit): void {
  const { space, kind, bases, unit } = scope;
  if (!space && kind === ScopeKind.Extension) {
    visit(unit.program.blankets, Entry.Bases, OfferKind.Body);
  }
  if (!space || space.home === scope) return;
  visit(space.table, Entry.Bodies, OfferKind.Body);
  if (bases.length) visit(space.table, Entry.Bases, OfferKind.Body);
  if (!scope.parent) visit(space.nested, "", OfferKind.Namespace);
  if (kind !== ScopeKind.Namespace) return;
  namespacesOf(scope).reduce((outer, inner) => {
    visit(outer.nested, inner.name, OfferKind.Namespace);
    return inner;
  });
}

function visitBinding(binding: Binding, visit: Visit): void {
  const { place, scope, name, flags, unit } = binding;
  const { extensions, contracts, family } = unit.program;
  if (place === "global" || place === "space" && scope.space!.home !== scope) {
    visit(binding.table!, name, OfferKind.Binding);
  }
  if (flags & Flag.Extension) visit(extensions, name, OfferKind.Binding);
  if (family.structuralInterfaces && binding.kind === "interface" && !unit.isPrelude) {
    const method = binding.body?.bindings.find(({ kind }) => kind === "method");
    visit(contracts, method?.name ?? "", OfferKind.Binding);
  }
}

/** The offers of an earlier generation, and what has become of its files. */
export interface EarlierOffers {
  columns: OfferColumns;
  /** By row: the number that its file has now, or -1 if its offers no longer hold. */
  files: Int32Array;
}

export class OfferIndex {
  #added = new Map<number, Offer[]>();
  #rounds = new Set<number>();
  #earlier: EarlierOffers & { mask: number; starts: Ints; rows: Ints } | undefined;

  constructor(earlier?: EarlierOffers) {
    if (!earlier) return;
    const { table, name, round } = earlier.columns;
    const mask = 2 ** Math.ceil(Math.log2(table.length + 1)) - 1;
    const buckets = new Uint32Array(table.length);
    for (let row = 0; row < table.length; row++) buckets[row] = mix(table[row], name[row]) & mask;
    this.#earlier = { ...earlier, mask, ...groupRows(buckets, mask + 1) };
    this.#rounds = new Set(round);
  }

  add(offer: Offer): void {
    const key = mix(offer.table, offer.name);
    if (!this.#added.get(key)?.push(offer)) this.#added.set(key, [offer]);
    this.#rounds.add(offer.round);
  }

  hasRound(round: number): boolean {
    return this.#rounds.has(round);
  }

  /** By round, then in the order of the source. */
  find(table: number, name: number): Offer[] {
    const key = mix(table, name);
    const found = this.#added.get(key)?.filter((one) => one.table === table) ?? [];
    if (this.#earlier) {
      const { columns, files, mask, starts, rows } = this.#earlier;
      for (const row of rows.subarray(starts[key & mask], starts[(key & mask) + 1])) {
        const isMatch = columns.table[row] === table && columns.name[row] === name;
        if (isMatch && files[row] >= 0) found.push(offerAt(columns, row, files[row]));
      }
    }
    return found.sort((a, b) => a.round - b.round || a.file - b.file || a.row - b.row);
  }
}

export function offerAt(
  { table, name, kind, row, round }: OfferColumns,
  at: number,
  file: number,
): Offer {
  return { table: table[at], name: name[at], kind: kind[at], file, row: row[at], round: round[at] };
}

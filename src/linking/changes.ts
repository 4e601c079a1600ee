/**
 * What an edit changes for other files: the entries of tables whose meaning is different. Bodies,
 * comments and positions take no part, so most edits change none.
 */
import { holds, type Ints } from "../columns.ts";
import { type Facts, Op, ScopeKind, Special, Visibility } from "../extraction/facts.ts";
import { Entry, keyOf, mix, wholeOf } from "./keys.ts";
import { type Offer, OfferKind } from "./offers.ts";
import { specifiersIn } from "./program.ts";
import { scopeKeys } from "./scopes.ts";

/** One version of a file. */
export interface Version {
  path: string;
  facts: Facts;
  offers: readonly Offer[];
}

/** Whoever reads a table at all is taken to have read these. */
const IMPLIED = new Set([Special.Wildcard, Entry.Bases, Entry.Layout, Entry.All].map(keyOf));

/** For each operator: whether its operands are an Expression, Text, Scope, Binding or Number. */
const OPERANDS: Record<keyof typeof Op, string> = {
  Unknown: "",
  Nothing: "",
  List: "EE",
  Name: "TS",
  Member: "ETS",
  Path: "ETS",
  Module: "T",
  Global: "",
  Builtin: "T",
  Declared: "B",
  Scope: "S",
  Self: "S",
  Super: "SN",
  Local: "E",
  Call: "EEN",
  New: "EEN",
  Instance: "E",
  TypeOf: "E",
  Apply: "EE",
  Tuple: "E",
  Either: "EE",
  Otherwise: "EE",
  Variable: "TE",
  Function: "EEN",
  Expected: "EN",
  Parameter: "EN",
  Callable: "E",
  Named: "ET",
};
const OPERANDS_BY_OP: string[] = [];
for (const [name, op] of Object.entries(Op)) OPERANDS_BY_OP[op] = OPERANDS[name as keyof typeof Op];

export class Changes {
  /** By table: its names that have changed. */
  #names = new Map<number, Set<number>>();
  /** Rules out most keys faster than the map does. */
  #sieve = new Uint8Array(1 << 16);

  get isEmpty(): boolean {
    return this.#names.size === 0;
  }

  /** Notes that the module names of a file or directory lead elsewhere. */
  addLayout(path: string): void {
    this.#add(keyOf(path), keyOf(Entry.Layout));
  }

  /** `matters` can rule out an offer, in both versions alike. */
  addEdit(
    before: Version | undefined,
    after: Version | undefined,
    matters: (offer: Offer) => boolean,
  ): void {
    const [old, current] = [before, after].map((version) =>
      version ? digestsOf(version, matters) : new Map<string, number>()
    );
    for (const entry of new Set([...old.keys(), ...current.keys()])) {
      if (old.get(entry) === current.get(entry)) continue;
      const [table, name] = entry.split(" ").map(Number);
      this.#add(table, name);
      this.#add(wholeOf(table), keyOf(Entry.All));
    }
  }

  /** Whether a file that consulted these sorted keys may now link differently. */
  affects(consulted: Ints): boolean {
    const sieve = this.#sieve;
    for (let i = 0; i < consulted.length; i++) {
      if (!sieve[consulted[i] & 0xffff]) continue;
      for (const name of this.#names.get(consulted[i]) ?? []) {
        if (IMPLIED.has(name) || holds(consulted, name)) return true;
      }
    }
    return false;
  }

  #add(table: number, name: number): void {
    this.#sieve[table & 0xffff] = 1;
    this.#names.set(table, (this.#names.get(table) ?? new Set<number>()).add(name));
  }
}

/** By symbol of the old version: its number in the new one, or -1. */
export function matchSymbols(path: string, before: Facts, after: Facts): Int32Array {
  const [old, current] = [before, after].map((facts) =>
    bindingKeys(facts, scopeKeys(keyOf(path), facts))
  );
  const symbols = new Map(current.map((key, row) => [key, after.bindings.symbol[row]]));
  const matched = new Int32Array(before.symbols.kind.length).fill(-1);
  old.forEach((key, row) => {
    const symbol = symbols.get(key);
    if (symbol) matched[before.bindings.symbol[row]] = symbol;
  });
  matched[0] = 0;
  return matched;
}

/** By binding: its scope, its name, and how many of that name come before it there. */
function bindingKeys({ bindings, strings }: Facts, scopes: readonly number[]): string[] {
  const counts = new Map<string, number>();
  return Array.from(bindings.name, (name, row) => {
    const shared = `${scopes[bindings.scope[row]]} ${strings.text.all[name]}`;
    const count = counts.get(shared) ?? 0;
    counts.set(shared, count + 1);
    return `${count} ${shared}`;
  });
}

/** By `table name`: a hash of all that the linker can learn from the file's entries there. */
function digestsOf(
  { path, facts, offers }: Version,
  matters: (offer: Offer) => boolean,
): Map<string, number> {
  const { bindings, symbols, bases } = facts;
  const names = facts.strings.text.all.map(keyOf);
  const keys = scopeKeys(keyOf(path), facts);
  const identities = bindingKeys(facts, keys).map(keyOf);
  const shapes = scopeShapes(facts, keys, names, expressionDigests(facts, names, keys, identities));
  const exprs = expressionDigests(facts, names, shapes, identities);
  const ofBindings = Array.from(bindings.symbol, (symbol, row) =>
    [
      identities[row],
      shapes[bindings.scope[row]],
      bindings.roles[row],
      bindings.visibility[row],
      bindings.flags[row],
      symbols.kind[symbol],
      exprs[symbol ? symbols.type[symbol] : bindings.expr[row]],
      exprs[symbols.typeParameters[symbol]],
      symbols.scope[symbol] && shapes[symbols.scope[symbol]],
    ].reduce(mix, Math.sign(symbol)));

  const digests = new Map<string, number>();
  const add = (table: number, name: number, digest: number) =>
    digests.set(`${table} ${name}`, mix(digests.get(`${table} ${name}`) ?? 0, digest));
  ofBindings.forEach((digest, row) =>
    add(keys[bindings.scope[row]], names[bindings.name[row]], digest)
  );
  bases.scope.forEach((scope, row) => add(keys[scope], keyOf(Entry.Bases), exprs[bases.expr[row]]));
  add(keys[0], keyOf(Entry.Imports), keyOf(specifiersIn(facts).join()));
  for (const { table, name, kind, row, round } of offers.filter(matters)) {
    const digest = kind === OfferKind.Binding
      ? ofBindings[row]
      : kind === OfferKind.Body && shapes[row];
    add(table, name, mix(round, digest || 0));
  }
  return digests;
}

/** By scope: a hash of what a lookup passes through on its way out from there. */
function scopeShapes(
  { scopes, bindings, symbols, bases }: Facts,
  keys: readonly number[],
  names: readonly number[],
  exprs: Int32Array,
): number[] {
  const shapes = keys.map((key, row) => {
    const target = scopes.target[row];
    const isNamespace = scopes.kind[row] === ScopeKind.Namespace;
    return mix(mix(key, Math.sign(scopes.symbol[row])), (isNamespace ? names : exprs)[target]);
  });
  const include = (scope: number, part: number) => shapes[scope] = mix(shapes[scope], part);
  bases.scope.forEach((scope, row) => include(scope, exprs[bases.expr[row]]));
  const withOwnTable = new Set<number>();
  bindings.symbol.forEach((symbol, row) => {
    const scope = bindings.scope[row];
    const mayLackSpace = scopes.kind[scope] === ScopeKind.Function ||
      scopes.kind[scope] === ScopeKind.Extension;
    if (mayLackSpace || bindings.visibility[row] === Visibility.Scope) withOwnTable.add(scope);
    const body = symbols.scope[symbol];
    if (!body) return;
    include(body, mix(symbols.kind[symbol], exprs[symbols.typeParameters[symbol]]));
    include(body, mix(bindings.flags[row], bindings.visibility[row]));
  });
  for (const scope of withOwnTable) include(scope, 1);
  for (let row = 1; row < shapes.length; row++) include(row, shapes[scopes.parent[row]]);
  return shapes;
}

/** By expression: a hash of it, with each scope and binding standing for what is given. */
function expressionDigests(
  { exprs: { op, a, b, c } }: Facts,
  names: readonly number[],
  scopes: readonly number[],
  bindings: readonly number[],
): Int32Array {
  const digests = new Int32Array(op.length);
  const operands = [a, b, c];
  const meanings: Record<string, ArrayLike<number>> = {
    E: digests,
    T: names,
    S: scopes,
    B: bindings,
  };
  for (let expr = 0; expr < op.length; expr++) {
    const kinds = OPERANDS_BY_OP[op[expr]];
    let digest = op[expr];
    for (let i = 0; i < kinds.length; i++) {
      const operand = operands[i][expr];
      digest = mix(digest, kinds[i] === "N" ? operand : meanings[kinds[i]][operand]);
    }
    digests[expr] = digest;
  }
  return digests;
}

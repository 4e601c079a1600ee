/** A file's scopes, and the names that it binds in them. */
import type { Expr } from "../extraction/expressions.ts";
import {
  type Category,
  categoryOf,
  type Facts,
  type Kind,
  KINDS,
  ScopeKind,
  Visibility,
} from "../extraction/facts.ts";
import type { Inquiry } from "./inquiry.ts";
import { keyOf, mix } from "./keys.ts";
import { Placement, spaceFor } from "./placement.ts";
import type { Unit } from "./program.ts";
import { Space, Table } from "./spaces.ts";
import type { Value } from "./values.ts";

export function readScopes(unit: Unit): void {
  const { scopes, bindings, bases } = unit.facts;
  const keys = scopeKeys(unit.key, unit.facts);
  for (let row = 0; row < scopes.kind.length; row++) {
    unit.scopes.push(new Scope(unit, row, keys[row]));
  }
  for (let row = 0; row < bindings.name.length; row++) {
    const binding = new Binding(unit, row);
    unit.bindings.push(binding);
    binding.scope.bindings.push(binding);
    const { body } = binding;
    if (body?.parent === binding.scope) body.owner = binding;
  }
  for (let row = 0; row < bases.expr.length; row++) {
    unit.scopes[bases.scope[row]].bases.push({ expr: bases.expr[row], line: bases.line[row] });
  }
}

/** By scope: a key made of the names that lead to it, which edits elsewhere in the file leave alone. */
export function scopeKeys(
  fileKey: number,
  { scopes, bindings, symbols, strings }: Facts,
): number[] {
  const names = Array.from(scopes.symbol, (symbol) => symbols.name[symbol]);
  // An extension has no name of its own, so it goes by that of its first member.
  for (let row = bindings.name.length - 1; row >= 0; row--) {
    const scope = bindings.scope[row];
    if (scopes.kind[scope] === ScopeKind.Extension) names[scope] = bindings.name[row];
  }
  const keys = [fileKey];
  const counts = new Map<number, number>();
  for (let row = 1; row < names.length; row++) {
    const name = keyOf(strings.text.all[names[row]]);
    const shared = mix(mix(keys[scopes.parent[row]], scopes.kind[row]), name);
    const count = counts.get(shared) ?? 0;
    counts.set(shared, count + 1);
    keys.push(mix(shared, count));
  }
  return keys;
}

export class Scope {
  readonly parent: Scope | undefined;
  readonly kind: number;
  readonly target: number;
  readonly symbol: number;
  readonly bindings: Binding[] = [];
  readonly bases: { expr: Expr; line: number }[] = [];
  /** The definition that it is the body of. */
  owner: Binding | undefined;
  /** Of the extension that it is, or is inside of. */
  readonly placement: Placement | undefined;
  /** By role: the names that were looked up from here, in the inquiry `foundIn`. */
  found: Map<string, Value>[] = [];
  foundIn: Inquiry | undefined;
  #space: Space | undefined | null = null;
  #own: Table | undefined | null = null;

  constructor(readonly unit: Unit, readonly row: number, readonly key: number) {
    const { scopes } = unit.facts;
    this.parent = row ? unit.scopes[scopes.parent[row]] : undefined;
    this.kind = scopes.kind[row];
    this.target = scopes.target[row];
    this.symbol = scopes.symbol[row];
    this.placement = row && this.kind === ScopeKind.Extension
      ? new Placement(this)
      : this.parent?.placement;
  }

  /** The module, namespace or type that it is a body of. */
  get space(): Space | undefined {
    if (this.placement?.holds() === false) return undefined;
    return this.#space === null ? this.#space = spaceFor(this) : this.#space;
  }

  /** The names that only this scope sees. */
  get own(): Table | undefined {
    if (this.placement?.holds() === false) return undefined;
    if (this.#own !== null) return this.#own;
    const own = this.bindings.filter((binding) => binding.place === "own");
    return this.#own = own.length
      ? new Table(this.unit.program, this.key, { scope: this, bindings: own, isClosed: true })
      : undefined;
  }
}

/** A name in a scope: a definition if `symbol` is set, and otherwise an alias for `expr`. */
export class Binding {
  readonly name: string;
  readonly symbol: number;
  readonly expr: Expr;
  readonly roles: number;
  readonly visibility: number;
  readonly flags: number;
  readonly kind: Kind;
  readonly category: Category;
  readonly scope: Scope;
  /** The types of a function's parameters, as the inquiry `parametersIn` found them. */
  parameters: readonly Value[] = [];
  parametersIn: Inquiry | undefined;
  /** The inquiry that is working out what it holds. */
  settlingIn: Inquiry | undefined;
  #members: Space | undefined;
  #typeParameters: string[] | undefined;

  constructor(readonly unit: Unit, readonly row: number) {
    const { bindings, symbols } = unit.facts;
    this.name = unit.strings[bindings.name[row]];
    this.symbol = bindings.symbol[row];
    this.expr = this.symbol ? symbols.type[this.symbol] : bindings.expr[row];
    this.roles = bindings.roles[row];
    this.visibility = bindings.visibility[row];
    this.flags = bindings.flags[row];
    this.kind = KINDS[symbols.kind[this.symbol]];
    this.category = categoryOf(this.kind);
    this.scope = unit.scopes[bindings.scope[row]];
  }

  /** Its number in the snapshot. */
  get id(): number {
    return this.unit.firstSymbol + this.symbol;
  }

  /** Which table it is entered in: the program's, its scope's space's, or its scope's own. */
  get place(): "global" | "space" | "own" {
    if (this.visibility === Visibility.Global && !this.unit.isPrelude) return "global";
    return this.visibility !== Visibility.Scope && this.scope.space ? "space" : "own";
  }

  get table(): Table | undefined {
    const { place, scope, unit } = this;
    if (place === "own") return scope.own;
    return (place === "global" ? unit.program.global : scope.space!).table;
  }

  /** The body of a type. */
  get body(): Scope | undefined {
    const scope = this.unit.facts.symbols.scope[this.symbol];
    return scope ? this.unit.scopes[scope] : undefined;
  }

  /** The members that a function was given by assignment. */
  get members(): Space {
    const { unit, scope, name } = this;
    return this.#members ??= new Space(unit.program, "type", "", mix(scope.key, keyOf(name)));
  }

  get typeParameters(): readonly string[] {
    const { unit } = this;
    return this.#typeParameters ??= unit.list(unit.facts.symbols.typeParameters[this.symbol])
      .map((variable) => unit.strings[unit.facts.exprs.a[variable]]);
  }
}

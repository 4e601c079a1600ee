/** Modules, namespaces and types, and the tables that their names live in. */
import { Special } from "../extraction/facts.ts";
import type { Conclusion, Inquiry } from "./inquiry.ts";
import { Entry, keyOf, mix, wholeOf } from "./keys.ts";
import { isOffered, type Offer, OfferKind } from "./offers.ts";
import { FINAL_ROUND } from "./placement.ts";
import type { Program, Unit } from "./program.ts";
import type { Binding, Scope } from "./scopes.ts";
import type { ObjectValue } from "./values.ts";

const NONE: readonly never[] = [];

/** What the wildcards of a table stand for. */
export type Opened = { binding: Binding; value: ObjectValue }[];

/** The scope that a table belongs to. Unless it `isClosed`, other scopes may offer more. */
interface Home {
  scope: Scope;
  bindings: readonly Binding[];
  isClosed: boolean;
}

interface Gathered {
  items: readonly (Binding | Scope)[];
  usedIn: Inquiry | undefined;
}

/** Every read is noted in the current inquiry. */
export class Table {
  /** By how many rounds the program is short of the last. */
  readonly opened: Conclusion<Opened>[] = [];
  /** The types whose parts may be in several scopes. */
  partials: Map<string, Space> | undefined;
  #home: Home | undefined;
  #names: Map<string, Binding[]> | undefined;
  #wildcards: readonly Binding[] | undefined;
  #isAlone: boolean | undefined;
  #gathered: Map<string, Gathered>[] = [];
  #consultedIn: Inquiry | undefined;

  constructor(readonly program: Program, readonly key: number, home?: Home) {
    this.#home = home;
    this.#isAlone = home?.isClosed || undefined;
  }

  /** The bindings of a name, or undefined if there are none. */
  get(name: string): readonly Binding[] | undefined {
    this.#consult().name(name);
    return this.#bindings(name);
  }

  get wildcards(): readonly Binding[] {
    this.#consult();
    if (this.program.round !== FINAL_ROUND) return this.#bindings(Special.Wildcard) ?? NONE;
    return this.#wildcards ??= this.#bindings(Special.Wildcard) ?? NONE;
  }

  /** The scopes that give it bases. */
  get inheriting(): readonly Scope[] {
    this.#consult();
    const own = this.#home?.scope.bases.length ? [this.#home.scope] : NONE;
    return this.#hasNoOffers() ? own : this.#gather(Entry.Bases, own);
  }

  /** Every name, with its bindings. */
  all(): Map<string, Binding[]> {
    this.#consult().keys.add(wholeOf(this.key));
    const offered = this.#hasNoOffers() ? NONE : this.#gather<Scope>(Entry.Bodies, NONE);
    const bindings = offered.flatMap(({ bindings }) => bindings).filter(({ table }) =>
      table === this
    );
    const names = Map.groupBy([...this.#home?.bindings ?? [], ...bindings], ({ name }) => name);
    names.delete(Special.Wildcard);
    return names;
  }

  /** The first file that opens a namespace of this name, for a space's `nested` table. */
  opener(name: string): Unit | undefined {
    this.#consult().name(name);
    return this.#gather<Scope>(name, NONE)[0]?.unit;
  }

  #consult(): Inquiry {
    const { inquiry } = this.program;
    if (this.#consultedIn !== inquiry) {
      this.#consultedIn = inquiry;
      inquiry.keys.add(this.key);
      if (this.#home) inquiry.keys.add(this.#home.scope.unit.key);
    }
    return inquiry;
  }

  #bindings(name: string): readonly Binding[] | undefined {
    const own = this.#home &&
      (this.#names ??= Map.groupBy(this.#home.bindings, ({ name }) => name)).get(name);
    if (this.#hasNoOffers()) return own;
    const all = this.#gather(name, own ?? NONE);
    return all.length ? all : undefined;
  }

  #hasNoOffers(): boolean {
    const { round, offers } = this.program;
    if (round !== FINAL_ROUND) return this.#home?.isClosed === true;
    return this.#isAlone ??= this.#home !== undefined &&
      offers.find(this.key, keyOf(Entry.Bodies)).length === 0;
  }

  /** Its own entries under a name, then those that other scopes offer. */
  #gather<T extends Binding | Scope>(name: string, own: readonly T[]): readonly T[] {
    const { inquiry, round, offers } = this.program;
    const known = this.#gathered[FINAL_ROUND - round] ??= new Map();
    let gathered = known.get(name);
    if (!gathered) {
      let items: readonly (Binding | Scope)[] = own;
      const found: (Binding | Scope)[] = [];
      for (const offer of offers.find(this.key, keyOf(name))) {
        const item = offer.round < round && this.#take(offer, name);
        if (item) found.push(item);
        // One is enough to know that a namespace exists, and thousands of files may open it.
        if (offer.kind === OfferKind.Namespace && (item || this.program.missing.size)) break;
      }
      if (found.length) items = [...own, ...found];
      known.set(name, gathered = { items, usedIn: undefined });
    }
    if (gathered.items.length && gathered.usedIn !== inquiry) {
      gathered.usedIn = inquiry;
      for (const { unit } of gathered.items) inquiry.keys.add(unit.key);
    }
    return gathered.items as readonly T[];
  }

  #take({ file, kind, row }: Offer, name: string): Binding | Scope | undefined {
    const { bindings, scopes } = this.program.unit(file);
    const item = (kind === OfferKind.Binding ? bindings : scopes)[row];
    return item && isOffered(item, this, name) ? item : undefined;
  }
}

/** Something with members. It may have bodies in several files. */
export class Space {
  /** Of a module that is a file or directory. */
  path: string | undefined;
  isOutside: boolean;
  /** By how many rounds the program is short of the last. */
  readonly ancestors: Conclusion<readonly ObjectValue[]>[] = [];
  readonly asType: ObjectValue;
  readonly asInstance: ObjectValue;
  #table: Table | undefined;
  #nested: Table | undefined;
  #children: Map<string, Space> | undefined;
  /** The namespace around a namespace. */
  #outer: Space | undefined;
  /** The table that has the parts of a partial type. */
  #holder: Table | undefined;

  /** `home` is the one body that it has of itself, which needs no offer. */
  constructor(
    readonly program: Program,
    readonly kind: "module" | "namespace" | "type" | "opaque",
    readonly name: string,
    readonly key: number,
    readonly home?: Scope,
  ) {
    this.isOutside = kind === "opaque" || home?.unit.isPrelude === true;
    this.asType = { kind: "object", space: this, args: [], static: true };
    this.asInstance = { kind: "object", space: this, args: [], static: false };
  }

  /** The type that a partial definition is a part of. */
  static partial({ name, typeParameters, unit }: Binding, holder: Table): Space {
    const identity = `${name} ${typeParameters.length} ${unit.isPrelude}`;
    let space = (holder.partials ??= new Map()).get(identity);
    if (!space) {
      space = new Space(unit.program, "type", name, mix(holder.key, keyOf(identity)));
      space.#holder = holder;
      space.isOutside = unit.isPrelude;
      holder.partials.set(identity, space);
    }
    return space;
  }

  get table(): Table {
    const { home: scope } = this;
    return this.#table ??= new Table(
      this.program,
      this.key,
      scope &&
        {
          scope,
          bindings: scope.bindings.filter(({ place }) => place === "space"),
          isClosed: false,
        },
    );
  }

  /** Has the namespaces inside it by name, and under the empty name its own files. */
  get nested(): Table {
    return this.#nested ??= new Table(this.program, mix(this.key, 0));
  }

  /** The definition of a named type or nested module; of a partial type, its first. */
  get binding(): Binding | undefined {
    return this.#holder
      ? this.#holder.get(this.name)?.find(({ body }) => body?.space === this)
      : this.home?.owner;
  }

  get parent(): Space | undefined {
    if (this.#holder) return this.binding?.scope.space;
    return this.kind === "opaque" ? undefined : this.#outer ?? this.home?.parent?.space;
  }

  /** The first file that has a body of a module or namespace. */
  get firstUnit(): Unit | undefined {
    return this.home?.unit ??
      (this.#outer ? this.#outer.nested.opener(this.name) : this.nested.opener(""));
  }

  get typeParameters(): readonly string[] {
    return this.binding?.typeParameters ?? NONE;
  }

  /** The namespace of that name inside it, if a file opens one. */
  findChild(name: string): Space | undefined {
    return this.program.family.namespaces && this.nested.opener(name)
      ? this.child(name)
      : undefined;
  }

  child(name: string): Space {
    let child = (this.#children ??= new Map()).get(name);
    if (!child) {
      child = new Space(this.program, "namespace", name, mix(this.nested.key, keyOf(name)));
      child.#outer = this;
      this.#children.set(name, child);
    }
    return child;
  }
}

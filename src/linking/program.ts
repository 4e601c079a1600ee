/** The linker's view of the repository. A file is read only when something leads to it. */
import type { Expr } from "../extraction/expressions.ts";
import { extractText } from "../extraction/extract.ts";
import { type Facts, Op, readFacts, Role } from "../extraction/facts.ts";
import type { Family, ModuleFinder } from "../languages/language.ts";
import { type Conclusion, Inquiry, ROLE_BITS } from "./inquiry.ts";
import { keyOf, mix } from "./keys.ts";
import type { Layout } from "./layout.ts";
import type { OfferIndex } from "./offers.ts";
import { FINAL_ROUND } from "./placement.ts";
import { type Binding, readScopes, type Scope } from "./scopes.ts";
import { Space, Table } from "./spaces.ts";
import type { Value } from "./values.ts";

export const PRELUDE = -1;

/** The files of a generation, numbered in the order of their paths. */
export interface Files {
  paths: readonly string[];
  numberOf(path: string): number | undefined;
  familyOf(file: number): Family | undefined;
  /** The number of its module; its other symbols follow. */
  firstSymbol(file: number): number;
  /** Undefined if they are not at hand. */
  factsOf(file: number): Facts | undefined;
}

/** The files of one family of languages. Nothing links across families. */
export class Program {
  readonly global: Space;
  /** Methods declared for any type that fits, by name. */
  readonly extensions: Table;
  /** Its bodies are the implementations of an interface for any type that fits. */
  readonly blankets: Table;
  /** Interfaces that a type may implement without saying so, by a method that it would need. */
  readonly contracts: Table;
  readonly prelude: Unit;
  readonly finder: Required<ModuleFinder>;
  /** The files that were needed and not at hand. Once there is one, no result holds. */
  readonly missing = new Set<number>();
  inquiry: Inquiry = new Inquiry(0, 0, false);
  /** Only the extensions that were placed in earlier rounds count. */
  round: number = FINAL_ROUND;
  #key: number;
  #inquiries = 0;
  #units = new Map<number, Unit>();
  #spaces = { opaque: new Map<string, Space>(), namespace: new Map<string, Space>() };

  constructor(
    readonly family: Family,
    readonly files: Files,
    prelude: Facts,
    readonly offers: OfferIndex,
    layout: Layout,
  ) {
    this.#key = keyOf(family.name);
    const tableFor = (purpose: string) => new Table(this, mix(this.#key, keyOf(purpose)));
    this.extensions = tableFor("extensions");
    this.blankets = tableFor("blankets");
    this.contracts = tableFor("contracts");
    this.global = this.#shared("namespace", "");
    this.prelude = new Unit(this, "", this.#key, prelude, PRELUDE, -1);
    this.finder = layout.finderFor(family, (path) => this.inquiry.keys.add(keyOf(path)));
  }

  /** Starts an inquiry, and makes it the current one. */
  begin(nesting: number, isProvisional: boolean): Inquiry {
    const id = ++this.#inquiries * (ROLE_BITS + 1);
    return this.inquiry = new Inquiry(id, nesting, isProvisional);
  }

  unit(file: number): Unit {
    if (file === PRELUDE) return this.prelude;
    let unit = this.#units.get(file);
    if (!unit) {
      const { files } = this;
      const facts = files.factsOf(file);
      if (!facts) this.missing.add(file);
      const path = files.paths[file];
      unit = new Unit(this, path, keyOf(path), facts ?? noFacts(), file, files.firstSymbol(file));
      this.#units.set(file, unit);
    }
    return unit;
  }

  /** The number of the file at a path, if it is of this family. */
  fileAt(path: string | undefined): number | undefined {
    const file = this.files.numberOf(path ?? "");
    return file !== undefined && this.files.familyOf(file) === this.family ? file : undefined;
  }

  /** Something outside the repository of which only the name is known. */
  outside(name: string): Space {
    return this.#shared("opaque", name);
  }

  /** A namespace by the key that the family gives it. */
  directory(path: string): Space {
    const space = this.#shared("namespace", path);
    if (path) space.path = path;
    return space;
  }

  #shared(kind: "opaque" | "namespace", name: string): Space {
    let space = this.#spaces[kind].get(name);
    if (!space) {
      space = new Space(this, kind, name, mix(mix(this.#key, kind.length), keyOf(name)));
      this.#spaces[kind].set(name, space);
    }
    return space;
  }
}

/** Stands in for a file that is not at hand, so that the others that are needed can be found out. */
function noFacts(): Facts {
  return readFacts(extractText(""));
}

/** One file. */
export class Unit {
  readonly strings: readonly string[];
  readonly scopes: Scope[] = [];
  readonly bindings: Binding[] = [];
  /** By expression: its value, and the inquiry and role that it was found in. */
  readonly values: (Value | undefined)[];
  readonly stamps: Uint32Array;
  #roles: Uint8Array | undefined;
  /** The files that it includes directly. */
  imported: Conclusion<Unit[]> | undefined;
  /** The files that it includes, directly or not. */
  included: Conclusion<Set<Unit>> | undefined;

  /** `file` and `firstSymbol` number it in the snapshot; the prelude has -1 for both. */
  constructor(
    readonly program: Program,
    readonly path: string,
    readonly key: number,
    readonly facts: Facts,
    readonly file: number,
    readonly firstSymbol: number,
  ) {
    this.strings = facts.strings.text.all;
    this.values = new Array(facts.exprs.op.length);
    this.stamps = new Uint32Array(facts.exprs.op.length);
    readScopes(this);
  }

  get isPrelude(): boolean {
    return this.file === PRELUDE;
  }

  /** By expression: `Role.Type` where it is used as a type or qualifier, else 0. */
  get roles(): Uint8Array {
    if (this.#roles) return this.#roles;
    const { op, a } = this.facts.exprs;
    const roles = new Uint8Array(op.length);
    for (let expr = op.length - 1; expr > 0; expr--) {
      const isType = op[expr] === Op.Instance || op[expr] === Op.Path ||
        op[expr] === Op.Apply && roles[expr];
      if (isType) roles[a[expr]] = Role.Type;
    }
    return this.#roles = roles;
  }

  /** What a call names, without its type arguments. */
  calleeOf(call: Expr): Expr {
    const { op, a } = this.facts.exprs;
    return op[a[call]] === Op.Apply ? a[a[call]] : a[call];
  }

  list(list: Expr): Expr[] {
    const { a, b } = this.facts.exprs;
    const items = [];
    for (; list; list = b[list]) items.push(a[list]);
    return items;
  }

  /** The names of a list's items, where they have one. */
  namesIn(list: Expr): (string | undefined)[] {
    const { op, b } = this.facts.exprs;
    return this.list(list).map((item) => op[item] === Op.Named ? this.strings[b[item]] : undefined);
  }
}

/** The modules that a file names. */
export function specifiersIn({ exprs: { op, a }, strings }: Facts): string[] {
  const found = [];
  for (let at = op.indexOf(Op.Module); at >= 0; at = op.indexOf(Op.Module, at + 1)) {
    found.push(strings.text.all[a[at]]);
  }
  return found;
}

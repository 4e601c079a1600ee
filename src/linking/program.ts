/** The linker's view of the repository: files, their scopes, and the tables that names live in. */
import type { Expr } from "../extraction/expressions.ts";
import {
  type Category,
  categoryOf,
  type Facts,
  type Kind,
  KINDS,
  Op,
  Role,
} from "../extraction/facts.ts";
import type { Family, ModuleFinder, Project } from "../languages/language.ts";
import type { ObjectValue, Value } from "./values.ts";

/** The files of one family of languages. Nothing links across families. */
export class Program {
  readonly global: Space = new Space(this, "namespace", "");
  /** Shared namespaces by the key that the family gives them. */
  readonly directories = new Map<string, Space>([["", this.global]]);
  /** Methods declared for any type that fits, by name. */
  readonly extensions = new Map<string, Binding[]>();
  /** Implementations of an interface for any type that fits. */
  readonly blankets: Scope[] = [];
  prelude!: Unit;
  /** While above 0, tables are incomplete, so a name that is not found is not remembered as such. */
  provisional = 0;
  depth = 0;
  #outside = new Map<string, Space>();
  #finder: ModuleFinder | undefined;

  constructor(
    readonly family: Family,
    readonly project: Project,
    readonly units: ReadonlyMap<string, Unit>,
  ) {}

  get finder(): ModuleFinder {
    return this.#finder ??= this.family.modules?.(this.project) ?? { find: () => undefined };
  }

  /** Something outside the repository of which only the name is known. */
  outside(name: string): Space {
    let space = this.#outside.get(name);
    if (!space) this.#outside.set(name, space = new Space(this, "opaque", name));
    return space;
  }

  directory(path: string): Space {
    let space = this.directories.get(path);
    if (!space) {
      this.directories.set(path, space = new Space(this, "namespace", path));
      space.path = path;
    }
    return space;
  }
}

/** One file. */
export class Unit {
  readonly strings: readonly string[];
  readonly scopes: Scope[] = [];
  readonly bindings: Binding[] = [];
  /** By expression: its value, and the role that it was found in. */
  readonly values: (Value | undefined)[];
  readonly valueRoles: Uint8Array;
  #roles: Uint8Array | undefined;
  /** The files that it includes directly. */
  imported: Unit[] | undefined;
  /** The files that it includes, directly or not. */
  included: Set<Unit> | undefined;

  /** `file` and `firstSymbol` number it in the snapshot; the prelude has -1 for both. */
  constructor(
    readonly program: Program,
    readonly path: string,
    readonly facts: Facts,
    readonly file: number,
    readonly firstSymbol: number,
  ) {
    this.strings = facts.strings.text.all;
    this.values = new Array(facts.exprs.op.length);
    this.valueRoles = new Uint8Array(facts.exprs.op.length);
  }

  get isPrelude(): boolean {
    return this.file < 0;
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

  /** The expressions that name a module. */
  moduleExprs(): Expr[] {
    const { op } = this.facts.exprs;
    const found = [];
    for (let at = op.indexOf(Op.Module); at >= 0; at = op.indexOf(Op.Module, at + 1)) {
      found.push(at);
    }
    return found;
  }
}

export class Table {
  readonly names = new Map<string, Binding[]>();
  readonly wildcards: Binding[] = [];
  /** What the wildcards stand for, as far as that has been worked out. */
  opened: { binding: Binding; value: ObjectValue }[] | undefined;
}

export class Scope {
  /** The names that only this scope sees. */
  own: Table | undefined;
  /** The module, namespace or type that it is a body of. */
  space: Space | undefined;
  readonly bindings: Binding[] = [];
  readonly children: Scope[] = [];
  readonly bases: { expr: Expr; line: number }[] = [];
  found: Map<string, Value>[] | undefined;

  constructor(
    readonly unit: Unit,
    readonly parent: Scope | undefined,
    readonly kind: number,
    readonly target: number,
    readonly symbol: number,
  ) {}
}

/** Something with members. It may have bodies in several files. */
export class Space {
  readonly table: Table = new Table();
  readonly scopes: Scope[] = [];
  children: Map<string, Space> | undefined;
  parent: Space | undefined;
  /** The definition of a named type or nested module. */
  binding: Binding | undefined;
  /** Of a module that is a file or directory. */
  path: string | undefined;
  unit: Unit | undefined;
  ancestors: ObjectValue[] | undefined;
  readonly asType: ObjectValue;
  readonly asInstance: ObjectValue;

  constructor(
    readonly program: Program,
    readonly kind: "module" | "namespace" | "type" | "opaque",
    readonly name: string,
  ) {
    this.asType = { kind: "object", space: this, args: [], static: true };
    this.asInstance = { kind: "object", space: this, args: [], static: false };
  }

  get isOutside(): boolean {
    return this.kind === "opaque" || this.unit?.isPrelude === true;
  }

  get typeParameters(): readonly string[] {
    return this.binding?.typeParameters ?? [];
  }

  child(name: string): Space {
    let child = (this.children ??= new Map()).get(name);
    if (!child) {
      this.children.set(name, child = new Space(this.program, "namespace", name));
      child.parent = this;
    }
    return child;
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
  parameters: readonly Value[] | undefined;
  /** The members that a function was given by assignment. */
  members: Space | undefined;
  isSettling = false;
  #typeParameters: string[] | undefined;

  constructor(readonly unit: Unit, row: number) {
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

  /** The body of a type. */
  get body(): Scope | undefined {
    const scope = this.unit.facts.symbols.scope[this.symbol];
    return scope ? this.unit.scopes[scope] : undefined;
  }

  get typeParameters(): readonly string[] {
    const { unit } = this;
    return this.#typeParameters ??= unit.list(unit.facts.symbols.typeParameters[this.symbol])
      .map((variable) => unit.strings[unit.facts.exprs.a[variable]]);
  }
}

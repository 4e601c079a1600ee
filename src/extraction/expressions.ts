/**
 * Builds a file's expressions: small recipes for what a name or value is, which the linker
 * evaluates. Types are expressions too; a type annotation stands for a value of that type.
 */
import type { Interner } from "../columns.ts";
import { Op } from "./facts.ts";

/** A row of the `exprs` table. */
export type Expr = number;

export const UNKNOWN: Expr = 0;
export const NOTHING: Expr = 1;

/** Equal expressions share a row, so each is stored and evaluated once. */
export class Expressions {
  readonly table = {
    op: [Op.Unknown, Op.Nothing] as number[],
    a: [0, 0],
    b: [0, 0],
    c: [0, 0],
  };
  /** The scope that names are looked up in. */
  scope = 0;
  #strings: Interner;
  #slots = new Int32Array(512);

  constructor(strings: Interner) {
    this.#strings = strings;
  }

  name(name: string): Expr {
    return this.make(Op.Name, this.#strings.intern(name), this.scope);
  }

  member(object: Expr, name: string): Expr {
    return this.make(Op.Member, object, this.#strings.intern(name), this.scope);
  }

  path(qualifier: Expr, name: string): Expr {
    return this.make(Op.Path, qualifier, this.#strings.intern(name), this.scope);
  }

  module(specifier: string): Expr {
    return this.make(Op.Module, this.#strings.intern(specifier));
  }

  global(): Expr {
    return this.make(Op.Global);
  }

  /** A value of a prelude type. */
  builtin(name: string, ...typeArguments: Expr[]): Expr {
    return this.instance(
      this.apply(this.make(Op.Builtin, this.#strings.intern(name)), typeArguments),
    );
  }

  /** The module or type whose body is `scope`. */
  owner(scope: number): Expr {
    return this.make(Op.Scope, scope);
  }

  self(scope: number): Expr {
    return this.make(Op.Self, scope);
  }

  super(scope: number, isStatic = false): Expr {
    return this.make(Op.Super, scope, Number(isStatic));
  }

  local(value: Expr, name: string): Expr {
    return this.make(Op.Local, value, this.#strings.intern(name));
  }

  named(value: Expr, name: string | undefined): Expr {
    return name === undefined ? value : this.make(Op.Named, value, this.#strings.intern(name));
  }

  call(callee: Expr, args: readonly Expr[] = []): Expr {
    return this.make(Op.Call, callee, this.list(args));
  }

  /** The result of a call that the source implies but does not spell, such as `__iter__()`. */
  method(object: Expr, name: string, args: readonly Expr[] = []): Expr {
    return object && this.call(this.member(object, name), args);
  }

  /** What an operator gives if the operand's type defines it, and otherwise the operand. */
  overloaded(operand: Expr, operator: string, args: readonly Expr[]): Expr {
    return operand && this.otherwise(this.method(operand, operator, args), operand);
  }

  instance(type: Expr): Expr {
    return type && this.make(Op.Instance, type);
  }

  typeOf(value: Expr): Expr {
    return value && this.make(Op.TypeOf, value);
  }

  apply(generic: Expr, typeArguments: readonly Expr[]): Expr {
    return typeArguments.length ? this.make(Op.Apply, generic, this.list(typeArguments)) : generic;
  }

  tuple(items: readonly Expr[]): Expr {
    return this.make(Op.Tuple, this.list(items));
  }

  /** The tuple's item at `position`. */
  item(tuple: Expr, position: number): Expr {
    return tuple && this.member(tuple, String(position));
  }

  either(first: Expr, second: Expr): Expr {
    if (first === second || second === NOTHING) return first;
    return first === NOTHING ? second : this.make(Op.Either, first, second);
  }

  /** Any one of the options. Past a handful, more options tell nothing and cost depth. */
  anyOf(options: readonly Expr[]): Expr {
    const distinct = [...new Set(options)].slice(0, 12);
    return distinct.length ? distinct.reduce((all, one) => this.either(all, one)) : UNKNOWN;
  }

  otherwise(preferred: Expr, fallback: Expr): Expr {
    return preferred ? this.make(Op.Otherwise, preferred, fallback) : fallback;
  }

  variable(name: string, bound: Expr = UNKNOWN): Expr {
    return this.make(Op.Variable, this.#strings.intern(name), bound);
  }

  function(
    parameters: readonly Expr[],
    result: Expr,
    required = parameters.length,
    variadic = false,
  ): Expr {
    return this.make(Op.Function, this.list(parameters), result, required * 2 + Number(variadic));
  }

  /** The parameter at `position` of a function type. */
  parameter(functionType: Expr, position: number): Expr {
    return functionType && this.make(Op.Parameter, functionType, position);
  }

  list(items: readonly Expr[]): Expr {
    let list = 0;
    for (let i = items.length - 1; i >= 0; i--) list = this.make(Op.List, items[i], list);
    return list;
  }

  /** The name inside `Name<T>` or inside a value of that type. */
  head(expr: Expr): Expr {
    const { op, a } = this.table;
    while (op[expr] === Op.Apply || op[expr] === Op.Instance) expr = a[expr];
    return expr;
  }

  make(op: number, a = 0, b = 0, c = 0): Expr {
    const slot = this.#slotOf(op, a, b, c);
    if (this.#slots[slot]) return this.#slots[slot];
    const { table } = this;
    const expr = table.op.push(op) - 1;
    table.a.push(a);
    table.b.push(b);
    table.c.push(c);
    this.#slots[slot] = expr;
    if (expr * 2 > this.#slots.length) this.#grow();
    return expr;
  }

  #slotOf(op: number, a: number, b: number, c: number): number {
    const { table } = this;
    const slots = this.#slots;
    const mask = slots.length - 1;
    const hash = Math.imul(
      Math.imul(Math.imul(a * 32 + op, 0x9e3779b1) ^ b, 0x85ebca6b) ^ c,
      0xc2b2ae35,
    );
    let slot = (hash ^ hash >>> 15) & mask;
    for (let row = slots[slot]; row; row = slots[slot = (slot + 1) & mask]) {
      if (table.a[row] === a && table.b[row] === b && table.op[row] === op && table.c[row] === c) {
        break;
      }
    }
    return slot;
  }

  #grow(): void {
    const { op, a, b, c } = this.table;
    this.#slots = new Int32Array(this.#slots.length * 4);
    for (let row = NOTHING + 1; row < op.length; row++) {
      this.#slots[this.#slotOf(op[row], a[row], b[row], c[row])] = row;
    }
  }
}

/** What an expression can turn out to be. */
import type { Expr } from "../extraction/expressions.ts";
import type { Unit } from "./program.ts";
import type { Binding } from "./scopes.ts";
import type { Space } from "./spaces.ts";

export type Value =
  | Failure
  | { kind: "nothing" }
  | ObjectValue
  | Declared
  | FunctionValue
  | Variable
  | { kind: "tuple"; items: readonly Value[]; names?: readonly (string | undefined)[] }
  | { kind: "union"; options: readonly Value[] };

/**
 * `unknown`: there is no telling. `missing`: the module or type is known and lacks the member.
 * `unbound`: nothing in the repository defines the name, so it comes from outside or from nowhere.
 */
export interface Failure {
  kind: "unknown" | "missing" | "unbound";
}

/** A module, namespace or type (`static`), or an instance of a type. */
export interface ObjectValue {
  kind: "object";
  space: Space;
  args: readonly Value[];
  static: boolean;
}

/** The definitions that a name leads to, before one is chosen or its value is asked for. */
export interface Declared {
  kind: "declared";
  bindings: readonly Binding[];
  /** What they were looked up on. */
  receiver: Value | undefined;
  typeArguments: readonly Value[] | undefined;
}

/** A lambda or function type. Its parts are evaluated on demand, then put through `environments`. */
export interface FunctionValue {
  kind: "function";
  unit: Unit;
  expr: Expr;
  environments: readonly Environment[];
}

/** A value whose type is a type parameter, or an associated type (`member`) of one. */
export interface Variable {
  kind: "variable";
  name: string;
  bound: Value;
  member: string | undefined;
}

/** Type arguments by the name of their parameter. */
export type Environment = Map<string, Value>;

/** The type parameter that stands for the receiver's own type. */
export const SELF = "<self>";

export const UNKNOWN: Failure = { kind: "unknown" };
export const MISSING: Failure = { kind: "missing" };
export const UNBOUND: Failure = { kind: "unbound" };
export const NOTHING: Value = { kind: "nothing" };

/** A larger union says too little to act on. */
const MAX_OPTIONS = 6;

export function isFailure(value: Value): value is Failure {
  return value.kind === "unknown" || value.kind === "missing" || value.kind === "unbound";
}

export function isOpaque(value: Value): value is ObjectValue {
  return value.kind === "object" && value.space.kind === "opaque";
}

/** Whether the repository or the prelude says what the value is. */
export function isInformative(value: Value): boolean {
  return !isFailure(value) && !isOpaque(value);
}

export function declared(bindings: readonly Binding[], receiver?: Value): Declared {
  return { kind: "declared", bindings, receiver, typeArguments: undefined };
}

export function object(space: Space, args: readonly Value[], isStatic = false): ObjectValue {
  if (args.length === 0) return isStatic ? space.asType : space.asInstance;
  return { kind: "object", space, args, static: isStatic };
}

export function variable(name: string, bound: Value, member?: string): Variable {
  return { kind: "variable", name, bound, member };
}

/** All that is known of a type parameter is its bound. */
export function concrete(value: Value): Value {
  while (value.kind === "variable") value = value.bound;
  return value;
}

export function optionsOf(value: Value): readonly Value[] {
  return value.kind === "union" ? value.options : [value];
}

export function union(values: readonly Value[]): Value {
  const options: Value[] = [];
  for (const value of values) {
    for (const option of optionsOf(value)) {
      if (option.kind === "nothing") continue;
      const twin = options.findIndex((other) => areAlike(option, other));
      if (twin < 0) options.push(option);
      else if (knownArguments(option) > knownArguments(options[twin])) options[twin] = option;
    }
  }
  if (options.length > MAX_OPTIONS) return UNKNOWN;
  return options.length > 1 ? { kind: "union", options } : options[0] ?? NOTHING;
}

/** A value of the type. */
export function instanceOf(type: Value): Value {
  return withStatic(type, false);
}

/** The type of the value. */
export function typeOf(value: Value): Value {
  return withStatic(value, true);
}

/** Whether something from the repository could be in the value, and so come back out of it. */
export function mayHoldInside(value: Value): boolean {
  switch (value.kind) {
    case "nothing":
    case "unbound":
      return false;
    case "object":
      return !value.space.isOutside || value.args.some(mayHoldInside);
    case "union":
      return value.options.some(mayHoldInside);
    default:
      return true;
  }
}

function withStatic(value: Value, isStatic: boolean): Value {
  switch (value.kind) {
    case "object":
      return value.static === isStatic ? value : object(value.space, value.args, isStatic);
    case "union":
      return union(value.options.map((option) => withStatic(option, isStatic)));
    case "variable": {
      const bound = withStatic(value.bound, isStatic);
      return bound === value.bound ? value : variable(value.name, bound, value.member);
    }
    default:
      return value;
  }
}

function areAlike(first: Value, second: Value): boolean {
  if (first === second) return true;
  if (first.kind === "object" && second.kind === "object") {
    return first.space === second.space && first.static === second.static;
  }
  if (first.kind === "declared" && second.kind === "declared") {
    return first.bindings[0] === second.bindings[0];
  }
  return first.kind === "variable" && second.kind === "variable" && first.name === second.name;
}

function knownArguments(value: Value): number {
  if (value.kind !== "object") return 0;
  return value.args.filter((arg) => !isFailure(arg) && arg.kind !== "nothing").length;
}

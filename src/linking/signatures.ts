/** Reads and compares the signatures of functions. */
import { Flag, Op, Role } from "../extraction/facts.ts";
import { ancestorsOf } from "./ancestors.ts";
import { settle } from "./evaluate.ts";
import { environmentFor, parameterTypes, substitute } from "./generics.ts";
import { callOperator } from "./members.ts";
import type { Unit } from "./program.ts";
import type { Binding } from "./scopes.ts";
import { concrete, declared, type FunctionValue, isFailure, type Value } from "./values.ts";

/** With `loosely`, a type parameter equals any type, as it does between an override and its base. */
export function sameParameters(first: Binding, second: Binding, loosely = false): boolean {
  const [ours, theirs] = [parametersOf(first), parametersOf(second)];
  return ours.length === theirs.length && ours.every((one, i) => sameType(one, theirs[i], loosely));
}

export function sameType(first: Value, second: Value, loosely: boolean): boolean {
  if (loosely && [first, second].some(({ kind }) => kind === "variable" || kind === "unknown")) {
    return true;
  }
  if (first.kind === "tuple" && second.kind === "tuple") {
    return first.items.length === second.items.length &&
      first.items.every((item, i) => sameType(item, second.items[i], loosely));
  }
  if (first.kind !== "object" || second.kind !== "object") return first.kind === second.kind;
  return first.space === second.space &&
    first.args.every((arg, i) => !second.args[i] || sameType(arg, second.args[i], loosely));
}

export function signatureOf({ unit, expr }: Binding): FunctionValue | undefined {
  if (unit.facts.exprs.op[expr] !== Op.Function) return undefined;
  return { kind: "function", unit, expr, environments: [] };
}

export function parametersOf(binding: Binding): readonly Value[] {
  const signature = signatureOf(binding);
  if (!signature) return [];
  const { inquiry } = binding.unit.program;
  if (inquiry.isProvisional) return parameterTypes(signature);
  if (binding.parametersIn !== inquiry) {
    binding.parameters = parameterTypes(signature);
    binding.parametersIn = inquiry;
  }
  return binding.parameters;
}

export function arityOf(
  { unit, expr }: { unit: Unit; expr: number },
): { required: number; count: number; variadic: boolean } {
  const { op, a, c } = unit.facts.exprs;
  if (op[expr] !== Op.Function) return { required: 0, count: 0, variadic: true };
  return {
    required: c[expr] >> 1,
    count: unit.list(a[expr]).length,
    variadic: (c[expr] & 1) === 1,
  };
}

export function takes(binding: Binding, argumentCount: number): boolean {
  const { required, count, variadic } = arityOf(binding);
  return argumentCount >= required && (variadic || argumentCount <= count);
}

/** The definitions behind a signature; the signature itself where it has none. */
export function bodiesOf(signature: Binding, all: readonly Binding[]): readonly Binding[] {
  if (!(signature.flags & Flag.Declaration)) return [signature];
  const siblings = all.filter((other) =>
    other.category === "function" && other.scope.space === signature.scope.space &&
    (other.flags & Flag.ReadOnly) === (signature.flags & Flag.ReadOnly)
  );
  let bodies = siblings.filter((other) => !(other.flags & Flag.Declaration));
  if (signature.unit.program.family.overloads) {
    const same = bodies.filter((body) => sameParameters(body, signature));
    const undeclared = bodies.filter((body) =>
      arityOf(body).count === arityOf(signature).count &&
      !siblings.some((other) => other.flags & Flag.Declaration && sameParameters(other, body))
    );
    bodies = same.length ? same : undeclared;
  }
  return bodies.length ? bodies : [signature];
}

/** The signature that calling a value has: a lambda's, a function's or a one-method interface's. */
export function functionOf(value: Value): FunctionValue | undefined {
  const target = concrete(value);
  if (isFailure(target)) return undefined;
  if (target.kind === "function") return target;
  if (target.kind === "union") return target.options.map(functionOf).find(Boolean);
  if (target.kind === "declared") {
    const signature = signatureOf(target.bindings[0]);
    return signature &&
      substitute(signature, environmentFor(target.bindings[0], target)) as FunctionValue;
  }
  if (target.kind !== "object") return undefined;
  // An expression tree is written as the lambda that it describes.
  if (isPreludeType(target, "Expression")) return target.args[0] && functionOf(target.args[0]);
  const { prelude } = target.space.program;
  const operator = callOperator(target, prelude);
  if (operator) {
    const callee = settle(operator, prelude);
    return callee.kind === "object" ? undefined : functionOf(callee);
  }
  if (target.space.binding?.kind !== "interface") return undefined;
  const members = ancestorsOf(target.space)
    .flatMap(({ space }) => [...space.table.all().values()].flat());
  const isUnimplemented = ({ name }: Binding) =>
    members.find((member) => member.name === name)!.flags & Flag.Abstract;
  const abstract = members
    .filter(({ flags, roles }) => flags & Flag.Abstract && roles & Role.Call)
    .filter(isUnimplemented);
  const isSingle = abstract.length > 0 && abstract.every(({ name }) => name === abstract[0].name);
  return isSingle ? functionOf(declared([abstract[0]], target)) : undefined;
}

export function isPreludeType(value: Value, name: string): boolean {
  return value.kind === "object" && value.space.isOutside && value.space.name === name;
}

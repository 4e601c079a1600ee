/** Chooses among the definitions that share a name: by arguments, then by what the caller sees. */
import { Flag, Op, Role, ScopeKind, Special } from "../extraction/facts.ts";
import { sharedDepth } from "../paths.ts";
import { environmentFor, parameterTypes, substitute } from "./generics.ts";
import { ancestorAs, ancestorsOf, callOperator, topType } from "./members.ts";
import { includes } from "./names.ts";
import type { Binding, Unit } from "./program.ts";
import { settle } from "./evaluate.ts";
import {
  concrete,
  type Declared,
  declared,
  type FunctionValue,
  isFailure,
  type ObjectValue,
  type Value,
} from "./values.ts";

/** How well an argument suits a parameter. The scores of a call's arguments are summed. */
export const MISMATCH = -100;
const FIT = {
  /** Nothing speaks for it or against it. */
  possible: 2,
  top: 3,
  null: 5,
  /** A base at any distance beats the top type, and each step costs one point. */
  base: 16,
  /** A type parameter takes the argument as it is, which beats converting it to a base. */
  generic: 17,
  exact: 20,
} as const;

/** A file or folder that is named for a platform other than Linux. */
export const OTHER_PLATFORM =
  /(^|[/_-])(win(32|64|dows)?|darwin|macos|osx|\w*bsd|kqueue|solaris|plan9|wasm|wasi)[/._-]/i;

export interface Choice {
  /** The signature that the arguments select. */
  signature: Binding;
  /** The definition that runs: the same, or the body of a declaration. */
  target: Binding;
  /** Other definitions that the call may be meant for. */
  rivals: Binding[];
  /** Nothing sets `target` apart from its rivals. */
  tied: boolean;
  /** The arguments do not suit even the best signature. */
  mismatched: boolean;
}

export function chooseFunction(
  reached: Declared,
  argumentsFor: (binding: Binding) => readonly (() => Value)[],
  caller: Unit,
): Choice {
  const all = reached.bindings;
  let best = highest(all, (binding) => precedence(binding, caller));
  let mismatched = false;
  if (all.length > 1 || caller.program.family.overloads) {
    const { typeArguments } = reached;
    const counted = best.filter((binding) =>
      takes(binding, argumentsFor(binding).length) &&
      (!typeArguments || binding.typeParameters.length >= typeArguments.length || all.length === 1)
    );
    mismatched = counted.length === 0;
    if (!mismatched) best = counted;
  }
  if (best.length > 1) {
    const scores = new Map(best.map((one) => [one, score(one, reached, argumentsFor(one))]));
    best = highest(best, (binding) => scores.get(binding)!);
    mismatched ||= scores.get(best[0])! < 0;
    best = highest(best, (binding) => -specificityCost(binding, argumentsFor(binding).length));
    best = withoutOverridden(best);
  }
  const variants = [...new Set(best.flatMap((signature) => bodiesOf(signature, all)))];
  const targets = preferred(variants, caller);
  const [target] = targets;
  const tied = targets.some((other) =>
    other.unit !== target.unit ||
    (caller.program.family.overloads || other.scope !== target.scope) &&
      !sameParameters(target, other)
  );
  const signature = best.find((binding) => binding.flags & Flag.Declaration) ?? target;
  // A macro hides a function only in the configurations that define it.
  const hidden = target.kind === "macro"
    ? all.filter(({ kind, flags }) => kind === "function" && !(flags & Flag.Declaration))
    : [];
  const rivals = [...targets.slice(1), ...preferred(hidden, caller)];
  return { signature, target, rivals, tied, mismatched };
}

/** What decides before the arguments do. */
function precedence({ kind, flags, scope }: Binding, caller: Unit): number {
  if (kind === "macro") return flags & Flag.Inactive ? -1 : 1;
  const isHidden = flags & Flag.Hidden && !scope.space?.scopes.some(({ unit }) => unit === caller);
  if (isHidden) return -2;
  // A type's own method comes before one that it has for an interface.
  return scope.kind === ScopeKind.Extension && scope.bases.length > 0 ? -1 : 0;
}

/** Of several definitions of one thing, those that `user` most plausibly means. */
export function preferred(bindings: readonly Binding[], user: Unit): readonly Binding[] {
  if (bindings.length < 2) return bindings;
  const criteria: ((binding: Binding) => number | boolean)[] = [
    ({ flags }) => !(flags & Flag.Declaration),
    ({ flags }) => !(flags & Flag.Inactive),
    ({ unit }) => unit === user,
    ({ unit }) => includes(user, unit),
    ({ unit }) => !OTHER_PLATFORM.test(unit.path),
    (binding) => sharesDeclaration(binding, user),
    ({ unit }) => sharedDepth(unit.path, user.path),
    ({ flags }) => !(flags & Flag.Test),
  ];
  return criteria.reduce(
    (left, rank) => highest(left, (binding) => Number(rank(binding))),
    bindings,
  );
}

/** Whether the definition's file and the user's include one prototype of it. */
function sharesDeclaration(binding: Binding, user: Unit): boolean {
  return binding.scope.space?.table.names.get(binding.name)?.some((other) =>
    other.flags & Flag.Declaration && includes(user, other.unit) &&
    includes(binding.unit, other.unit)
  ) ?? false;
}

function highest<T>(items: readonly T[], rank: (item: T) => number): readonly T[] {
  if (items.length < 2) return items;
  const ranks = items.map(rank);
  const top = ranks.reduce((a, b) => Math.max(a, b));
  return items.filter((_, i) => ranks[i] === top);
}

/** The definitions behind a signature; the signature itself where it has none. */
export function bodiesOf(signature: Binding, all: readonly Binding[]): readonly Binding[] {
  if (!(signature.flags & Flag.Declaration)) return [signature];
  const siblings = all.filter((other) =>
    other.category === "function" && other.scope.space === signature.scope.space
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

/** Candidates come nearest type first, so a later one with the same parameters is overridden. */
function withoutOverridden(bindings: readonly Binding[]): readonly Binding[] {
  return bindings.filter((binding, i) =>
    !bindings.slice(0, i).some((earlier) =>
      earlier.scope.space !== binding.scope.space && earlier.scope.space?.kind === "type" &&
      !(binding.flags & Flag.Extension) && sameParameters(earlier, binding, true)
    )
  );
}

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
  return binding.unit.program.provisional
    ? parameterTypes(signature)
    : binding.parameters ??= parameterTypes(signature);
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

function takes(binding: Binding, argumentCount: number): boolean {
  const { required, count, variadic } = arityOf(binding);
  return argumentCount >= required && (variadic || argumentCount <= count);
}

/** Between equal fits, the plainest signature wins: not variadic, not generic, no defaults used. */
function specificityCost(binding: Binding, argumentCount: number): number {
  if (!binding.unit.program.family.overloads) return 0;
  const { count, variadic } = arityOf(binding);
  return 4 * Number(variadic) + 2 * Number(count > argumentCount && !variadic) +
    Number(binding.typeParameters.length > 0) - (variadic ? count / 100 : 0);
}

function score(binding: Binding, reached: Declared, args: readonly (() => Value)[]): number {
  const environment = environmentFor(binding, reached);
  const parameters = parametersOf(binding);
  const { variadic } = arityOf(binding);
  let sum = 0;
  args.forEach((argument, i) => {
    const declaredType = parameters[Math.min(i, parameters.length - 1)];
    if (!declaredType) return;
    const parameter = substitute(declaredType, environment);
    const value = argument();
    const packed = variadic && i === parameters.length - 1 && i === args.length - 1 &&
      elementOf(value);
    // An array may be the whole variadic tail.
    sum += packed ? Math.max(fit(parameter, packed), fit(parameter, value)) : fit(parameter, value);
  });
  return sum;
}

function elementOf(value: Value): Value | undefined {
  return isPreludeType(value, "Array") ? (value as ObjectValue).args[0] : undefined;
}

function isPreludeType(value: Value, name: string): boolean {
  return value.kind === "object" && value.space.isOutside && value.space.name === name;
}

export function fit(parameter: Value, given: Value): number {
  if (given.kind === "union") {
    // Only what suits every option suits the whole.
    return Math.min(...given.options.map((option) => fit(parameter, option)));
  }
  const argument = concrete(given);
  if (argument.kind === "union") {
    return Math.max(...argument.options.map((one) => fit(parameter, one)));
  }
  if (argument.kind === "unknown" && given.kind === "variable" && parameter.kind === "variable") {
    return FIT.generic;
  }
  if (argument.kind === "unknown" || argument.kind === "missing") return FIT.possible;
  switch (parameter.kind) {
    case "union":
      return Math.max(...parameter.options.map((option) => fit(option, argument)));
    case "variable":
      // A literal that takes its type from the parameter gives a type parameter nothing to go on.
      if (argument.kind === "nothing" || isPreludeType(argument, "Untyped")) return FIT.possible;
      return fit(parameter.bound, argument) === MISMATCH ? MISMATCH : FIT.generic;
    case "function":
      return fitFunction(parameter, argument);
    case "object":
      return fitObject(parameter, argument);
    case "unbound":
      return argument.kind === "object" && isClosed(argument) ? MISMATCH : FIT.possible;
    case "tuple":
      return argument.kind === "tuple" ? FIT.exact : FIT.possible;
    default:
      return FIT.possible;
  }
}

function fitFunction(parameter: FunctionValue, argument: Value): number {
  if (argument.kind === "nothing") return FIT.null;
  if (argument.kind === "declared") return FIT.base;
  if (argument.kind === "function") {
    return arityOf(argument).count === arityOf(parameter).count ? FIT.exact : MISMATCH / 2;
  }
  return argument.kind === "object" && argument.space.kind !== "opaque" && !functionOf(argument)
    ? MISMATCH
    : FIT.possible;
}

function fitObject(parameter: ObjectValue, argument: Value): number {
  const { space } = parameter;
  const { program } = space;
  const isTop = space === topType(program);
  const unrelated = program.family.implicitConversions ? converts(parameter, argument) : MISMATCH;
  switch (argument.kind) {
    case "nothing":
      return isTop ? FIT.top : isPrimitive(parameter) ? MISMATCH : FIT.null;
    case "function":
    case "declared": {
      const signature = functionOf(parameter);
      if (signature) return fitFunction(signature, argument);
      return isTop ? FIT.possible - 1 : space.kind === "opaque" ? FIT.possible : unrelated;
    }
    case "object":
      break;
    default:
      return isTop
        ? FIT.top
        : space.isOutside && !isPrimitive(parameter)
        ? FIT.possible
        : unrelated;
  }
  const ancestors = ancestorsOf(argument.space);
  const distance = ancestors.findIndex((ancestor) => ancestor.space === space);
  if (distance >= 0) {
    const { args } = ancestorAs(argument, space)!;
    const inner = parameter.args.map((arg, i) => args[i] ? fit(arg, args[i]) : FIT.possible);
    if (inner.includes(MISMATCH)) return MISMATCH / 2;
    const detail = inner.reduce((sum, one) => sum + one, 0) / 100;
    return (distance ? Math.max(FIT.null + 1, FIT.base - distance) : FIT.exact) + detail;
  }
  if (isTop) return FIT.top;
  const mayExtend = space.kind === "opaque"
    ? !isClosed(argument) && !isPrimitive(argument)
    : space.isOutside && !isPrimitive(parameter) &&
      ancestors.some((one) => one.space.kind === "opaque");
  return mayExtend ? FIT.possible : unrelated;
}

/** A prelude names its primitives with `$` or `_`. */
function isPrimitive({ space }: ObjectValue): boolean {
  return space.isOutside && /^[$_]/.test(space.name);
}

/** Whether every ancestor of the type is in the repository. */
function isClosed({ space }: ObjectValue): boolean {
  return ancestorsOf(space).every((ancestor) => !ancestor.space.isOutside);
}

/** Whether the parameter's type has a constructor that takes the argument alone. */
function converts(parameter: ObjectValue, argument: Value): number {
  const constructors = parameter.space.table.names.get(Special.Constructor) ?? [];
  const accepts = (binding: Binding) => {
    const [first] = parametersOf(binding);
    if (!first || !takes(binding, 1) || first.kind !== "object") return false;
    return first.space !== parameter.space && ancestorAs(argument, first.space) !== undefined;
  };
  return constructors.some(accepts)
    ? FIT.null
    : parameter.space.isOutside
    ? MISMATCH / 2
    : MISMATCH;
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
  const { prelude } = target.space.program;
  const operator = callOperator(target, prelude);
  if (operator) {
    const callee = settle(operator, prelude);
    return callee.kind === "object" ? undefined : functionOf(callee);
  }
  if (target.space.binding?.kind !== "interface") return undefined;
  const abstract = ancestorsOf(target.space)
    .flatMap(({ space }) => [...space.table.names.values()].flat())
    .filter(({ flags, roles }) => flags & Flag.Abstract && roles & Role.Call);
  const isSingle = abstract.length > 0 && abstract.every(({ name }) => name === abstract[0].name);
  return isSingle ? functionOf(declared([abstract[0]], target)) : undefined;
}

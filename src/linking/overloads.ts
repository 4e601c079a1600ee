/** Chooses among the definitions that share a name: by arguments, then by what the caller sees. */
import { Flag, ScopeKind } from "../extraction/facts.ts";
import { fit, isStrict, isVague } from "./fit.ts";
import { environmentFor, substitute, unify } from "./generics.ts";
import { highest, preferred } from "./preference.ts";
import type { Binding, Program, Unit } from "./program.ts";
import {
  arityOf,
  bodiesOf,
  isPreludeType,
  parametersOf,
  sameParameters,
  sameType,
  takes,
} from "./signatures.ts";
import { type Declared, type ObjectValue, UNKNOWN, type Value } from "./values.ts";

export { fit, MISMATCH } from "./fit.ts";
export { OTHER_PLATFORM, preferred } from "./preference.ts";
export {
  arityOf,
  bodiesOf,
  functionOf,
  parametersOf,
  sameParameters,
  sameType,
  signatureOf,
} from "./signatures.ts";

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

type Arguments = readonly (() => Value)[];

/** A definition, with each argument set against its parameter. */
interface Match {
  binding: Binding;
  pairs: { parameter: Value; argument: Value; points: number }[];
  points: number;
  applies: boolean;
  /** It takes the last arguments one by one, and not as a whole collection. */
  spreads: boolean;
}

export function chooseFunction(
  reached: Declared,
  argumentsFor: (binding: Binding) => Arguments,
  caller: Unit,
): Choice {
  const { program } = caller;
  const all = reached.bindings;
  let best = highest(all, (binding) => precedence(binding, caller));
  let mismatched = false;
  if (all.length > 1 || program.family.overloads) {
    const counted = best.filter((binding) =>
      takes(binding, argumentsFor(binding).length) && takesTypeArguments(binding, reached)
    );
    mismatched = counted.length === 0;
    if (!mismatched) best = counted;
  }
  let contenders: readonly Binding[] = [];
  // Even a lone method gives way to an extension method if the arguments do not suit it.
  if (best.length > 1 || program.extensions.has(best[0].name)) {
    const matches = best.map((binding) => match(binding, reached, argumentsFor(binding)));
    const winners = bestMatches(matches, program);
    mismatched ||= !winners[0].applies;
    best = withoutOverridden(winners.map(({ binding }) => binding));
    if (isStrict(program)) {
      const open = matches.filter((other) => mayBeat(other, winners[0]));
      contenders = [...best, ...open.map(({ binding }) => binding)];
    }
  }
  const variants = [...new Set(best.flatMap((signature) => bodiesOf(signature, all)))];
  const targets = preferred(variants, caller);
  const [target] = targets;
  contenders = contenders.filter((other) => !sameParameters(other, target));
  const tied = contenders.length > 0 ||
    targets.some((other) =>
      other.unit !== target.unit ||
      (program.family.overloads || other.scope !== target.scope) && !sameParameters(target, other)
    );
  const signature = best.find((binding) => binding.flags & Flag.Declaration) ?? target;
  // A macro hides a function only in the configurations that define it.
  const hidden = target.kind === "macro"
    ? all.filter(({ kind, flags }) => kind === "function" && !(flags & Flag.Declaration))
    : [];
  const rivals = [...new Set([...targets.slice(1), ...contenders, ...preferred(hidden, caller)])];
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

function takesTypeArguments(binding: Binding, { typeArguments, bindings }: Declared): boolean {
  if (!typeArguments) return true;
  const surplus = binding.typeParameters.length - typeArguments.length;
  return isStrict(binding.unit.program) ? surplus === 0 : surplus >= 0 || bindings.length === 1;
}

function match(binding: Binding, reached: Declared, args: Arguments): Match {
  const strict = isStrict(binding.unit.program);
  const environment = environmentFor(binding, reached);
  const parameters = parametersOf(binding);
  const last = parameters.length - 1;
  let spreads = arityOf(binding).variadic;
  const pairs = (last < 0 ? [] : args).map((evaluate, i) => {
    const declaredType = parameters[Math.min(i, last)];
    const parameter = substitute(declaredType, environment);
    const argument = evaluate();
    let points = fit(parameter, argument);
    const whole = spreads && i === last && i === args.length - 1 && elementOf(argument);
    if (whole && fit(parameter, whole) >= (strict ? 0 : points)) {
      points = fit(parameter, whole);
      spreads = false;
    }
    // The receiver of an extension method settles the type parameters that it mentions.
    if (i === 0 && binding.flags & Flag.Extension && declaredType.kind === "object") {
      unify(declaredType, argument, environment);
    }
    return { parameter, argument, points };
  });
  const points = pairs.reduce((sum, pair) => sum + pair.points, 0);
  const applies = strict ? pairs.every((pair) => pair.points >= 0) : points >= 0;
  return { binding, pairs, points, applies, spreads };
}

function elementOf(value: Value): Value | undefined {
  const isCollection = ["Array", "Untyped", "Span", "ReadOnlySpan"]
    .some((name) => isPreludeType(value, name));
  return isCollection ? (value as ObjectValue).args[0] ?? UNKNOWN : undefined;
}

function bestMatches(matches: readonly Match[], program: Program): readonly Match[] {
  let best = highest(matches, ({ applies }) => Number(applies));
  best = highest(best, ({ points }) => points);
  if (!program.family.overloads) return best;
  best = highest(best, (one) => -complexity(one));
  if (!isStrict(program)) return best;
  const narrowest = best.filter((one) => !best.some((other) => isNarrower(other, one)));
  return narrowest.length ? narrowest : best;
}

/** Between equal fits, the plainest signature wins: not variadic, not generic, no defaults used. */
function complexity({ binding, pairs, spreads }: Match): number {
  const { count, variadic } = arityOf(binding);
  return 4 * Number(spreads) + 2 * Number(count > pairs.length && !variadic) +
    Number(binding.typeParameters.length > 0) - (variadic ? count / 100 : 0);
}

/** Whether `second` takes whatever `first` does, and more. This decides where `null` goes. */
function isNarrower(first: Match, second: Match): boolean {
  const passesTo = (from: Match, to: Match) =>
    from.pairs.every(({ parameter }, i) => fit(to.pairs[i]?.parameter ?? UNKNOWN, parameter) >= 0);
  return passesTo(first, second) && !passesTo(second, first);
}

/** Whether the two differ in a parameter whose argument is too little known to tell them apart. */
function mayBeat(other: Match, winner: Match): boolean {
  return other.applies && other.pairs.some(({ parameter, argument, points }, i) => {
    const chosen = winner.pairs[i];
    return chosen && points >= chosen.points - 1 && isVague(argument) &&
      !sameType(parameter, chosen.parameter, false);
  });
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

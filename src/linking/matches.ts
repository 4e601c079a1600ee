/** Sets a call's arguments against each overload, and compares the overloads by the outcome. */
import { Flag } from "../extraction/facts.ts";
import { boxOf, FIT, fit, isStrict, isTop, isVague } from "./fit.ts";
import {
  environmentFor,
  mentionsOpenVariable,
  parameterTypes,
  resultOf,
  substitute,
  unify,
} from "./generics.ts";
import { highest } from "./preference.ts";
import type { Program } from "./program.ts";
import type { Binding } from "./scopes.ts";
import { arityOf, functionOf, isPreludeType, parametersOf, sameType } from "./signatures.ts";
import {
  type Declared,
  isFailure,
  NOTHING,
  type ObjectValue,
  UNKNOWN,
  type Value,
} from "./values.ts";

/** By parameter. One that named arguments leave to its default has none. */
export type Arguments = readonly ((() => Value) | undefined)[];

/** A definition, with each argument set against its parameter. */
interface Match {
  binding: Binding;
  pairs: { parameter: Value; argument: Value; points: number }[];
  points: number;
  applies: boolean;
  /** It takes the last arguments one by one, and not as a whole collection. */
  spreads: boolean;
  /** The call names its type arguments. */
  explicit: boolean;
}

export function match(binding: Binding, reached: Declared, args: Arguments): Match {
  const strict = isStrict(binding.unit.program);
  const environment = environmentFor(binding, reached);
  const parameters = parametersOf(binding);
  const last = parameters.length - 1;
  let spreads = arityOf(binding).variadic;
  const pairs = (last < 0 ? [] : args).map((evaluate, i) => {
    const declaredType = parameters[Math.min(i, last)];
    const parameter = substitute(declaredType, environment);
    let argument = evaluate?.() ?? NOTHING;
    let points = evaluate ? fit(parameter, argument) : 0;
    const isSettled = declaredType.kind === "variable" &&
      (environment.has(declaredType.name) || !binding.typeParameters.includes(declaredType.name));
    // A type parameter that the call cannot choose takes only its own values.
    if (strict && isSettled && parameter.kind === "variable" && argument.kind === "object") {
      points = Math.min(points, FIT.possible);
    }
    const isTail = spreads && i === last && i === args.length - 1;
    const item = isTail && itemOf(argument);
    if (isTail && strict && argument.kind === "nothing") {
      points = FIT.null;
      spreads = false;
    } else if (item && (strict ? fitsWhole(parameter, argument) : fit(parameter, item) >= points)) {
      points = fit(parameter, item);
      argument = item;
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
  return { binding, pairs, points, applies, spreads, explicit: Boolean(reached.typeArguments) };
}

/** The items of an argument that may be the whole variadic tail. */
function itemOf(value: Value): Value | undefined {
  const isCollection = ["Array", "Untyped", "Span", "ReadOnlySpan"]
    .some((name) => isPreludeType(value, name));
  return isCollection ? (value as ObjectValue).args[0] ?? UNKNOWN : undefined;
}

function fitsWhole(item: Value, collection: Value): boolean {
  return fit({ ...collection as ObjectValue, args: [item] }, collection) >= 0;
}

export function bestMatches(matches: readonly Match[], program: Program): readonly Match[] {
  let best = highest(matches, ({ applies }) => Number(applies));
  // Without phases, a type argument is never inferred from where the result goes.
  if (program.family.phasedOverloads) best = highest(best, (one) => -phaseOf(one));
  else if (isStrict(program)) best = highest(best, (one) => Number(isInferable(one)));
  best = highest(best, ({ points }) => points);
  if (!program.family.overloads) return best;
  best = highest(best, (one) => -complexity(one));
  if (!isStrict(program)) return best;
  const narrowest = best.filter((one) => !best.some((other) => isNarrower(other, one)));
  return narrowest.length ? narrowest : best;
}

/** An overload that may not apply at all does not keep a later phase from being tried. */
function phaseOf({ pairs, spreads }: Match): number {
  const isUnsure = pairs.some(({ argument, points }) =>
    points <= FIT.possible && !isVague(argument)
  );
  const boxes = pairs.some(({ parameter, argument }) =>
    argument.kind === "object" && !isVague(argument) && !boxOf(parameter) !== !boxOf(argument)
  );
  return isUnsure ? 3 : spreads ? 2 : Number(boxes);
}

/** Between equal fits, the plainest signature wins: not variadic, not generic, no defaults used. */
function complexity({ binding, pairs, spreads }: Match): number {
  const { count, variadic } = arityOf(binding);
  return 4 * Number(spreads) + 2 * Number(count > pairs.length && !variadic) +
    Number(binding.typeParameters.length > 0) - (spreads ? count / 100 : 0);
}

/** Whether `second` takes whatever `first` does, and more. This decides where `null` goes. */
function isNarrower(first: Match, second: Match): boolean {
  const passesTo = (from: Match, to: Match) =>
    from.pairs.every(({ parameter }, i) => fit(to.pairs[i]?.parameter ?? UNKNOWN, parameter) >= 0);
  return passesTo(first, second) && !passesTo(second, first);
}

/** Whether the two differ in a parameter whose argument is too little known to tell them apart. */
export function mayBeat(other: Match, winner: Match): boolean {
  if (!other.applies || other.pairs.length !== winner.pairs.length) return false;
  if (!isInferable(other) && isInferable(winner)) return false;
  const trails = other.pairs.some(({ points }, i) => points < winner.pairs[i].points - 1);
  return other.pairs.some(({ parameter, argument, points }, i) => {
    const chosen = winner.pairs[i];
    const isOpen = isVague(argument) || points === FIT.possible && chosen.points === FIT.possible;
    if (!isOpen || points < chosen.points - 1) return false;
    const [ours, theirs] = [chosen.parameter, parameter]
      .map((type) => argument.kind === "function" ? outputOf(type) : type);
    // A winner that takes anything here cannot lose to one that is worse here or elsewhere.
    return !(ours.kind === "variable" && (trails || isTop(theirs))) &&
      !sameType(ours, theirs, false);
  });
}

/** Whether the arguments speak of every type parameter, or the call names them. */
function isInferable({ binding, pairs, explicit }: Match): boolean {
  const { typeParameters, scope } = binding;
  if (explicit || typeParameters.length === 0) return true;
  const sources = parametersOf(binding).slice(0, pairs.length).map((parameter, i) => {
    const { argument } = pairs[i];
    const isUntypedLambda = argument.kind === "function" &&
      parameterTypes(argument).every(isFailure);
    return isUntypedLambda ? outputOf(parameter) : parameter;
  });
  return typeParameters.every((name) => {
    const others = [...typeParameters, ...scope.space?.typeParameters ?? []]
      .filter((other) => other !== name);
    const environment = new Map(others.map((other) => [other, UNKNOWN]));
    return sources.some((source) => mentionsOpenVariable(source, environment));
  });
}

/** What a function type returns. Any other type stands for itself. */
function outputOf(type: Value): Value {
  const signature = functionOf(type);
  return signature ? resultOf(signature) : type;
}

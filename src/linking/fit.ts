/** How well an argument suits a parameter. */
import { Flag, Special } from "../extraction/facts.ts";
import { ancestorAs, ancestorsOf, topType } from "./ancestors.ts";
import { environmentOf, parameterTypes, resultOf, substitute } from "./generics.ts";
import type { Program } from "./program.ts";
import type { Binding } from "./scopes.ts";
import {
  arityOf,
  functionOf,
  isPreludeType,
  parametersOf,
  signatureOf,
  takes,
} from "./signatures.ts";
import {
  concrete,
  type Declared,
  declared,
  type FunctionValue,
  isFailure,
  isOpaque,
  type ObjectValue,
  optionsOf,
  UNKNOWN,
  type Value,
} from "./values.ts";

/** Every score below 0 is a mismatch. Half of this is one that an unseen conversion may excuse. */
export const MISMATCH = -100;
export const FIT = {
  /** Nothing speaks for it or against it. */
  possible: 2,
  top: 3,
  converted: 4,
  null: 5,
  /** A base at any distance beats the top type, and each step costs one point. */
  base: 16,
  /** A type parameter takes the argument as it is, which beats converting it to a base. */
  generic: 17,
  exact: 20,
} as const;

/** The weight of what only breaks ties: type arguments, and what a lambda returns. */
const DETAIL = 1 / 128;

/**
 * The name of a type's implicit conversions. Each is a function from its parameter, or without one
 * from the type itself.
 */
const CONVERSION = "$convert";

/** Whether overloads are told apart by types that convert only in ways that the linker sees. */
export function isStrict({ family }: Program): boolean {
  return Boolean(family.overloads && !family.implicitConversions);
}

/** Whether too little is known of an argument, or of what it returns, to rule a parameter out. */
export function isVague(given: Value): boolean {
  if (given.kind === "union") return given.options.some(isVague);
  if (given.kind === "function") return isVague(resultOf(given));
  const isWrapper = ["Async", "Array", "Untyped"].some((name) => isPreludeType(given, name));
  if (isWrapper) return isVague((given as ObjectValue).args[0] ?? UNKNOWN);
  return isFailure(given) || isUnnamed(given);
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
  if (argument.kind === "unknown" && given.kind === "variable") {
    if (parameter.kind === "variable") return FIT.generic;
    if (isTop(parameter)) return FIT.top;
  }
  if (argument.kind === "unknown" || argument.kind === "missing") return FIT.possible;
  switch (parameter.kind) {
    case "union":
      return Math.max(...parameter.options.map((option) => fit(option, argument)));
    case "variable":
      return fitVariable(parameter.bound, argument);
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

function fitVariable(bound: Value, argument: Value): number {
  // A literal that takes its type from the parameter gives a type parameter nothing to go on.
  if (argument.kind === "nothing" || isPreludeType(argument, "Untyped")) return FIT.possible;
  if (argument.kind !== "object" || !isStrict(argument.space.program)) {
    return fit(bound, argument) === MISMATCH ? MISMATCH : FIT.generic;
  }
  const value = boxOf(argument) ?? argument;
  // A prelude lists only some of the interfaces that its simple types have.
  const isSimple = value.kind === "object" &&
    (isValueType(value) || boxOf(argument) !== undefined || isPreludeType(value, "String"));
  const bounds = optionsOf(bound).map((one) =>
    isFailure(one) || isSimple && isOpaque(one) ? FIT.top : fitUnconverted(one, value)
  );
  // A bound that may not hold must not beat an overload that surely applies.
  if (Math.min(...bounds) <= FIT.possible) return Math.min(...bounds);
  const isErased = argument.space.program.family.phasedOverloads;
  if (isErased && value === argument) return Math.max(FIT.top, ...bounds) + DETAIL;
  const points = value === argument && !isUnnamed(argument) ? FIT.generic : FIT.top;
  return points + Math.max(...bounds) * DETAIL;
}

function fitFunction(parameter: FunctionValue, argument: Value): number {
  const strict = isStrict(parameter.unit.program);
  switch (argument.kind) {
    case "nothing":
      return FIT.null;
    case "declared":
      return strict ? fitMethods(parameter, argument) : FIT.base;
    case "function":
      if (strict) return fitLambda(parameter, argument);
      return arityOf(argument).count === arityOf(parameter).count ? FIT.exact : MISMATCH / 2;
    case "object":
      return isOpaque(argument) || functionOf(argument) ? FIT.possible : MISMATCH;
    default:
      return FIT.possible;
  }
}

function fitLambda(parameter: FunctionValue, lambda: FunctionValue): number {
  const { count, variadic } = arityOf(lambda);
  if (!variadic && count !== arityOf(parameter).count) return MISMATCH;
  const given = parameterTypes(parameter);
  if (parameterTypes(lambda).some((own, i) => given[i] && fit(own, given[i]) < 0)) return MISMATCH;
  return fitResult(resultOf(parameter), resultOf(lambda));
}

/** The best fit of any method that a name stands for. */
function fitMethods(parameter: FunctionValue, { bindings, receiver }: Declared): number {
  const given = parameterTypes(parameter);
  const isUnbound = receiver?.kind === "object" && receiver.static;
  return Math.max(...bindings.map((binding) => {
    const signature = functionOf(declared([binding], receiver));
    if (!signature || binding.unit.isPrelude || binding.flags & Flag.Extension) return FIT.exact;
    // An instance method that is named through its type takes its receiver first.
    const skipped = Number(isUnbound && !(binding.flags & Flag.Static));
    const args = given.slice(skipped);
    const fits = takes(binding, given.length - skipped) &&
      parameterTypes(signature).every((own, i) => !args[i] || fit(own, args[i]) >= 0);
    return fits ? fitResult(resultOf(parameter), resultOf(signature)) : MISMATCH;
  }));
}

/** A result may be thrown away, but a parameter that keeps it is preferred. */
function fitResult(wanted: Value, result: Value): number {
  if (wanted.kind === "nothing") return FIT.exact;
  const points = result.kind === "nothing" ? MISMATCH : fit(wanted, result);
  return points < 0 ? MISMATCH : FIT.exact + points * DETAIL;
}

function fitObject(parameter: ObjectValue, argument: Value): number {
  const { space } = parameter;
  switch (argument.kind) {
    case "nothing":
      return isTop(parameter) ? FIT.top : isValueType(parameter) ? MISMATCH : FIT.null;
    case "function":
    case "declared": {
      const signature = functionOf(parameter);
      if (signature) return fitFunction(signature, argument);
      if (isTop(parameter)) return FIT.possible - 1;
      const mayBeFunction = space.kind === "opaque" ||
        space.binding?.kind === "interface" && !isClosed(parameter);
      return mayBeFunction ? FIT.possible : fitConverted(parameter, argument);
    }
    case "object": {
      const points = fitSubtype(parameter, argument);
      return points === MISMATCH ? fitConverted(parameter, argument) : points;
    }
    default:
      if (isTop(parameter)) return FIT.top;
      return space.isOutside &&
          (!isPrimitive(parameter) || isStrict(space.program) && isFailure(argument))
        ? FIT.possible
        : fitConverted(parameter, argument);
  }
}

/** Conversions neither follow each other nor meet a bound, which also keeps them from recurring. */
function fitUnconverted(parameter: Value, given: Value): number {
  if (parameter.kind !== "object") return fit(parameter, given);
  const points = optionsOf(concrete(given)).map((argument) =>
    argument.kind === "object" ? fitSubtype(parameter, argument) : fit(parameter, argument)
  );
  return given.kind === "union" ? Math.min(...points) : Math.max(...points);
}

function fitSubtype(parameter: ObjectValue, argument: ObjectValue): number {
  const { space } = parameter;
  const strict = isStrict(space.program);
  const ancestors = ancestorsOf(argument.space);
  const distance = ancestors.findIndex((ancestor) => ancestor.space === space);
  if (distance >= 0) {
    const { args } = ancestorAs(argument, space)!;
    const inner = parameter.args.map((arg, i) =>
      !args[i] ? FIT.possible : strict ? fitTypeArgument(arg, args[i], argument) : fit(arg, args[i])
    );
    if (inner.includes(MISMATCH)) return strict ? MISMATCH : MISMATCH / 2;
    const detail = inner.reduce((sum, one) => sum + one, 0) * DETAIL;
    return (distance ? Math.max(FIT.null + 1, FIT.base - distance) : FIT.exact) + detail;
  }
  if (isTop(parameter)) return FIT.top;
  if (strict && isUnnamed(argument)) {
    // A static member of a type from outside is most often a value of that type.
    if (argument.static && argument.space.name.startsWith(`${space.name}.`)) return FIT.base;
    return isInside(parameter) && argument.args.length === 0 ? MISMATCH : FIT.possible;
  }
  const mayExtend = space.kind === "opaque"
    ? !isClosed(argument) && !isPrimitive(argument)
    : space.isOutside && !isPrimitive(parameter) && !(strict && isSealed(parameter)) &&
      ancestors.some((one) => one.space.kind === "opaque");
  return mayExtend ? FIT.possible : MISMATCH;
}

/** A list of `int` is no list of `long`, though each of its items converts. */
function fitTypeArgument(wanted: Value, item: Value, holder: ObjectValue): number {
  if (isPreludeType(holder, "Untyped")) return fit(wanted, item);
  if (isPreludeType(holder, "Async")) {
    return item.kind === "nothing" ? MISMATCH : fit(wanted, item);
  }
  const box = boxOf(item);
  const isArray = isPreludeType(holder, "Array");
  if (box && isArray && wanted.kind === "variable") return MISMATCH;
  // A type argument that was inferred from a primitive is its box.
  const given = box && !isArray && !boxOf(wanted) ? box : item;
  if (wanted.kind !== "object" || given.kind !== "object") return fitUnconverted(wanted, given);
  if (isUnnamed(given)) return FIT.possible;
  if (wanted.space !== given.space && (isPrimitive(wanted) || isPrimitive(given))) return MISMATCH;
  const points = fitSubtype(wanted, given);
  // A type that only takes values in, such as a comparer, suits the other way round.
  return points < 0 && (isTop(given) || ancestorAs(wanted, given.space)) ? FIT.possible : points;
}

/** By a declared conversion, or where the language allows it by a constructor. */
function fitConverted(parameter: ObjectValue, argument: Value): number {
  const { space } = parameter;
  if (space.program.family.implicitConversions) {
    const accepts = (binding: Binding) => {
      const [first] = parametersOf(binding);
      if (!first || !takes(binding, 1) || first.kind !== "object") return false;
      return first.space !== space && ancestorAs(argument, first.space) !== undefined;
    };
    const takesAnything = (binding: Binding) =>
      takes(binding, 1) && binding.typeParameters.length > 0 &&
      parametersOf(binding)[0]?.kind === "variable";
    const constructors = space.table.get(Special.Constructor) ?? [];
    if (constructors.some(accepts)) return FIT.null;
    if (constructors.some(takesAnything)) return FIT.possible - 1;
    return space.isOutside ? MISMATCH / 2 : MISMATCH;
  }
  if (argument.kind !== "object" || !isStrict(space.program)) return MISMATCH;
  let best: number = MISMATCH;
  for (const holder of [argument, parameter]) {
    for (const signature of conversionsOf(holder)) {
      const [source = holder] = parameterTypes(signature);
      const points = Math.min(
        fitUnconverted(source, argument),
        fitUnconverted(parameter, resultOf(signature)),
      );
      best = Math.max(best, points > FIT.possible ? FIT.converted + points * DETAIL : points);
    }
  }
  return best;
}

/** The class that stands in for a primitive where only an object will do. */
export function boxOf(value: Value): Value | undefined {
  if (value.kind !== "object" || !isPrimitive(value)) return undefined;
  const [conversion] = conversionsOf(value);
  return conversion && resultOf(conversion);
}

function conversionsOf(type: ObjectValue): FunctionValue[] {
  return (type.space.table.get(CONVERSION) ?? [])
    .flatMap((binding) => signatureOf(binding) ?? [])
    .map((signature) => substitute(signature, environmentOf(type)) as FunctionValue);
}

export function isTop(type: Value): boolean {
  return type.kind === "object" && type.space === topType(type.space.program);
}

/** A prelude names its primitives with `$` or `_`. */
function isPrimitive({ space }: ObjectValue): boolean {
  return space.isOutside && /^[$_]/.test(space.name);
}

/** Whether `null` is no value of the type. A struct of the repository may be declared nullable. */
function isValueType(type: ObjectValue): boolean {
  const { space } = type;
  return isPrimitive(type) ||
    isStrict(space.program) && space.isOutside && space.binding?.kind === "struct";
}

/** Whether nothing extends a type of the prelude. */
function isSealed(type: ObjectValue): boolean {
  const { name, binding } = type.space;
  return ["String", "Array"].includes(name) || binding?.kind === "struct" ||
    binding?.kind === "type";
}

/** A value that came from outside as a member or a result, so that not even its type's name is known. */
function isUnnamed(value: Value): boolean {
  return value.kind === "object" && isOpaque(value) && /^$|\./.test(value.space.name);
}

/** Whether a type is the repository's or has one of its types as an argument. */
function isInside(type: Value): boolean {
  return type.kind === "object" && (!type.space.isOutside || type.args.some(isInside));
}

/** Whether every ancestor of the type is in the repository. */
function isClosed({ space }: ObjectValue): boolean {
  return ancestorsOf(space).every((ancestor) => !ancestor.space.isOutside);
}

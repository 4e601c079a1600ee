/** Works out type arguments and puts them in place of their parameters. */
import { Role, ScopeKind } from "../extraction/facts.ts";
import { ancestorAs } from "./ancestors.ts";
import { settle, valueOf } from "./evaluate.ts";
import { findInType } from "./members.ts";
import type { Binding } from "./scopes.ts";
import { functionOf } from "./signatures.ts";
import {
  concrete,
  type Declared,
  type Environment,
  type FunctionValue,
  instanceOf,
  isFailure,
  object,
  type ObjectValue,
  SELF,
  typeOf,
  union,
  UNKNOWN,
  type Value,
  variable,
} from "./values.ts";

/** Types that nest deeper come from recursion, and are cut off. */
const MAX_NESTING = 8;

/** An object's type arguments by name. */
export function environmentOf({ space, args }: ObjectValue): Environment {
  return zip(space.typeParameters, args, new Map());
}

/** What is known of the type parameters in a definition, from how it was reached. */
export function environmentFor(binding: Binding, reached: Declared): Environment {
  const environment: Environment = new Map();
  const { receiver, typeArguments } = reached;
  const { scope } = binding;
  if (receiver) {
    const holder = scope.space && ancestorAs(receiver, scope.space);
    if (scope.kind === ScopeKind.Extension) {
      unify(valueOf(scope.unit, scope.target, Role.Type), holder ?? receiver, environment);
    }
    if (holder && (scope.kind !== ScopeKind.Extension || environment.size === 0)) {
      zip(holder.space.typeParameters, holder.args, environment);
    }
    // Through a bare generic type, `Self` stays open so that the arguments can complete it.
    const isBare = receiver === scope.space?.asType && scope.space.typeParameters.length > 0;
    if (!isBare) environment.set(SELF, instanceOf(receiver));
  }
  return zip(binding.typeParameters, typeArguments ?? [], environment);
}

function zip(names: readonly string[], args: readonly Value[], into: Environment): Environment {
  for (let i = 0; i < names.length && i < args.length; i++) {
    if (args[i].kind !== "unknown") into.set(names[i], args[i]);
  }
  return into;
}

export function substitute(value: Value, environment: Environment, depth = 0): Value {
  if (environment.size === 0) return value;
  if (depth > MAX_NESTING) return UNKNOWN;
  const inner = (part: Value) => substitute(part, environment, depth + 1);
  switch (value.kind) {
    case "variable": {
      const argument = environment.get(value.name);
      if (!argument) {
        const bound = inner(value.bound);
        return bound === value.bound ? value : variable(value.name, bound, value.member);
      }
      if (value.member !== undefined) {
        return associatedType(argument, value.member) ?? inner(value.bound);
      }
      const bound = concrete(value);
      if (argument.kind === "variable" && concrete(argument).kind === "unknown") {
        return variable(argument.name, inner(bound), argument.member);
      }
      return bound.kind === "object" && bound.static ? typeOf(argument) : argument;
    }
    case "object":
      return value.args.length ? object(value.space, value.args.map(inner), value.static) : value;
    case "tuple":
      return { ...value, items: value.items.map(inner) };
    case "union":
      return union(value.options.map(inner));
    case "function":
      return value.environments.length > MAX_NESTING
        ? value
        : { ...value, environments: [...value.environments, environment] };
    default:
      return value;
  }
}

function associatedType(owner: Value, name: string): Value | undefined {
  const target = concrete(owner);
  if (target.kind !== "object") return undefined;
  const { prelude } = target.space.program;
  const member = findInType(target, name, Role.Type, prelude);
  return member && instanceOf(settle(member, prelude));
}

/** Learns the type parameters in `pattern` from a value of that type. The first lesson holds. */
export function unify(pattern: Value, actual: Value, environment: Environment, depth = 0): void {
  if (isFailure(actual) && actual.kind !== "unbound" || actual.kind === "nothing") return;
  if (depth > MAX_NESTING) return;
  const inner = (part: Value, of: Value | undefined) =>
    of && unify(part, of, environment, depth + 1);
  switch (pattern.kind) {
    case "variable": {
      if (pattern.member !== undefined || environment.has(pattern.name)) return;
      const bound = concrete(pattern);
      environment.set(
        pattern.name,
        bound.kind === "object" && bound.static ? instanceOf(actual) : actual,
      );
      inner(pattern.bound, actual);
      return;
    }
    case "object": {
      if (pattern.args.length === 0) return;
      const target = concrete(actual);
      const isFunction = target.kind === "function" || target.kind === "declared";
      const signature = (isFunction || target.kind === "object" && target.static) &&
        functionOf(pattern);
      if (signature) inner(signature, target);
      if (signature || isFunction) return;
      const args = target.kind === "tuple"
        ? [union(target.items)]
        : ancestorAs(target, pattern.space)?.args;
      pattern.args.forEach((arg, i) => inner(arg, args?.[i]));
      return;
    }
    case "tuple":
      if (actual.kind === "tuple") pattern.items.forEach((item, i) => inner(item, actual.items[i]));
      return;
    case "union": {
      // In `T | List<T>` the more specific option speaks first.
      const options = pattern.options.toSorted((a, b) =>
        +(a.kind === "variable") - +(b.kind === "variable")
      );
      for (const option of options) inner(option, actual);
      return;
    }
    case "function": {
      const result = resultOf(pattern);
      const target = concrete(actual);
      if (!mentionsOpenVariable(result, environment)) return;
      const given = target.kind === "object" && target.static ? undefined : functionOf(target);
      inner(
        result,
        given ? resultOf(given) : target.kind === "object" ? instanceOf(target) : undefined,
      );
    }
  }
}

/** Whether the value has a type parameter that the environment does not give. */
export function mentionsOpenVariable(value: Value, environment: Environment, depth = 0): boolean {
  const inner = (part: Value) => mentionsOpenVariable(part, environment, depth + 1);
  if (depth > MAX_NESTING) return false;
  switch (value.kind) {
    case "variable":
      return !environment.has(value.name);
    case "object":
      return value.args.some(inner);
    case "tuple":
      return value.items.some(inner);
    case "union":
      return value.options.some(inner);
    case "function":
      return inner(resultOf(value)) || parameterTypes(value).some(inner);
    default:
      return false;
  }
}

export function resultOf(signature: FunctionValue): Value {
  return partOf(signature, signature.unit.facts.exprs.b[signature.expr]);
}

export function parameterTypes(signature: FunctionValue): Value[] {
  const { unit, expr } = signature;
  return unit.list(unit.facts.exprs.a[expr]).map((parameter) => partOf(signature, parameter));
}

function partOf({ unit, environments }: FunctionValue, part: number): Value {
  let value = valueOf(unit, part, Role.Value);
  for (const environment of environments) value = substitute(value, environment);
  return value;
}

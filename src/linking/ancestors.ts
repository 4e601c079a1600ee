/** What a type is: itself as its body sees it, and its bases in lookup order. */
import { Role, ScopeKind } from "../extraction/facts.ts";
import { valueOf } from "./evaluate.ts";
import { environmentOf, substitute } from "./generics.ts";
import { Conclusion } from "./inquiry.ts";
import { inPrelude } from "./names.ts";
import { FINAL_ROUND } from "./placement.ts";
import type { Program } from "./program.ts";
import type { Scope } from "./scopes.ts";
import type { Space } from "./spaces.ts";
import {
  concrete,
  isFailure,
  object,
  type ObjectValue,
  optionsOf,
  SELF,
  UNKNOWN,
  type Value,
  variable,
} from "./values.ts";

/** Far more than a real type has. It keeps a generated chain of bases from costing its square. */
const MAX_ANCESTORS = 200;

export function asInstance(value: Value): Value {
  const type = concrete(value);
  return type.kind === "object" && type.static ? object(type.space, type.args) : value;
}

/** The type itself, then its bases in the order that members are looked for. */
export function ancestorsOf(space: Space): readonly ObjectValue[] {
  const { program } = space;
  const conclusion = space.ancestors[FINAL_ROUND - program.round] ??= new Conclusion();
  return conclusion.known(program) ??
    conclusion.reach(program, [ownType(space)], () => [ownType(space), ...basesInOrder(space)]);
}

function basesInOrder(space: Space): ObjectValue[] {
  const all: ObjectValue[] = [];
  for (const base of space.table.inheriting.flatMap(basesOf)) {
    const environment = environmentOf(base);
    for (const ancestor of ancestorsOf(base.space)) {
      if (ancestor.space === space) continue;
      all.push(
        ancestor.space === base.space ? base : substitute(ancestor, environment) as ObjectValue,
      );
    }
  }
  if (space.program.family.embedding) return shallowestFirst(space, all);
  // A base that several others share comes after all of them.
  const last = new Map(all.map(({ space }, position) => [space, position]));
  return all.filter(({ space }, position) => last.get(space) === position).slice(0, MAX_ANCESTORS);
}

/** Of the members that embedded types promote, the least deeply nested wins. */
function shallowestFirst(space: Space, ancestors: readonly ObjectValue[]): ObjectValue[] {
  const order = new Set([space]);
  for (const outer of order) {
    for (const base of outer.table.inheriting.flatMap(basesOf)) order.add(base.space);
  }
  return [...order].flatMap((next) => ancestors.find(({ space }) => space === next) ?? []);
}

export function basesOf(scope: Scope): ObjectValue[] {
  return scope.bases.flatMap(({ expr }) => baseAt(scope, expr));
}

export function baseAt({ unit }: Scope, expr: number): ObjectValue[] {
  return optionsOf(valueOf(unit, expr, Role.Type)).flatMap((option) => {
    const base = concrete(option);
    if (base.kind === "object") return [object(base.space, base.args)];
    return isFailure(base) ? [unit.program.outside("").asInstance] : [];
  });
}

/** The value seen as one of its ancestors, with that ancestor's type arguments. */
export function ancestorAs(value: Value, space: Space): ObjectValue | undefined {
  const target = concrete(value);
  if (target.kind === "union") {
    return target.options.map((option) => ancestorAs(option, space)).find(Boolean);
  }
  if (target.kind !== "object") return undefined;
  if (target.space === space) return target;
  const ancestor = ancestorsOf(target.space).find((ancestor) => ancestor.space === space);
  return ancestor && substitute(ancestor, environmentOf(target)) as ObjectValue;
}

/** An instance of a type as its own body sees it. */
function ownType(space: Space): ObjectValue {
  const { binding } = space;
  if (!binding?.typeParameters.length) return space.asInstance;
  return object(space, space.typeParameters.map((name) => variable(name, UNKNOWN)));
}

/** `this` in the body of a type or extension. */
export function selfOf(scope: Scope): Value {
  const { unit, space } = scope;
  if (scope.kind === ScopeKind.Extension && (!space || space.kind !== "namespace")) {
    const target = asInstance(valueOf(unit, scope.target, Role.Type));
    return target.kind === "object" ? variable(SELF, target) : target;
  }
  if (!space) return UNKNOWN;
  const { binding } = space;
  const parameters = binding && !binding.unit.isPrelude
    ? binding.unit.list(binding.unit.facts.symbols.typeParameters[binding.symbol])
      .map((parameter) => valueOf(binding.unit, parameter, Role.Type))
    : ownType(space).args;
  return variable(SELF, object(space, parameters));
}

/** A value of a prelude type. Without that type, an unknown value from outside. */
export function builtin(program: Program, name: string, args: readonly Value[] = []): Value {
  const type = inPrelude(program, name, Role.Type);
  const space = type?.kind === "declared" ? type.bindings[0].body?.space : undefined;
  return object(space ?? program.outside(name), args);
}

export function topType(program: Program): Space | undefined {
  const { topType } = program.family;
  return topType ? (builtin(program, topType) as ObjectValue).space : undefined;
}

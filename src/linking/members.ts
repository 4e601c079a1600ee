/** Finds a member of a value: through its type's bases, extensions and wrappers. */
import { Flag, Role, ScopeKind, Special } from "../extraction/facts.ts";
import { MAX_DEPTH, settle, valueOf } from "./evaluate.ts";
import { fit, MISMATCH } from "./fit.ts";
import { environmentOf, substitute } from "./generics.ts";
import {
  follow,
  inPrelude,
  inSpace,
  isVisible,
  lookUp,
  opened,
  projectImports,
  reexportsOutside,
} from "./names.ts";
import type { Binding, Program, Scope, Space, Unit } from "./program.ts";
import { parametersOf } from "./signatures.ts";
import {
  concrete,
  declared,
  isFailure,
  isInformative,
  isOpaque,
  mayHoldInside,
  MISSING,
  object,
  type ObjectValue,
  optionsOf,
  SELF,
  UNBOUND,
  union,
  UNKNOWN,
  type Value,
  variable,
} from "./values.ts";

const NO_SPACES: readonly Space[] = [];
const MAX_DEREFS = 5;
/** Far more than a real type has. It keeps a generated chain of bases from costing its square. */
const MAX_ANCESTORS = 200;
const MAX_OUTSIDE_NAME_CHARS = 120;

/** `scope` is where the member is named, which decides the extensions in reach. */
export function memberOf(receiver: Value, name: string, role: number, scope: Scope): Value {
  const target = concrete(receiver);
  const { program } = scope.unit;
  const isOpen = receiver.kind === "variable" && receiver.member === undefined;
  if (isOpen && role === Role.Type && program.family.associatedTypes) {
    // An associated type is known only once the parameter is.
    const bound = settle(memberOf(target, name, role, scope), scope.unit);
    return variable(receiver.name, isFailure(bound) ? UNKNOWN : bound, name);
  }
  switch (target.kind) {
    case "object":
      return target.space.kind === "module" || target.space.kind === "namespace"
        ? ofModule(target.space, name, role, scope.unit)
        : ofObject(receiver, target, name, role, scope);
    case "union": {
      const found = target.options.map((option) => memberOf(option, name, role, scope));
      if (!found.some(isInformative)) return found.includes(UNKNOWN) ? UNKNOWN : found[0];
      return union(found.filter((one) => isInformative(one) || one === UNKNOWN));
    }
    case "tuple":
      if (/^\d+$/.test(name)) return target.items[Number(name)] ?? UNKNOWN;
      if (target.names?.includes(name)) return target.items[target.names.indexOf(name)];
      return memberOf(builtin(program, "tuple", [union(target.items)]), name, role, scope);
    case "declared": {
      const { members } = target.bindings[0];
      return (members && findInType(members.asType, name, role, scope.unit)) ?? UNKNOWN;
    }
    case "unbound":
      return program.outside("").asInstance;
    default:
      // An extension of every type needs no knowledge of the receiver.
      return receiver.kind === "variable"
        ? findExtension(receiver, name, role, scope) ?? UNKNOWN
        : UNKNOWN;
  }
}

function ofModule(space: Space, name: string, role: number, asker: Unit): Value {
  const found = inSpace(space, name, role, asker);
  if (found) return found;
  if (space.kind === "module" && !reexportsOutside(space)) return MISSING;
  return inPrelude(space.program, name, role) ?? UNBOUND;
}

function ofObject(
  receiver: Value,
  target: ObjectValue,
  name: string,
  role: number,
  scope: Scope,
): Value {
  const { unit } = scope;
  const { program } = unit;
  const { derefMember } = program.family;
  let last = target;
  let forwarded: Value | undefined;
  for (let step = 0, current = receiver; step < MAX_DEREFS; step++) {
    const own = findInType(current, name, role, unit);
    const found = own && !isOutOfReach(own, scope)
      ? own
      : findExtension(current, name, role, scope);
    if (found && !forwards(found)) return found;
    forwarded ??= found;
    const inner = derefMember && !last.static && findInType(current, derefMember, Role.Type, unit);
    if (!inner) break;
    current = asInstance(settle(inner, unit));
    const next = concrete(current);
    if (next.kind !== "object") return memberOf(current, name, role, scope);
    last = next;
  }
  if (forwarded) return forwarded;
  const top = topType(program);
  const common = top?.table.names.get(name)?.filter((binding) => binding.roles & role);
  if (common?.length) return declared(common, receiver);
  if (last.space.isOutside) return ofOutside(last, name, role);
  return ancestorsOf(last.space).some(({ space }) => space.isOutside) ? UNBOUND : MISSING;
}

function ofOutside(target: ObjectValue, name: string, role: number): Value {
  const { space } = target;
  const { program } = space;
  if (target.static && space.kind === "opaque") {
    const known = inPrelude(program, name, role);
    if (known) return known;
  }
  const holdsInside = target.args.some(mayHoldInside);
  // A field may be the repository's value, and an unknown wrapper may pass a call on to it.
  const mayPassOn = program.family.derefMember && space.kind === "opaque" && !target.static;
  if (holdsInside && (role !== Role.Call || mayPassOn)) return UNKNOWN;
  const isNamed = space.name && space.name.length < MAX_OUTSIDE_NAME_CHARS;
  const member = program.outside(isNamed ? `${space.name}.${name}` : "");
  return object(member, holdsInside ? target.args : [], target.static);
}

function asInstance(value: Value): Value {
  const type = concrete(value);
  return type.kind === "object" && type.static ? object(type.space, type.args) : value;
}

/** A member that the receiver's type declares or inherits. */
export function findInType(
  receiver: Value,
  name: string,
  role: number,
  asker: Unit,
  skipOwn = false,
): Value | undefined {
  const target = concrete(receiver);
  if (target.kind !== "object") return undefined;
  const { overloads, separateStatics, separateInterfaces, invocableMembers } = asker.program.family;
  const fits = (binding: Binding) =>
    binding.roles & role && appliesTo(binding.scope, target) &&
    (!invocableMembers || role !== Role.Call || mayBeCalled(binding)) &&
    (!separateStatics || !target.space.binding || isOnSide(binding, target));
  let functions: Binding[] | undefined;
  const ancestors = ancestorsOf(target.space);
  for (let i = skipOwn ? 1 : 0; i < ancestors.length; i++) {
    const { space } = ancestors[i];
    const { table, binding: holder } = space;
    const isApart = holder?.kind === "interface" && target.space.binding?.kind !== "interface";
    if (separateInterfaces && isApart) continue;
    if (skipOwn && prependedTo(target.space).some((mixin) => mixin === space)) continue;
    for (const mixin of target.static ? NO_SPACES : prependedTo(space)) {
      const found = mixin.table.names.get(name)?.filter(fits);
      if (found?.length) return follow(found, role, receiver);
    }
    const bindings = table.names.get(name)?.filter(fits);
    if (bindings?.length) {
      const areOverloads = overloads && bindings.every(({ category }) => category === "function");
      if (areOverloads) (functions ??= []).push(...bindings);
      else if (!functions) return follow(bindings, role, receiver);
    }
    if (functions || table.wildcards.length === 0) continue;
    for (const { binding, value } of opened(table, asker.program)) {
      if (binding.flags & Flag.Prepended) continue;
      if (separateStatics && Boolean(binding.flags & Flag.Static) !== target.static) continue;
      const mixedIn = ancestorsOf(value.space)
        .map(({ space }) => space.table.names.get(name)?.filter(({ roles }) => roles & role))
        .find((found) => found?.length);
      if (mixedIn) return follow(mixedIn, role, receiver);
    }
  }
  return functions && declared(functions, receiver);
}

function prependedTo({ table, program }: Space): readonly Space[] {
  if (table.wildcards.length === 0) return NO_SPACES;
  return opened(table, program).filter(({ binding }) => binding.flags & Flag.Prepended)
    .map(({ value }) => value.space).reverse();
}

/** A value of an unknown type may be a delegate, unless an extension method has its name. */
function mayBeCalled({ category, unit, expr, name }: Binding): boolean {
  if (category !== "value") return true;
  const type = concrete(valueOf(unit, expr, Role.Value));
  if (type.kind === "object" && type.space.kind !== "opaque") {
    return type.space.table.names.has(Special.Call);
  }
  return !unit.program.extensions.has(name);
}

/** Whether a member is offered by the type, or by its instances, as the target is. */
function isOnSide({ symbol, category, kind, flags }: Binding, target: ObjectValue): boolean {
  const isShared = symbol !== 0 && (category === "type" || kind === "constant");
  return isShared || Boolean(flags & Flag.Static) === target.static;
}

/** An extension of `Box<A>` has nothing for a `Box<B>`. */
function appliesTo(scope: Scope, target: ObjectValue): boolean {
  if (scope.kind !== ScopeKind.Extension || target.args.length === 0) return true;
  const extended = valueOf(scope.unit, scope.target, Role.Type);
  if (extended.kind !== "object" || extended.space !== target.space) return true;
  return extended.args.every((arg, i) =>
    arg.kind === "variable" || fit(arg, target.args[i] ?? UNKNOWN) >= 0
  );
}

/**
 * An interface that the repository implements for a type from outside counts only where it is in
 * scope, and not in its own methods, which forward to the type's own ones of the same name.
 */
function isOutOfReach(found: Value, scope: Scope): boolean {
  if (found.kind !== "declared") return false;
  return found.bindings.every(({ scope: holder, unit }) => {
    if (unit.isPrelude || !holder.space?.isOutside || holder.bases.length === 0) return false;
    const isInside = (inner?: Scope): boolean =>
      inner === holder || inner !== undefined && isInside(inner.parent);
    if (isInside(scope)) return holder.space.kind === "opaque";
    return !basesOf(holder).some(({ space }) => space.isOutside || isInScope(space, scope));
  });
}

/** Whether a wrapper's member only passes the call on to whatever the wrapper holds. */
function forwards(found: Value): boolean {
  if (found.kind !== "declared") return false;
  const { scope, unit } = found.bindings[0];
  if (unit.isPrelude || scope.kind !== ScopeKind.Extension || !scope.space?.isOutside) return false;
  const extended = valueOf(unit, scope.target, Role.Type);
  return extended.kind === "object" && extended.args[0]?.kind === "variable";
}

function findExtension(
  receiver: Value,
  name: string,
  role: number,
  scope: Scope,
): Value | undefined {
  if (!(role & Role.Call)) return undefined;
  const { program } = scope.unit;
  const target = concrete(receiver);
  // `Outside.Member` may be a value, though it is reached through a type.
  const isType = target.kind === "object" && target.static;
  const methods = !isType
    ? extensionMethods(receiver, name, scope)
    : isOpaque(target)
    ? extensionMethods(receiver, name, scope).filter((method) => {
      const [extended] = parametersOf(method);
      return extended?.kind === "object" && target.space.name.startsWith(`${extended.space.name}.`);
    })
    : [];
  if (methods.length) return declared(methods, receiver);
  for (const blanket of program.blankets) {
    const base = valueOf(blanket.unit, blanket.bases[0].expr, Role.Type);
    if (base.kind !== "object") continue;
    const bindings = base.space.table.names.get(name);
    if (!bindings || !isInScope(base.space, scope)) continue;
    const bounds = optionsOf(concrete(valueOf(blanket.unit, blanket.target, Role.Type)));
    const holds = (bound: Value) =>
      bound.kind !== "object" || bound.space.kind === "opaque" || ancestorAs(target, bound.space);
    if (!bounds.every(holds)) continue;
    return declared(blanket.own?.names.get(name) ?? bindings, receiver);
  }
}

/** The extension methods in reach whose first parameter takes the receiver. */
export function extensionMethods(receiver: Value, name: string, scope: Scope): Binding[] {
  return scope.unit.program.extensions.get(name)?.filter((method) => {
    const holder = method.scope.space;
    const inReach = holder && (method.unit.isPrelude || isInScope(holder, scope));
    return inReach && fit(parametersOf(method)[0] ?? UNKNOWN, receiver) !== MISMATCH;
  }) ?? [];
}

function isInScope(space: Space, scope: Scope): boolean {
  const shows = (other?: Space) =>
    other !== undefined && (other === space || other === space.parent);
  for (let outer: Scope | undefined = scope; outer; outer = outer.parent) {
    const tables = [outer.own, outer.space?.table].filter((table) => table?.wildcards.length);
    const imported = tables.flatMap((table) => opened(table!, space.program))
      .filter(({ binding }) => isVisible(binding, "scope", scope.unit));
    if (shows(outer.space) || imported.some(({ value }) => shows(value.space))) return true;
  }
  if (projectImports(scope.unit).some(shows)) return true;
  const found = lookUp(scope, space.name, Role.Type);
  return found.kind === "declared" && found.bindings.some(({ body }) => body?.space === space);
}

/** The type itself, then its bases in the order that members are looked for. */
export function ancestorsOf(space: Space): readonly ObjectValue[] {
  if (space.ancestors) return space.ancestors;
  const own = ownType(space);
  if (space.program.depth > MAX_DEPTH) return [own];
  space.ancestors = [own];
  const all: ObjectValue[] = [];
  space.program.provisional++;
  space.program.depth++;
  for (const base of space.scopes.flatMap(basesOf)) {
    const environment = environmentOf(base);
    for (const ancestor of ancestorsOf(base.space)) {
      if (ancestor.space === space) continue;
      all.push(
        ancestor.space === base.space ? base : substitute(ancestor, environment) as ObjectValue,
      );
    }
  }
  space.program.depth--;
  space.program.provisional--;
  if (space.program.family.embedding) {
    return space.ancestors = [own, ...shallowestFirst(space, all)];
  }
  // A base that several others share comes after all of them.
  const last = new Map(all.map(({ space }, position) => [space, position]));
  return space.ancestors = [
    own,
    ...all.filter(({ space }, position) => last.get(space) === position).slice(0, MAX_ANCESTORS),
  ];
}

/** Of the members that embedded types promote, the least deeply nested wins. */
function shallowestFirst(space: Space, ancestors: readonly ObjectValue[]): ObjectValue[] {
  const order = new Set([space]);
  for (const outer of order) {
    for (const base of outer.scopes.flatMap(basesOf)) order.add(base.space);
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

/** The function that calling an object runs, if its type has one. */
export function callOperator(value: Value, asker: Unit): Value | undefined {
  return findInType(value, Special.Call, Role.Call, asker);
}

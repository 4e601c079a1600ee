/** Finds a member of a value: through its type's bases, extensions and wrappers. */
import { Flag, Role, Special } from "../extraction/facts.ts";
import { ancestorsOf, asInstance, builtin, topType } from "./ancestors.ts";
import { settle, valueOf } from "./evaluate.ts";
import { appliesTo, findExtension, forwards, isOutOfReach } from "./extensions.ts";
import { follow, inPrelude, inSpace, opened, reexportsOutside } from "./names.ts";
import type { Unit } from "./program.ts";
import type { Binding, Scope } from "./scopes.ts";
import type { Space } from "./spaces.ts";
import {
  concrete,
  declared,
  isFailure,
  isInformative,
  mayHoldInside,
  MISSING,
  object,
  type ObjectValue,
  UNBOUND,
  union,
  UNKNOWN,
  type Value,
  variable,
} from "./values.ts";

const NO_SPACES: readonly Space[] = [];
const MAX_DEREFS = 5;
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
    case "declared":
      return findInType(target.bindings[0].members.asType, name, role, scope.unit) ?? UNKNOWN;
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
  const common = top?.table.get(name)?.filter((binding) => binding.roles & role);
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
      const found = mixin.table.get(name)?.filter(fits);
      if (found?.length) return follow(found, role, receiver);
    }
    // A mixin's own static methods stay with it.
    const keepsStatics = separateStatics && target.static && i > 0 && holder?.kind === "trait";
    const bindings = table.get(name)?.filter((binding) =>
      fits(binding) &&
      !(keepsStatics && binding.kind === "method" && !(binding.flags & Flag.ForIncluders))
    );
    if (bindings?.length) {
      const areOverloads = overloads && bindings.every(({ category }) => category === "function");
      if (areOverloads) (functions ??= []).push(...bindings);
      else if (!functions) return follow(bindings, role, receiver);
    }
    if (functions || table.wildcards.length === 0) continue;
    for (const { binding, value } of opened(table)) {
      if (binding.flags & Flag.Prepended) continue;
      if (separateStatics && Boolean(binding.flags & Flag.Static) !== target.static) continue;
      const mixedIn = ancestorsOf(value.space)
        .map(({ space }) => space.table.get(name)?.filter(({ roles }) => roles & role))
        .find((found) => found?.length);
      if (mixedIn) return follow(mixedIn, role, receiver);
    }
  }
  return functions && declared(functions, receiver);
}

function prependedTo({ table }: Space): readonly Space[] {
  if (table.wildcards.length === 0) return NO_SPACES;
  return opened(table).filter(({ binding }) => binding.flags & Flag.Prepended)
    .map(({ value }) => value.space).reverse();
}

/** A value of an unknown type may be a delegate, unless an extension method has its name. */
function mayBeCalled({ category, unit, expr, name }: Binding): boolean {
  if (category !== "value") return true;
  const type = concrete(valueOf(unit, expr, Role.Value));
  if (type.kind === "object" && type.space.kind !== "opaque") {
    return type.space.table.get(Special.Call) !== undefined;
  }
  return !unit.program.extensions.get(name);
}

/** Whether a member is offered by the type, or by its instances, as the target is. */
function isOnSide({ symbol, category, kind, flags }: Binding, target: ObjectValue): boolean {
  const isShared = symbol !== 0 && (category === "type" || kind === "constant");
  return isShared || Boolean(flags & Flag.Static) === target.static;
}

/** The function that calling an object runs, if its type has one. */
export function callOperator(value: Value, asker: Unit): Value | undefined {
  return findInType(value, Special.Call, Role.Call, asker);
}

/** Members that a type gets from outside its body, and where they are in reach. */
import { Role, ScopeKind } from "../extraction/facts.ts";
import { ancestorAs, basesOf } from "./ancestors.ts";
import { valueOf } from "./evaluate.ts";
import { fit, MISMATCH } from "./fit.ts";
import { isVisible, lookUp, opened, projectImports } from "./names.ts";
import type { Binding, Scope } from "./scopes.ts";
import type { Space } from "./spaces.ts";
import { parametersOf } from "./signatures.ts";
import {
  concrete,
  declared,
  isOpaque,
  type ObjectValue,
  optionsOf,
  UNKNOWN,
  type Value,
} from "./values.ts";

/** An extension of `Box<A>` has nothing for a `Box<B>`. */
export function appliesTo(scope: Scope, target: ObjectValue): boolean {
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
export function isOutOfReach(found: Value, scope: Scope): boolean {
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
export function forwards(found: Value): boolean {
  if (found.kind !== "declared") return false;
  const { scope, unit } = found.bindings[0];
  if (unit.isPrelude || scope.kind !== ScopeKind.Extension || !scope.space?.isOutside) return false;
  const extended = valueOf(unit, scope.target, Role.Type);
  return extended.kind === "object" && extended.args[0]?.kind === "variable";
}

export function findExtension(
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
  for (const blanket of program.blankets.inheriting) {
    const base = valueOf(blanket.unit, blanket.bases[0].expr, Role.Type);
    if (base.kind !== "object") continue;
    const bindings = base.space.table.get(name);
    if (!bindings || !isInScope(base.space, scope)) continue;
    const bounds = optionsOf(concrete(valueOf(blanket.unit, blanket.target, Role.Type)));
    const holds = (bound: Value) =>
      bound.kind !== "object" || bound.space.kind === "opaque" || ancestorAs(target, bound.space);
    if (!bounds.every(holds)) continue;
    return declared(blanket.own?.get(name) ?? bindings, receiver);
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
    const imported = tables.flatMap((table) => opened(table!))
      .filter(({ binding }) => isVisible(binding, "scope", scope.unit));
    if (shows(outer.space) || imported.some(({ value }) => shows(value.space))) return true;
  }
  if (projectImports(scope.unit).some(shows)) return true;
  const found = lookUp(scope, space.name, Role.Type);
  return found.kind === "declared" && found.bindings.some(({ body }) => body?.space === space);
}

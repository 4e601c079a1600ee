/** Enters every file's names into the tables of its modules, namespaces and types. */
import { Flag, Op, Role, ScopeKind, Special, Visibility } from "../extraction/facts.ts";
import { ancestorsOf } from "./ancestors.ts";
import { valueOf } from "./evaluate.ts";
import { opened } from "./names.ts";
import { Binding, type Program, Scope, Space, Table, type Unit } from "./program.ts";
import { concrete } from "./values.ts";

export function declareProgram(program: Program): void {
  const units = [program.prelude, ...program.units.values()];
  let pending: Scope[] = [];
  for (const unit of units) {
    buildScopes(unit);
    declareScope(unit.scopes[0], topSpace(unit), pending);
  }
  // An extension may name a type that another extension declares, so they attach in rounds.
  program.provisional++;
  for (let attached = true; attached && pending.length;) {
    const round = pending;
    pending = [];
    attached = false;
    for (const scope of round) {
      if (attach(scope, pending)) attached = true;
      else pending.push(scope);
    }
    forget(units);
  }
  for (const scope of pending) declareScope(scope, undeclaredOwner(scope), pending);
  if (pending.length) forget(units);
  program.provisional--;
  // Worked out now, so that no use of a base's or import's name is under way when they are.
  for (const { own, space } of units.flatMap((unit) => unit.scopes)) {
    if (own?.wildcards.length) opened(own, program);
    if (space?.table.wildcards.length) opened(space.table, program);
    if (space?.kind === "type") ancestorsOf(space);
  }
}

function buildScopes(unit: Unit): void {
  const { scopes, bindings, bases } = unit.facts;
  for (let row = 0; row < scopes.kind.length; row++) {
    const parent = row ? unit.scopes[scopes.parent[row]] : undefined;
    const scope = new Scope(unit, parent, scopes.kind[row], scopes.target[row], scopes.symbol[row]);
    unit.scopes.push(scope);
    parent?.children.push(scope);
  }
  for (let row = 0; row < bindings.name.length; row++) {
    const binding = new Binding(unit, row);
    unit.bindings.push(binding);
    binding.scope.bindings.push(binding);
  }
  for (let row = 0; row < bases.expr.length; row++) {
    unit.scopes[bases.scope[row]].bases.push({ expr: bases.expr[row], line: bases.line[row] });
  }
}

function topSpace(unit: Unit): Space {
  const { program, path } = unit;
  const shared = unit.isPrelude ? undefined : program.family.sharedNamespace?.(path);
  if (shared !== undefined) return program.directory(shared);
  const space = new Space(program, "module", path);
  space.path = path;
  space.unit = unit;
  return space;
}

function declareScope(scope: Scope, space: Space | undefined, pending: Scope[]): void {
  scope.space = space;
  space?.scopes.push(scope);
  for (const binding of scope.bindings) enter(binding, space);
  const owners = new Map(scope.bindings.map((binding) => [binding.body, binding]));
  for (const child of scope.children) {
    if (child.kind === ScopeKind.Extension) pending.push(child);
    else declareScope(child, spaceFor(child, owners.get(child)), pending);
  }
}

function enter(binding: Binding, space: Space | undefined): void {
  const { scope, name, unit: { program } } = binding;
  const table = binding.visibility === Visibility.Global && !binding.unit.isPrelude
    ? program.global.table
    : space && binding.visibility !== Visibility.Scope
    ? space.table
    : scope.own ??= new Table();
  if (name === Special.Wildcard) table.wildcards.push(binding);
  else addTo(table.names, binding);
  if (binding.flags & Flag.Extension) addTo(program.extensions, binding);
}

function addTo(names: Map<string, Binding[]>, binding: Binding): void {
  const others = names.get(binding.name);
  if (others) others.push(binding);
  else names.set(binding.name, [binding]);
}

function spaceFor(scope: Scope, binding: Binding | undefined): Space | undefined {
  const { unit } = scope;
  const outer = scope.parent!.space;
  if (scope.kind === ScopeKind.Function) return undefined;
  if (scope.kind === ScopeKind.Namespace) {
    return unit.strings[scope.target].split(".")
      .reduce((space, name) => space.child(name), outer ?? unit.program.global);
  }
  const holder = binding?.visibility === Visibility.Global ? unit.program.global : outer;
  const earlier = binding && binding.flags & Flag.Partial
    ? holder?.table.names.get(binding.name)?.find((other) =>
      other.flags & Flag.Partial && other.body?.space &&
      other.typeParameters.length === binding.typeParameters.length
    )
    : undefined;
  if (earlier) return earlier.body!.space;
  const kind = scope.kind === ScopeKind.Module ? "module" : "type";
  const space = new Space(unit.program, kind, binding?.name ?? "");
  space.binding = binding;
  space.unit = unit;
  space.parent = outer;
  return space;
}

/** Adds an extension's members to its type. Returns false while that type is not known. */
function attach(scope: Scope, pending: Scope[]): boolean {
  const { unit } = scope;
  const target = valueOf(unit, scope.target, Role.Type);
  if (target.kind === "variable" && scope.bases.length) {
    // An interface implemented for every type that fits a bound.
    declareScope(scope, undefined, pending);
    unit.program.blankets.push(scope);
    return true;
  }
  const type = concrete(target);
  if (type.kind === "declared" && !type.bindings[0].unit.isPrelude) {
    const members = type.bindings[0].members ??= new Space(unit.program, "type", "");
    declareScope(scope, members, pending);
    return true;
  }
  if (type.kind !== "object") return false;
  declareScope(scope, type.space, pending);
  return true;
}

/** Where no file declares an extension's target, all that name it still share its members. */
function undeclaredOwner({ unit, target }: Scope): Space {
  const { op, a } = unit.facts.exprs;
  if (op[target] === Op.Name) return unit.program.outside(unit.strings[a[target]]);
  return new Space(unit.program, "opaque", "");
}

/** Drops what was worked out while the tables were still growing. */
function forget(units: readonly Unit[]): void {
  for (const unit of units) {
    unit.values.fill(undefined);
    for (const scope of unit.scopes) {
      scope.found = undefined;
      if (scope.own) scope.own.opened = undefined;
      if (!scope.space) continue;
      scope.space.ancestors = scope.space.table.opened = undefined;
    }
  }
}

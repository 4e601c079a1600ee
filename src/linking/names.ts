/** Finds a name through scopes, imports and modules. */
import { Flag, Op, Role, ScopeKind, Special, Visibility } from "../extraction/facts.ts";
import { selfOf } from "./ancestors.ts";
import { evaluate, valueOf } from "./evaluate.ts";
import { environmentFor, substitute } from "./generics.ts";
import { Conclusion } from "./inquiry.ts";
import { Entry } from "./keys.ts";
import { findInType } from "./members.ts";
import { FINAL_ROUND } from "./placement.ts";
import { type Program, specifiersIn, type Unit } from "./program.ts";
import type { Binding, Scope } from "./scopes.ts";
import type { Opened, Space, Table } from "./spaces.ts";
import {
  declared,
  isFailure,
  isInformative,
  MISSING,
  optionsOf,
  UNBOUND,
  type Value,
} from "./values.ts";

/** Whether the asker stands inside the table's scope, or reaches it as `x.name`. */
type Access = "scope" | "member";

export function lookUp(start: Scope, name: string, role: number): Value {
  const { implicitMembers, closedModules, lexicalFirst } = start.unit.program.family;
  if (lexicalFirst) return lookUpLexically(start, name, role);
  // An import that leads nowhere still hides what is further out, unless that is a better answer.
  let failure: Value | undefined;
  for (let scope: Scope | undefined = start; scope; scope = scope.parent) {
    if (!scope.own && !scope.space) continue;
    if (!scope.parent || closedModules && scope.kind === ScopeKind.Module) {
      const found = lookUpAtTop(scope, name, role);
      return failure && isFailure(found) ? failure : found;
    }
    const hidesMembers = scope.space?.kind === "type" && !implicitMembers && scope !== start;
    const found = hidesMembers ? undefined : inScope(scope, name, role);
    if (found && !isFailure(found)) return found;
    if (found && isLocalVariable(scope, name)) return found;
    failure ??= found;
  }
  return failure ?? UNBOUND;
}

/** The bodies that are written around the name, then what they inherit, then the top level. */
function lookUpLexically(start: Scope, name: string, role: number): Value {
  const { unit } = start;
  const bodies: Scope[] = [];
  for (let scope = start; scope.parent; scope = scope.parent) {
    if (scope.kind === ScopeKind.Type) bodies.push(scope);
  }
  for (const { space } of bodies) {
    const found = space && inTable(space.table, name, role, "scope", unit);
    if (found) return found;
  }
  for (const body of bodies) {
    const found = findInType(selfOf(body), name, role, unit);
    if (found) return found;
    // A type without a name is a block, which leaves the body around it the innermost.
    if (body.symbol) break;
  }
  return lookUpAtTop(unit.scopes[0], name, role);
}

/** A variable hides what is further out even if nothing is known of its value. */
function isLocalVariable({ own, unit }: Scope, name: string): boolean {
  return own?.get(name)?.some(({ expr }) => unit.facts.exprs.op[expr] === Op.Local) ?? false;
}

/** Most lookups end at the top of a file, so answers from there on are remembered. */
function lookUpAtTop(scope: Scope, name: string, role: number): Value {
  const { unit } = scope;
  const { inquiry } = unit.program;
  let remembered: Map<string, Value> | undefined;
  if (!inquiry.isProvisional) {
    if (scope.foundIn !== inquiry) [scope.found, scope.foundIn] = [[], inquiry];
    remembered = scope.found[role] ??= new Map();
  }
  let value = remembered?.get(name);
  if (value) return value;
  value = inScope(scope, name, role);
  if (!value || isFailure(value)) value = beyondFile(unit, name, role) ?? value ?? UNBOUND;
  remembered?.set(name, value);
  return value;
}

function beyondFile(unit: Unit, name: string, role: number): Value | undefined {
  const { program } = unit;
  if (unit.isPrelude) return undefined;
  const shared = inTable(program.global.table, name, role, "scope", unit);
  if (shared) return shared;
  for (const space of projectImports(unit)) {
    const found = inSpace(space, name, role, unit);
    if (found) return found;
  }
  const module = role & Role.Type ? program.finder.global(name, unit.path) : undefined;
  return module === undefined ? inPrelude(program, name, role) : moduleAt(program, module);
}

export function projectImports({ program, path }: Unit): Space[] {
  return program.finder.projectImports(path).flatMap((name) =>
    name.split(".").reduce<Space | undefined>(
      (space, part) => space?.findChild(part),
      program.global,
    ) ?? []
  );
}

function inScope(scope: Scope, name: string, role: number): Value | undefined {
  const { own, space, unit } = scope;
  const named = own && inTable(own, name, role, "scope", unit);
  if (named && !isFailure(named)) return named;
  if (space && space.kind !== "module" && space.kind !== "namespace") {
    return named ?? inTypeScope(scope, space, name, role);
  }
  const inner = space &&
    (inTable(space.table, name, role, "scope", unit) ?? child(space, name, role));
  if (inner && !isFailure(inner)) return inner;
  const opened = (own && inWildcards(own, name, role, "scope", unit, new Set())) ??
    (space && inWildcards(space.table, name, role, "scope", unit, new Set([space])));
  const isExtension = scope.kind === ScopeKind.Extension && space;
  return opened ?? (isExtension ? inEnclosing(space, name, role, unit) : undefined) ?? named ??
    inner;
}

function inTypeScope(scope: Scope, space: Space, name: string, role: number): Value | undefined {
  const { unit } = scope;
  const { implicitMembers } = unit.program.family;
  if (!implicitMembers) {
    return scope.kind === ScopeKind.Type
      ? inTable(space.table, name, role, "scope", unit)
      : undefined;
  }
  const member = findInType(selfOf(scope), name, role, unit);
  if (member || scope.kind !== ScopeKind.Extension) return member;
  return inEnclosing(space, name, role, unit);
}

/** A member defined outside its type also sees the names around that type. */
function inEnclosing(space: Space, name: string, role: number, unit: Unit): Value | undefined {
  for (let outer = space.parent; outer?.parent; outer = outer.parent) {
    const found = inSpace(outer, name, role, unit);
    if (found) return found;
  }
}

/** A member of a module or namespace. */
export function inSpace(
  space: Space,
  name: string,
  role: number,
  asker: Unit,
  seen?: Set<Space>,
): Value | undefined {
  const { program } = space;
  const named = inTable(space.table, name, role, "member", asker);
  if (named && !isFailure(named)) return named;
  const found = child(space, name, role) ??
    (space.table.wildcards.length
      ? inWildcards(space.table, name, role, "member", asker, (seen ?? new Set()).add(space))
      : undefined);
  if (found || space.path === undefined) return found ?? named;
  const path = program.finder.child(space.path, name);
  return path === undefined ? named : moduleAt(program, path);
}

/** Whether a module also offers the names of something outside the repository. */
export function reexportsOutside(space: Space): boolean {
  return opened(space.table).some(({ value }) => value.space.isOutside);
}

function child(space: Space, name: string, role: number): Value | undefined {
  return role & Role.Type ? space.findChild(name)?.asType : undefined;
}

function inTable(
  table: Table,
  name: string,
  role: number,
  access: Access,
  asker: Unit,
): Value | undefined {
  const all = table.get(name);
  if (!all) return undefined;
  const fits = (binding: Binding) => binding.roles & role && isVisible(binding, access, asker);
  return follow(all.every(fits) ? all : all.filter(fits), role);
}

/** Definitions stand for themselves, and aliases for what they lead to. */
export function follow(
  bindings: readonly Binding[],
  role: number,
  receiver?: Value,
): Value | undefined {
  if (bindings.length === 0) return undefined;
  if (bindings.every((binding) => binding.symbol)) return declared(bindings, receiver);
  const definitions = bindings.filter((binding) => binding.symbol);
  const usual = (binding: Binding) => !(binding.flags & Flag.Inactive);
  // `try: from a import f` with `except: f = None` means the import.
  const isStandIn = (binding: Binding) => binding.category === "value" && binding !== bindings[0];
  if (definitions.some((binding) => usual(binding) && !isStandIn(binding))) {
    return declared(definitions, receiver);
  }
  let fallback: Value | undefined;
  const aliases = bindings.filter((binding) => !binding.symbol);
  for (
    const alias of aliases.length > 1 ? aliases.toSorted((a, b) => +usual(b) - +usual(a)) : aliases
  ) {
    const value = evaluate(alias.unit, alias.expr, role);
    if (!isFailure(value)) {
      return receiver
        ? substitute(value, environmentFor(alias, declared([alias], receiver)))
        : value;
    }
    fallback ??= value;
  }
  return definitions.length ? declared(definitions, receiver) : fallback;
}

export function isVisible(binding: Binding, access: Access, asker: Unit): boolean {
  if (binding.visibility === Visibility.Global && !binding.symbol) {
    const { finder } = asker.program;
    return finder.projectOf(binding.unit.path) === finder.projectOf(asker.path);
  }
  if (binding.visibility === Visibility.Member) return access === "member";
  return binding.visibility !== Visibility.Included || includes(asker, binding.unit);
}

function inWildcards(
  table: Table,
  name: string,
  role: number,
  access: Access,
  asker: Unit,
  seen: Set<Space>,
): Value | undefined {
  let outside: Value | undefined;
  const { copyingWildcards } = asker.program.family;
  const wildcards = opened(table);
  for (const { binding, value } of copyingWildcards ? latestFirst(wildcards) : wildcards) {
    if (copyingWildcards && !isCopied(value.space, name)) continue;
    if (seen.has(value.space) || !isVisible(binding, access, asker)) continue;
    seen.add(value.space);
    const found = value.space.kind === "type"
      ? findInType(value, name, role, asker)
      : inSpace(value.space, name, role, asker, seen);
    if (found && isInformative(found)) return found;
    if (found && !isFailure(found)) outside ??= found;
  }
  return outside;
}

function latestFirst(wildcards: Opened): Opened {
  return wildcards.toReversed().sort(usualFirst);
}

function usualFirst(first: Opened[number], second: Opened[number]): number {
  return (first.binding.flags & Flag.Inactive) - (second.binding.flags & Flag.Inactive);
}

function isCopied({ table }: Space, name: string): boolean {
  return table.get(Special.Listed)
    ? table.get(Special.Listed + name) !== undefined
    : !name.startsWith("_");
}

/** A wildcard may be named through the ones before it, but not through itself or later ones. */
export function opened(table: Table): Opened {
  const { program, wildcards } = table;
  if (wildcards.length === 0) return [];
  const conclusion = table.opened[FINAL_ROUND - program.round] ??= new Conclusion();
  const list: Opened = [];
  return conclusion.known(program) ?? conclusion.reach(program, list, () => {
    for (const binding of wildcards) {
      for (const value of optionsOf(valueOf(binding.unit, binding.expr, Role.Type | Role.Value))) {
        if (value.kind === "object") list.push({ binding, value });
        else if (value.kind === "unbound") {
          list.push({ binding, value: program.outside("").asType });
        }
      }
    }
    return list.sort(usualFirst);
  });
}

export function inPrelude(program: Program, name: string, role: number): Value | undefined {
  const { prelude } = program;
  const top = prelude.scopes[0];
  return inTable(top.space!.table, name, role, "scope", prelude) ??
    (top.own && inTable(top.own, name, role, "scope", prelude));
}

export function findModule(unit: Unit, specifier: string): Value {
  const { program } = unit;
  const path = program.finder.find(specifier, unit.path);
  if (path !== undefined) return moduleAt(program, path);
  return specifier.startsWith(".") ? MISSING : program.outside(specifier).asType;
}

function moduleAt(program: Program, path: string): Value {
  const file = program.fileAt(path);
  if (file !== undefined) return program.unit(file).scopes[0].space!.asType;
  const isFile = program.files.numberOf(path) !== undefined;
  return (isFile ? program.outside(path) : program.directory(path)).asType;
}

/** The files that a unit names as modules. */
function importedUnits(unit: Unit): Unit[] {
  const { program } = unit;
  const conclusion = unit.imported ??= new Conclusion();
  return conclusion.known(program) ?? conclusion.reach(program, [], () => {
    program.inquiry.keys.add(unit.key);
    program.inquiry.name(Entry.Imports);
    return specifiersIn(unit.facts).flatMap((specifier) =>
      program.fileAt(program.finder.find(specifier, unit.path)) ?? []
    ).map((file) => program.unit(file));
  });
}

export function includes(unit: Unit, other: Unit): boolean {
  if (unit === other) return true;
  const { program } = unit;
  if (!program.family.includes) return false;
  const conclusion = unit.included ??= new Conclusion();
  const included = conclusion.known(program) ?? conclusion.reach(program, new Set(), () => {
    const reached = new Set([unit]);
    for (const one of reached) for (const next of importedUnits(one)) reached.add(next);
    return reached;
  });
  return included.has(other);
}

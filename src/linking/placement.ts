/**
 * Which space a scope is a body of. An extension names its type by an expression, and that type may
 * be declared in another extension. So they are placed in rounds, and each sees only earlier ones.
 */
import { Flag, Op, Role, ScopeKind } from "../extraction/facts.ts";
import { valueOf, withinStack } from "./evaluate.ts";
import type { Inquiry, Trail } from "./inquiry.ts";
import type { Scope } from "./scopes.ts";
import { Space } from "./spaces.ts";
import { concrete, UNKNOWN } from "./values.ts";

/** Round 0 has all that is outside extensions. This one takes what no other could place. */
const LAST_RESORT = 7;
/** The round from which everything is seen. */
export const FINAL_ROUND = LAST_RESORT + 1;

export function spaceFor(scope: Scope): Space | undefined {
  const { unit, owner, parent, kind, key } = scope;
  const { program } = unit;
  if (!parent) {
    const shared = unit.isPrelude ? undefined : program.family.sharedNamespace?.(unit.path);
    if (shared !== undefined) return program.directory(shared);
    const space = new Space(program, "module", unit.path, key, scope);
    space.path = unit.path;
    return space;
  }
  if (kind === ScopeKind.Function) return undefined;
  if (kind === ScopeKind.Extension) return scope.placement!.space;
  if (kind === ScopeKind.Namespace) return namespacesOf(scope).at(-1);
  if (owner && owner.flags & Flag.Partial && owner.place !== "own") {
    return Space.partial(owner, owner.table!);
  }
  return new Space(
    program,
    kind === ScopeKind.Module ? "module" : "type",
    owner?.name ?? "",
    key,
    scope,
  );
}

/** The space around a namespace's scope, then one for each part of its dotted name. */
export function namespacesOf({ unit, parent, target }: Scope): Space[] {
  const spaces = [parent!.space ?? unit.program.global];
  for (const name of unit.strings[target].split(".")) spaces.push(spaces.at(-1)!.child(name));
  return spaces;
}

/** Where an extension's members go. */
export class Placement {
  /** Undefined for an interface that is implemented for every type that fits a bound. */
  space: Space | undefined;
  /** The round that placed it. */
  round = Infinity;
  #tried = 0;
  #trails: Trail[] = [];
  #usedIn: Inquiry | undefined;

  constructor(readonly scope: Scope) {}

  /** Whether it is placed, as the program's current round sees it. */
  holds(): boolean {
    const { program } = this.scope.unit;
    while (this.round === Infinity && this.#tried + 1 < program.round) this.#try(++this.#tried);
    if (this.#usedIn !== program.inquiry) {
      this.#usedIn = program.inquiry;
      for (const trail of this.#trails) program.inquiry.parts.add(trail);
    }
    return this.round < program.round;
  }

  #try(round: number): void {
    const { unit: { program }, parent } = this.scope;
    if (round === LAST_RESORT) return this.#place(round, undeclaredOwner(this.scope));
    // Unless the round before it has placed something, this one would see nothing new.
    if (round > 1 && !program.offers.hasRound(round - 1)) return;
    const outer = { inquiry: program.inquiry, round: program.round };
    const inquiry = program.begin(0, true);
    program.round = round;
    try {
      if (parent!.placement?.holds() !== false) this.#attach(round);
    } finally {
      Object.assign(program, outer);
      this.#trails.push(inquiry.finish());
      this.#usedIn = undefined;
    }
  }

  #attach(round: number): void {
    const { unit, target, bases } = this.scope;
    const value = withinStack(unit, () => valueOf(unit, target, Role.Type)) ?? UNKNOWN;
    const type = concrete(value);
    if (value.kind === "variable" && bases.length) this.#place(round, undefined);
    else if (type.kind === "object") this.#place(round, type.space);
    else if (type.kind === "declared" && !type.bindings[0].unit.isPrelude) {
      this.#place(round, type.bindings[0].members);
    }
  }

  #place(round: number, space: Space | undefined): void {
    this.round = round;
    this.space = space;
  }
}

/** Where no file declares an extension's target, all that name it still share its members. */
function undeclaredOwner(scope: Scope): Space {
  const { unit, target, key } = scope;
  const { op, a } = unit.facts.exprs;
  if (op[target] === Op.Name) return unit.program.outside(unit.strings[a[target]]);
  return new Space(unit.program, "opaque", "", key, scope);
}

/**
 * Calls resolve as in a usual build. A definition for another configuration is tied to the one that
 * takes its place there, so that asking about it still finds the calls that would reach it.
 */
import { Flag, Role, Special, Visibility } from "../extraction/facts.ts";
import type { Emit } from "../graph/edges.ts";
import { evaluate, settle } from "./evaluate.ts";
import { emitBetween } from "./hierarchy.ts";
import { inSpace } from "./names.ts";
import { OTHER_PLATFORM, preferred } from "./preference.ts";
import type { Unit } from "./program.ts";
import type { Binding } from "./scopes.ts";
import type { Space } from "./spaces.ts";
import { sameParameters } from "./signatures.ts";
import { declared, type Value } from "./values.ts";

/** From modules through their submodules to types and their methods. */
const MAX_DEPTH = 4;

export function linkVariants(unit: Unit, emit: Emit): void {
  const { program } = unit;
  const paired = new Map<Binding | Space, Set<Binding | Space>>();
  function isNew(unusual: Binding | Space, usual: Binding | Space): boolean {
    const known = paired.get(unusual) ?? new Set();
    return unusual !== usual && !known.has(usual) && Boolean(paired.set(unusual, known.add(usual)));
  }

  function pair(unusual: Value | undefined, usual: Value | undefined, depth: number): void {
    if (!unusual || !usual || depth > MAX_DEPTH) return;
    if (unusual.kind === "declared" && usual.kind === "declared") {
      for (const binding of unusual.bindings) pairDefinitions(binding, usual.bindings);
    }
    const [ours, theirs] = [unusual, usual].map((value) =>
      settle(value, program.prelude, Role.Type)
    );
    if (ours.kind !== "object" || theirs.kind !== "object") return;
    if (ours.space.isOutside || theirs.space.isOutside || !isNew(ours.space, theirs.space)) return;
    for (const name of ours.space.table.all().keys()) {
      const [own, other] = [ours, theirs].map(({ space }) =>
        inSpace(space, name, Role.Any, program.prelude)
      );
      pair(own, other, depth + 1);
    }
  }

  function pairDefinitions(unusual: Binding, candidates: readonly Binding[]): void {
    if (
      unusual.flags & Flag.Declaration || unusual.unit.isPrelude || candidates.includes(unusual)
    ) return;
    const alike = candidates.filter((other) =>
      other.category === unusual.category && !other.unit.isPrelude &&
      !(other.flags & Flag.Declaration) &&
      (!program.family.overloads || other.kind === "macro" || unusual.kind === "macro" ||
        sameParameters(other, unusual, true))
    );
    const [usual] = preferred(alike, unusual.unit);
    if (usual && isNew(unusual, usual)) emitBetween("VARIANT_OF", unusual, usual, emit);
  }

  const valueOf = (binding: Binding) =>
    binding.symbol ? declared([binding]) : evaluate(binding.unit, binding.expr, Role.Any);
  const isElsewhere = OTHER_PLATFORM.test(unit.path);
  const isUsual = (other: Binding) =>
    !(other.flags & Flag.Inactive) &&
    (other.unit === unit ? !isElsewhere : !OTHER_PLATFORM.test(other.unit.path));
  for (const binding of unit.bindings) {
    const table = isUsual(binding) ? undefined : binding.scope.space?.table;
    if (!table) continue;
    const namesakes = (table.wildcards.includes(binding) || binding.name !== Special.Wildcard
      ? table.get(binding.name) ?? []
      : [])
      .filter((other) =>
        isUsual(other) &&
        (other.unit === unit ||
          other.visibility === Visibility.Open && binding.visibility === Visibility.Open)
      );
    const definitions = namesakes.filter(({ symbol }) =>
      symbol
    );
    const usual = definitions.length ? [declared(definitions)] : namesakes.map(valueOf);
    for (const value of usual) pair(valueOf(binding), value, 0);
  }
}

/** Chooses among the definitions that share a name: by arguments, then by what the caller sees. */
import { Flag, ScopeKind } from "../extraction/facts.ts";
import { isStrict } from "./fit.ts";
import { type Arguments, bestMatches, match, mayBeat } from "./matches.ts";
import { includes } from "./names.ts";
import { highest, preferred } from "./preference.ts";
import type { Unit } from "./program.ts";
import type { Binding } from "./scopes.ts";
import { bodiesOf, sameParameters, takes } from "./signatures.ts";
import type { Declared } from "./values.ts";

export interface Choice {
  /** The signature that the arguments select. */
  signature: Binding;
  /** The definition that runs: the same, or the body of a declaration. */
  target: Binding;
  /** Other definitions that the call may be meant for. */
  rivals: Binding[];
  /** Nothing sets `target` apart from its rivals, or from an overload that is not in the source. */
  tied: boolean;
  /** The arguments do not suit even the best signature. */
  mismatched: boolean;
}

export function chooseFunction(
  reached: Declared,
  argumentsFor: (binding: Binding) => Arguments | undefined,
  caller: Unit,
  isReadOnly: boolean,
): Choice {
  const { program } = caller;
  const all = reached.bindings;
  const [only] = all;
  const isPlain = all.length === 1 && !program.family.overloads &&
    !program.extensions.get(only.name);
  if (isPlain && only.kind !== "macro" && !(only.flags & Flag.Declaration)) {
    return { signature: only, target: only, rivals: [], tied: false, mismatched: false };
  }
  let best = highest(all, (binding) => precedence(binding, caller));
  let mismatched = false;
  if (all.length > 1 || program.family.overloads) {
    const counted = best.filter((binding) => {
      const args = argumentsFor(binding);
      return args && takes(binding, args.length) && takesTypeArguments(binding, reached);
    });
    mismatched = counted.length === 0;
    if (!mismatched) best = counted;
    // An overload in a header that the caller does not include takes no part.
    if (program.family.includes) best = highest(best, ({ unit }) => Number(includes(caller, unit)));
  }
  let contenders: readonly Binding[] = [];
  // Even a lone method gives way to an extension method if the arguments do not suit it.
  if (best.length > 1 || program.extensions.get(best[0].name)) {
    const matches = best.map((binding) => match(binding, reached, argumentsFor(binding) ?? []));
    const winners = bestMatches(matches, program);
    mismatched ||= !winners[0].applies;
    best = withoutOverridden(winners.map(({ binding }) => binding));
    best = highest(best, ({ flags }) => Number(Boolean(flags & Flag.ReadOnly) === isReadOnly));
    if (isStrict(program)) {
      const open = matches.filter((other) => mayBeat(other, winners[0]));
      contenders = [...best, ...open.map(({ binding }) => binding)];
    }
  }
  const variants = [...new Set(best.flatMap((signature) => bodiesOf(signature, all)))];
  const targets = preferred(variants, caller);
  const [target] = targets;
  contenders = contenders.filter((other) => !sameParameters(other, target));
  const tied = contenders.length > 0 || mismatched && isStrict(program) ||
    targets.some((other) =>
      other.unit !== target.unit ||
      (program.family.overloads || other.scope !== target.scope) && !sameParameters(target, other)
    );
  const signature = best.find((binding) => binding.flags & Flag.Declaration) ?? target;
  // A macro hides a function only in the configurations that define it.
  const hidden = target.kind === "macro"
    ? all.filter(({ kind, flags }) => kind === "function" && !(flags & Flag.Declaration))
    : [];
  const rivals = [...new Set([...targets.slice(1), ...contenders, ...preferred(hidden, caller)])];
  return { signature, target, rivals, tied, mismatched };
}

/** What decides before the arguments do. */
function precedence({ kind, flags, scope }: Binding, caller: Unit): number {
  if (kind === "macro") return flags & Flag.Inactive ? -1 : 1;
  const isHidden = flags & Flag.Hidden && scope.unit !== caller &&
    !caller.scopes.some(({ space }) => space === scope.space);
  if (isHidden) return -2;
  // A type's own method comes before one that it has for an interface.
  return scope.kind === ScopeKind.Extension && scope.bases.length > 0 ? -1 : 0;
}

function takesTypeArguments(binding: Binding, { typeArguments, bindings }: Declared): boolean {
  if (!typeArguments) return true;
  const surplus = binding.typeParameters.length - typeArguments.length;
  return isStrict(binding.unit.program) ? surplus === 0 : surplus >= 0 || bindings.length === 1;
}

/** Candidates come nearest type first, so a later one with the same parameters is overridden. */
function withoutOverridden(bindings: readonly Binding[]): readonly Binding[] {
  return bindings.filter((binding, i) =>
    !bindings.slice(0, i).some((earlier) =>
      earlier.scope.space !== binding.scope.space && earlier.scope.space?.kind === "type" &&
      !(binding.flags & Flag.Extension) && sameParameters(earlier, binding, true)
    )
  );
}

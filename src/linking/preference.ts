/** Ranks the definitions of one thing by what a user's file sees and the platform it is built on. */
import { Flag } from "../extraction/facts.ts";
import { sharedDepth } from "../paths.ts";
import { includes } from "./names.ts";
import type { Unit } from "./program.ts";
import type { Binding } from "./scopes.ts";

/** A file or folder that is named for a platform other than Linux. */
export const OTHER_PLATFORM =
  /(^|[/_-])(win(32|64|dows)?|darwin|macos|osx|\w*bsd|kqueue|solaris|sunos|aix|ibmi|os390|zos|haiku|hurd|qnx|cygwin|msdos|plan9|wasm|wasi)[/._-]/i;
const LINUX = /(^|[/_-])(linux|epoll)[/._-]/i;

/** A folder of files that tests read, which may be copies of the sources. */
const TEST_DATA = /(^|\/)(tests?\/resources|src\/test\/(?!java\/)[^/]+|testdata|fixtures)\//i;

/** Of several definitions of one thing, those that `user` most plausibly means. */
export function preferred(bindings: readonly Binding[], user: Unit): readonly Binding[] {
  if (bindings.length < 2) return bindings;
  const criteria: ((binding: Binding) => number | boolean)[] = [
    ({ flags }) => !(flags & Flag.Declaration),
    ({ flags }) => !(flags & Flag.Inactive),
    ({ unit }) => unit === user,
    ({ unit }) => includes(user, unit),
    ({ unit }) => !TEST_DATA.test(unit.path) || TEST_DATA.test(user.path),
    ({ unit }) => !OTHER_PLATFORM.test(unit.path),
    (binding) => sharesDeclaration(binding, user),
    ({ unit }) => unit.program.family.includes === true && LINUX.test(unit.path),
    ({ unit }) => sharedDepth(unit.path, user.path),
    ({ flags }) => !(flags & Flag.Test),
  ];
  return criteria.reduce(
    (left, rank) => highest(left, (binding) => Number(rank(binding))),
    bindings,
  );
}

/** Whether the definition's file and the user's include one prototype of it. */
function sharesDeclaration(binding: Binding, user: Unit): boolean {
  if (!user.program.family.includes) return false;
  return binding.scope.space?.table.get(binding.name)?.some((other) =>
    other.flags & Flag.Declaration && includes(user, other.unit) &&
    includes(binding.unit, other.unit)
  ) ?? false;
}

export function highest<T>(items: readonly T[], rank: (item: T) => number): readonly T[] {
  if (items.length < 2) return items;
  const ranks = items.map(rank);
  const top = ranks.reduce((a, b) => Math.max(a, b));
  return items.filter((_, i) => ranks[i] === top);
}

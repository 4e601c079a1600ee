/** The shortest call paths between two sets of functions. */
import type { Step, Steps } from "./steps.ts";

/** The search gives up after it has looked at this many functions. */
export const MAX_SEARCHED = 20_000;
const MAX_PATHS = 4;

export interface Search {
  /** The steps of the paths, nearest to the start first. */
  steps: Step[];
  /** Whether everything that the start reaches was looked at. */
  isComplete: boolean;
}

/** Paths of calls and overrides if there are any, else with references, else with guesses too. */
export function pathsBetween(
  steps: Steps,
  starts: readonly number[],
  ends: readonly number[],
): Search {
  const tiers: Step["kind"][][] = [["call", "override"], ["reference", "inner"], ["guess"]];
  let found: Search = { steps: [], isComplete: true };
  for (let n = 1; n <= tiers.length && found.steps.length === 0; n++) {
    found = search(steps, starts, new Set(ends), tiers.slice(0, n).flat());
  }
  return found;
}

function search(
  steps: Steps,
  starts: readonly number[],
  ends: ReadonlySet<number>,
  kinds: readonly Step["kind"][],
): Search {
  /** By function: the last steps of the shortest paths to it. */
  const arrivals = new Map<number, Step[]>(starts.map((start) => [start, []]));
  for (let level = starts; level.length;) {
    if (arrivals.size > MAX_SEARCHED) return { steps: [], isComplete: false };
    const next = Map.groupBy(
      level.flatMap((one) => steps.out(one)).filter(({ kind, to }) =>
        kinds.includes(kind) && !arrivals.has(to)
      ),
      ({ to }) => to,
    );
    for (const [to, own] of next) arrivals.set(to, own);
    level = [...next.keys()];
    const reached = level.filter((one) => ends.has(one));
    if (reached.length === 0) continue;
    const paths = reached.values().flatMap((end) => pathsTo(end, arrivals)).take(MAX_PATHS);
    return { steps: [...new Set(paths.flatMap((path) => path))], isComplete: true };
  }
  return { steps: [], isComplete: true };
}

function* pathsTo(end: number, arrivals: ReadonlyMap<number, Step[]>): Generator<Step[]> {
  const last = arrivals.get(end)!;
  if (last.length === 0) yield [];
  for (const step of last) for (const path of pathsTo(step.from, arrivals)) yield [...path, step];
}

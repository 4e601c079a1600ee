/**
 * Groups of files that use each other more than the rest, by the Louvain method (Blondel et al.,
 * 2008). Files are visited in order and ties keep what is, so equal graphs give equal groups.
 */
import { isSure, OUTCOMES } from "./edges.ts";
import type { Snapshot } from "./snapshot.ts";

/** Later passes move next to nothing. */
const MAX_PASSES = 20;

/** By node: the weight towards each neighbour. Both directions are there. */
type Weights = Map<number, number>[];

/** By file. 0 is the community with the most files. */
export function communitiesOf(graph: Snapshot): number[] {
  let weights = fileWeights(graph);
  let groups = [...weights.keys()];
  for (;;) {
    const moved = moveNodes(weights);
    const count = new Set(moved).size;
    if (count === weights.length) break;
    groups = groups.map((group) => moved[group]);
    const merged: Weights = Array.from({ length: count }, () => new Map());
    weights.forEach((own, node) =>
      own.forEach((weight, other) => add(merged[moved[node]], moved[other], weight))
    );
    weights = merged;
  }
  const bySize = [...Map.groupBy(groups, (group) => group)].sort(([, a], [, b]) =>
    b.length - a.length
  );
  const numbers = new Map(bySize.map(([group], number) => [group, number]));
  return groups.map((group) => numbers.get(group)!);
}

function add(sums: Map<number, number>, key: number, weight: number): void {
  sums.set(key, (sums.get(key) ?? 0) + weight);
}

function fileWeights({ layer: { edges }, tables: { symbols }, paths }: Snapshot): Weights {
  const sure = OUTCOMES.map((outcome) => isSure({ outcome }));
  const counts: Weights = paths.map(() => new Map());
  for (let row = 0; row < edges.to.length; row++) {
    if (!edges.to[row] || !sure[edges.outcome[row]]) continue;
    const [from, to] = [symbols.file[edges.from[row] - 1], symbols.file[edges.to[row] - 1]];
    if (from === to) continue;
    add(counts[from], to, 1);
    add(counts[to], from, 1);
  }
  // Damped, so that one chatty pair cannot outweigh a file's other ties.
  return counts.map((own) =>
    new Map([...own].sort(([a], [b]) => a - b).map(([file, count]) => [file, Math.sqrt(count)]))
  );
}

/** Moves each node to the neighbouring group that gains the most modularity. Groups count from 0. */
function moveNodes(weights: Weights): number[] {
  const degrees = weights.map((own) => own.values().reduce((a, b) => a + b, 0));
  const total = degrees.reduce((a, b) => a + b, 0);
  const groups = [...weights.keys()];
  const sums = [...degrees];
  for (let pass = 0, hasMoved = true; hasMoved && pass < MAX_PASSES; pass++) {
    hasMoved = false;
    weights.forEach((own, node) => {
      const towards = new Map([[groups[node], 0]]);
      own.forEach((weight, other) => other !== node && add(towards, groups[other], weight));
      sums[groups[node]] -= degrees[node];
      const gain = (group: number) => towards.get(group)! - sums[group] * degrees[node] / total;
      const best = towards.keys().reduce((most, group) =>
        gain(group) > gain(most) + 1e-9 ? group : most
      );
      hasMoved ||= best !== groups[node];
      sums[groups[node] = best] += degrees[node];
    });
  }
  const numbers = new Map<number, number>();
  return groups.map((group) => numbers.getOrInsert(group, numbers.size));
}

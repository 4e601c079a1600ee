/** How risky a symbol is to change: how much depends on it, and whether a test would notice. */
import { groupRows } from "../columns.ts";
import { categoryOf, Flag, KINDS } from "../extraction/facts.ts";
import type { SnapshotDraft } from "./build.ts";
import { EDGE_KINDS, isStandIn, isSure, OUTCOMES } from "./edges.ts";
import { type Risk, RISKS } from "./snapshot.ts";

/** Thresholds of reach: the symbols outside tests that depend on one, at any distance. */
const REACH = {
  /** Risky whatever else holds. Counting stops here, which keeps the cost linear. */
  wide: 40,
  /** Risky if it is public and no test reaches it; never low. */
  notable: 5,
} as const;

export function assessRisk(graph: SnapshotDraft): number[] {
  const { flags, kind, parent } = graph.symbols;
  const { users, used } = dependencies(graph);
  const isTest = (symbol: number) => (flags[symbol] & Flag.Test) !== 0;
  const forward = groupRows(users, kind.length);
  const tested = new Set(flags.keys().filter(isTest));
  for (const symbol of tested) {
    for (let i = forward.starts[symbol]; i < forward.starts[symbol + 1]; i++) {
      tested.add(used[forward.rows[i]]);
    }
  }

  const backward = groupRows(
    used.map((symbol, i) => isTest(users[i]) ? kind.length : symbol),
    kind.length + 1,
  );
  const visitedBy = new Int32Array(kind.length).fill(-1);
  function reachOf(start: number): number {
    const queue = [start];
    visitedBy[start] = start;
    for (const symbol of queue) {
      for (let i = backward.starts[symbol]; i < backward.starts[symbol + 1]; i++) {
        const user = users[backward.rows[i]];
        if (visitedBy[user] === start) continue;
        visitedBy[user] = start;
        if (queue.push(user) > REACH.wide) return REACH.wide;
      }
    }
    return queue.length - 1;
  }

  function riskOf(symbol: number): Risk | null {
    if (KINDS[kind[symbol]] === "module") return null;
    if (isTest(symbol)) return "low";
    const reach = reachOf(symbol);
    if (flags[symbol] & Flag.Entry || reach >= REACH.wide) return "high";
    const isLocal = categoryOf(KINDS[kind[parent[symbol]]]) === "function";
    const isPublic = !(flags[symbol] & Flag.Private) && !isLocal;
    if (reach < REACH.notable) return isPublic ? "medium" : "low";
    return isPublic && !tested.has(symbol) ? "high" : "medium";
  }
  return kind.map((_, symbol) => RISKS.indexOf(riskOf(symbol)));
}

/** Pairs of a user and what it uses. A base method uses its overrides, since it may run them. */
function dependencies({ edges }: SnapshotDraft): { users: number[]; used: number[] } {
  const users: number[] = [];
  const used: number[] = [];
  for (let row = 0; row < edges.kind.length; row++) {
    const kind = EDGE_KINDS[edges.kind[row]];
    if (kind === "IMPORTS" || !isSure({ outcome: OUTCOMES[edges.outcome[row]] })) continue;
    const [from, to] = [edges.from[row], edges.to[row] - 1];
    const standsIn = isStandIn({ kind });
    users.push(standsIn ? to : from);
    used.push(standsIn ? from : to);
  }
  return { users, used };
}

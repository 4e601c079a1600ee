/** How risky a symbol is to change: how much depends on it, and whether a test would notice. */
import { categoryOf, Flag } from "../extraction/facts.ts";
import type { Snapshot } from "./snapshot.ts";
import { usersOf } from "./users.ts";

export const RISKS = ["low", "medium", "high"] as const;
export type Risk = typeof RISKS[number];

/** Thresholds of reach: the symbols outside tests that depend on one, at any distance. */
const REACH = {
  /** Risky whatever else holds. Counting stops here, which keeps the cost linear. */
  wide: 40,
  /** Risky if it is public and no test reaches it; never low. */
  notable: 5,
} as const;

/** Null for a module. */
export function riskOf(graph: Snapshot, symbol: number): Risk | null {
  if (graph.kindOf(symbol) === "module") return null;
  if (graph.has(symbol, Flag.Test)) return "low";
  if (graph.has(symbol, Flag.Entry)) return "high";
  const reached = new Set([symbol]);
  let isTested = false;
  for (const one of reached) {
    const { code, tests, bases } = usersOf(graph, one);
    isTested ||= tests.length > 0;
    for (const user of code) if (reached.add(user).size > REACH.wide) return "high";
    // A base method uses its overrides, since it may run them.
    for (const base of bases) {
      if (graph.has(base, Flag.Test)) isTested = true;
      else if (reached.add(base).size > REACH.wide) return "high";
    }
  }
  const isLocal = categoryOf(graph.kindOf(graph.tables.symbols.parent[symbol])) === "function";
  const isPublic = !graph.has(symbol, Flag.Private) && !isLocal;
  if (reached.size - 1 < REACH.notable) return isPublic ? "medium" : "low";
  return isPublic && !isTested ? "high" : "medium";
}

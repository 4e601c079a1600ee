/** The code's own uses tell whether a name belongs to a dependency or the standard library. */
import { partsOf } from "../explore/names.ts";
import { isSure } from "../graph/edges.ts";
import type { View } from "../operations/service.ts";
import { perGraph } from "./memo.ts";

/** By last part: the spellings that are foreign. A central name has very many uses to go through. */
const knownSpellings = perGraph(() => new Map<string, Set<string>>());

/** A qualified name is if it is ever imported so, and a word alone if most of its uses are. */
export function isForeign(view: View, parts: readonly string[]): boolean {
  const [known, name] = [knownSpellings(view), parts.at(-1)!];
  if (!known.has(name)) {
    const uses = view.graph.edgesNamed(name);
    const foreign = uses.filter(({ outcome }) => /^(imported|outside|unbound)$/.test(outcome));
    const imported = foreign.filter(({ outcome }) => outcome === "imported");
    const spellings = new Set(imported.map(({ label }) => partsOf(label).join(".")));
    if (foreign.length > uses.filter(isSure).length) spellings.add(name);
    else spellings.delete(name);
    known.set(name, spellings);
  }
  return known.get(name)!.has(parts.join("."));
}

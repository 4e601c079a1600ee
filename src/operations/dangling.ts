/** The answer about a name that code still uses and nothing defines, as after a rename. */
import { findSymbol, lastPart, nearSymbols, unknownSymbol } from "../graph/lookup.ts";
import type { Snapshot } from "../graph/snapshot.ts";
import { danglingUses } from "../graph/uses.ts";
import type { View } from "./service.ts";
import { type Listing, listing, renderLines, section, type Site, siteOf } from "./text.ts";

export interface Dangling {
  checkout: string;
  symbol: null;
  name: string;
  near: string[];
  /** Uses that lead nowhere in the repository. */
  dangling: Listing<Site>;
  /** Uses on a receiver whose type is not known. */
  possibly_dangling: Listing<Site>;
}

/** The symbol that is asked about; undefined if only uses of its name are left. */
export function subjectOf(graph: Snapshot, name: string): number | undefined {
  const symbol = findSymbol(graph, name);
  if (symbol !== undefined) return symbol;
  const { broken, possible } = danglingUses(graph, lastPart(name));
  if (broken.length + possible.length === 0) throw unknownSymbol(graph, name);
}

export function danglingReport(view: View, name: string, limit: number): Dangling {
  const { graph } = view;
  const { broken, possible } = danglingUses(graph, lastPart(name));
  return {
    checkout: view.heading,
    symbol: null,
    name,
    near: nearSymbols(graph, name).map((symbol) => graph.ids[symbol]),
    dangling: listing(broken, limit, (edge) => siteOf(view, edge)),
    possibly_dangling: listing(possible, limit, (edge) => siteOf(view, edge)),
  };
}

export function renderDangling(
  { checkout, name, near, dangling, possibly_dangling }: Dangling,
): string[] {
  const render = (sites: Site[]) =>
    renderLines(sites.map((site) => ({ ...site, confidence: undefined })));
  return [
    checkout,
    `Nothing in the repository defines "${name}".${
      near.length ? ` Near names: ${near.join(", ")}` : ""
    }`,
    ...section("dangling, unless a dependency defines it", dangling, render),
    ...section("may be dangling, receiver unknown", possibly_dangling, render),
  ];
}

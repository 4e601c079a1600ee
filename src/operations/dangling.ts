/** The answer about a name that code still uses and nothing defines, as after a rename. */
import { z } from "zod";
import { lastPart, nearIds, unknownSymbol, withNearNames } from "../graph/lookup.ts";
import { danglingUses } from "../graph/uses.ts";
import type { View } from "./service.ts";
import { checkoutShape, component, listingShape, type Shaped, siteShape } from "./shapes.ts";
import { listing, renderLines, section, type Site, siteOf } from "./text.ts";

export const danglingShape = component("Dangling", () =>
  z.object({
    checkout: checkoutShape(),
    symbol: z.null().describe("Nothing defines the name"),
    name: z.string(),
    near: z.array(z.string()),
    dangling: listingShape(siteShape()).describe("Uses that lead nowhere in the repository"),
    possibly_dangling: listingShape(siteShape()).describe(
      "Uses on a receiver whose type is not known",
    ),
  }));
export type Dangling = Shaped<typeof danglingShape>;

/** A name that nothing defines and nothing uses is unknown. `others` counts uses found otherwise. */
export function requireUses<Report extends Dangling>(
  report: Report,
  others = 0,
): Report {
  if (report.dangling.total + report.possibly_dangling.total + others > 0) return report;
  throw unknownSymbol(report.name, report.near);
}

export function danglingReport(view: View, name: string, limit: number): Dangling {
  const { graph } = view;
  const { broken, possible } = danglingUses(graph, lastPart(name));
  return {
    checkout: view.heading,
    symbol: null,
    name,
    near: nearIds(graph, name),
    dangling: listing(broken, limit, (edge) => siteOf(view, edge)),
    possibly_dangling: listing(possible, limit, (edge) => siteOf(view, edge)),
  };
}

export function renderDangling(
  { checkout, name, near, dangling, possibly_dangling }: Dangling,
): string[] {
  return [
    checkout,
    withNearNames(`Nothing in the repository defines "${name}".`, near),
    ...section("dangling, unless a dependency defines it", dangling, renderDanglingSites),
    ...section("may be dangling, receiver unknown", possibly_dangling, renderDanglingSites),
  ];
}

/** A use without a target has no confidence to show. */
export function renderDanglingSites(sites: readonly Site[]): string[] {
  return renderLines(sites.map((site) => ({ ...site, confidence: undefined })));
}

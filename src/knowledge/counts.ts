/** How many facts of each kind of knowledge a repository has. */
import type { View } from "../operations/service.ts";
import { pipelinesOf } from "./ci.ts";
import { configsOf } from "./config.ts";
import { documentsOf, typeOf } from "./documents.ts";
import { linksFrom } from "./links.ts";
import { ownersOf } from "./owners.ts";

/** A node has two facts of its own: its type, and its title or path. */
const PER_NODE = 2;

const sum = (counts: number[]) => counts.reduce((total, count) => total + count, 0);

export const COUNTS = {
  docs: (view) =>
    sum(
      documentsOf(view.graph).map((file) => {
        const named = new Set(linksFrom(view, file).map(({ symbol }) => symbol));
        // MENTIONED_IN_DOC and DOCUMENTED_BY, and from an ADR also ADR_DECIDES.
        return PER_NODE + named.size * (typeOf(view.graph.paths[file]) === "adr" ? 3 : 2);
      }),
    ),
  ownership: (view) => sum(view.manifest.map(({ path }) => ownersOf(view, path).length)),
  config: (view) => configsOf(view).length * (PER_NODE + 1),
  ci: (view) => sum(pipelinesOf(view).map(({ covered }) => PER_NODE + covered.length)),
} satisfies Record<string, (view: View) => number>;

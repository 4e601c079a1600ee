/** The documents that name some symbols, as answers show them. */
import type { View } from "../operations/service.ts";
import { lineAt, type Listing, listing } from "../operations/text.ts";
import { describeDocument, typeOf } from "./documents.ts";
import { idsIn, linksTo } from "./links.ts";
import type { NamingDocument } from "./shapes.ts";

/** These tell what was, so they seldom need to follow a change. */
const HISTORY = /(^|\/)(change(s|log)|history|news|release(s|[-_ ]?notes))[./-]/i;

/** Decisions first and histories last. Within each, the document with the most mentions leads. */
export function documentsNaming(
  view: View,
  symbols: readonly number[],
  limit: number,
): Listing<NamingDocument> {
  const { graph } = view;
  const rank = (file: number) =>
    typeOf(graph.paths[file]) === "adr" ? 0 : HISTORY.test(graph.paths[file]) ? 2 : 1;
  const all = [...Map.groupBy(linksTo(view, symbols), ({ file }) => file)]
    .sort(([a, ofA], [b, ofB]) => rank(a) - rank(b) || ofB.length - ofA.length);
  return listing(all, limit, ([file, links]) => ({
    ...describeDocument(view, file),
    ...lineAt(view, file, links[0].line),
    lines: [...new Set(links.map(({ line }) => line))],
    symbols: idsIn(view, links),
  }));
}

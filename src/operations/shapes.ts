/** Shapes that many replies share. Each is a function, so that a command never builds it. */
import { z } from "zod";

/** A shape that is built once, and that OpenAPI lists as a component. No two may share a name. */
export function component<Shape extends z.ZodType>(name: string, build: () => Shape): () => Shape {
  let built: Shape | undefined;
  return () => built ??= build().meta({ id: name });
}

/** The type of the values that a lazy shape describes. */
export type Shaped<Shape extends () => z.ZodType> = z.output<ReturnType<Shape>>;

export const symbolBriefShape = component("SymbolBrief", () =>
  z.object({
    id: z.string(),
    name: z.string(),
    local_name: z.string().describe("The id without its module, such as Cart.total"),
    kind: z.string(),
    file: z.string(),
    line: z.int(),
    start_line: z.int(),
    end_line: z.int(),
    signature: z.string(),
  }));
export type SymbolBrief = Shaped<typeof symbolBriefShape>;

export const lineShape = component(
  "Line",
  () => z.object({ file: z.string(), line: z.int(), text: z.string() }),
);
export type Line = Shaped<typeof lineShape>;

export const siteShape = component("Site", () =>
  lineShape().extend({
    symbol: z.string().describe("The symbol that holds the line"),
    kind: z.string(),
    confidence: z.string(),
  }));
export type Site = Shaped<typeof siteShape>;

/** At most `limit` entries of a longer list. */
export function listingShape<Item extends z.ZodType>(
  item: Item,
): z.ZodObject<{ total: z.ZodInt; items: z.ZodArray<Item> }> {
  return z.object({ total: z.int(), items: z.array(item) });
}
export type Listing<T> = z.output<ReturnType<typeof listingShape<z.ZodType<T>>>>;

/** The first line of an answer. */
export function checkoutShape(): z.ZodString {
  return z.string().describe("What was read: folder, branch and commit");
}

export const fileProblemShape = component(
  "FileProblem",
  () => z.object({ path: z.string(), reason: z.string() }),
);

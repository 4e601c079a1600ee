import { z } from "zod";
import { component, lineShape, listingShape, type Shaped } from "../operations/shapes.ts";

export const documentShape = component("Document", () =>
  z.object({
    node: z.string().describe("doc: and the path"),
    file: z.string(),
    title: z.string(),
    type: z.enum(["adr", "runbook", "doc"]),
    status: z.string().nullable().describe("An ADR's, such as accepted or superseded"),
  }));
export type Document = Shaped<typeof documentShape>;

export const namingDocumentShape = component("NamingDocument", () =>
  documentShape().extend({
    ...lineShape().shape,
    lines: z.array(z.int()).describe("Every line with a mention; line and text are the first's"),
    symbols: z.array(z.string()).describe("The ids that it names, of those asked about"),
  }));
export type NamingDocument = Shaped<typeof namingDocumentShape>;

export const impactKnowledgeShape = component("ImpactKnowledge", () =>
  z.object({
    owners: z.array(z.string()).describe("Of the symbol's file, from CODEOWNERS"),
    must_change_owners: listingShape(
      z.object({ owner: z.string(), files: listingShape(z.string()) }),
    )
      .describe("The owners of the files that must change, the most affected first"),
    documents: listingShape(namingDocumentShape()).describe("Those that name it, ADRs first"),
  }));
export type ImpactKnowledge = Shaped<typeof impactKnowledgeShape>;

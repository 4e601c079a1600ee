import { z } from "zod";
import { component, type Shaped } from "../operations/shapes.ts";

export const MAX_CONTENT_CHARS = 100_000;

export const notesShape = component("Notes", () =>
  z.object({
    status: z.enum(["ok", "unconfigured", "timeout", "unauthorized", "error"]),
    detail: z.string().nullable().describe("Unless the status is ok: the cause, and the fix"),
    total: z.int().describe("How many notes match, listed or not"),
    notes: z.array(z.object({
      filename: z.string().describe("As the plugin gives it: the path in the vault"),
      path: z.string(),
      content: z.string().nullable().describe("Null if the note is gone, or too large to fetch"),
      truncated: z.boolean().describe(`Whether content ends after ${MAX_CONTENT_CHARS} characters`),
      frontmatter: z.record(z.string(), z.unknown()),
      tags: z.array(z.string()),
    })),
  }));
export type Notes = Shaped<typeof notesShape>;
export type Note = Notes["notes"][number];

export function noNotes(status: Notes["status"], detail: string): Notes {
  return { status, detail, total: 0, notes: [] };
}

/** The report on a change, as data. */
import { z } from "zod";
import { RISKS } from "../graph/risk.ts";
import { checkoutShape, fileProblemShape, listingShape, siteShape } from "../operations/shapes.ts";

export type ChangeReport = z.infer<ReturnType<typeof reportSchema>>;
export type RankedTest = z.infer<ReturnType<typeof testSchema>>;
export type TestCommand = z.infer<ReturnType<typeof commandSchema>>;

export function testSchema() {
  return z.object({
    file: z.string(),
    score: z.number().describe("Its share of the evidence, from 0 to 1"),
    reasons: z.array(z.string()).describe("The strongest first"),
  });
}

export function commandSchema() {
  return z.object({
    runner: z.string(),
    directory: z.string().describe("Where to run it, relative to the repository"),
    argv: z.array(z.string()),
    command: z.string().describe("The same for a POSIX shell, from the repository's folder"),
    files: z.array(z.string()),
  });
}

export function reportSchema() {
  const place = { id: z.string(), file: z.string(), line: z.int() };
  const site = siteShape();
  const risk = z.enum(RISKS).nullable();
  return z.object({
    checkout: checkoutShape(),
    base: z.string().describe("The state before the change"),
    target: z.string().describe("The state after it, which all lines, callers and tests refer to"),
    risk_level: risk.describe("The highest of any symbol; high if a use is left broken"),
    files: listingShape(z.object({
      path: z.string(),
      status: z.enum(["added", "modified", "deleted", "renamed"]),
      old_path: z.string().nullable(),
      owners: z.array(z.string()),
      problem: z.string().nullable().describe("What could not be parsed"),
    })),
    skipped: listingShape(fileProblemShape()),
    secret_files: z.int().describe("Changed files that look like secrets, and are not named"),
    symbols: listingShape(z.object({
      ...place,
      name: z.string().describe("The id without its module; empty for lines outside definitions"),
      kind: z.string(),
      status: z.enum(["added", "changed", "removed"]),
      cosmetic: z.boolean().describe("Only comments or blank lines differ"),
      risk_level: risk,
      callers: z.int().describe("The symbols outside tests that use it"),
    })),
    signatures: listingShape(z.object({
      ...place,
      before: z.string(),
      after: z.string(),
      compatible: z.boolean().describe("Only annotations, defaults or optional parameters differ"),
      callers_updated: z.int(),
      callers_fitting: z.int().describe("Those not updated whose arguments still fit"),
      callers_not_updated: listingShape(site.extend({ fits: z.boolean() })),
      overrides_not_updated: listingShape(z.object(place)),
    })),
    dangling: listingShape(
      z.object({ id: z.string(), uses: listingShape(site), possible_uses: listingShape(site) }),
    ),
    reach: z.object({
      depth: z.int(),
      symbols: z.int().describe("Other symbols outside tests that depend on the change"),
      files: z.int(),
      services: z.array(z.string()),
      entry_points: listingShape(z.string()),
    }),
    owners: z.array(z.string()),
    untested: listingShape(z.object(place)).describe(
      "Changed functions that no test reaches in the graph",
    ),
    tests: listingShape(testSchema()),
    commands: z.array(commandSchema()),
  });
}

export type Affected = z.infer<ReturnType<typeof affectedSchema>>;

export function affectedSchema() {
  return z.object({
    checkout: checkoutShape(),
    total: z.int(),
    tests: z.array(testSchema()),
    commands: z.array(commandSchema()),
    unknown_files: z.array(z.string()).describe("Named, but not in the repository or the change"),
  });
}

/** A verification, as data and as text. */
import { z } from "zod";
import { component, type Shaped } from "../operations/shapes.ts";
import { plural } from "../operations/text.ts";
import { STATUSES, STEPS } from "./steps.ts";

const MAX_SHOWN = 10;

export const verificationShape = component("Verification", () => {
  const place = z.object({ file: z.string(), line: z.int() });
  return z.object({
    verification_id: z.string(),
    task_id: z.string().nullable(),
    repo_path: z.string(),
    symbols_verified: z.array(z.string()),
    files_verified: z.array(z.string()),
    overall_status: z.enum(["pass", "fail", "partial"]).describe(
      "partial: no step ran, or one could not finish while others passed",
    ),
    duration_ms: z.int(),
    verified_at: z.string(),
    steps: z.array(z.object({
      name: z.enum(STEPS),
      status: z.enum(STATUSES),
      duration_ms: z.int(),
      output: z.string(),
      failure_count: z.int(),
      tool_used: z.string(),
      tool_missing: z.boolean(),
      failures: z.array(place.extend({
        message: z.string(),
        innermost: place.nullable().describe(
          "The deepest frame in the repository, if it is elsewhere",
        ),
      })).describe("The first 50 that have a place in the repository"),
    })),
  });
});

export type Verification = Shaped<typeof verificationShape>;
export type StepResult = Verification["steps"][number];

export function isBad({ status }: StepResult): boolean {
  return status === "fail" || status === "error";
}

/** Places come first, since a retry pack ranks by the start of this text. */
export function describeFailures({ failures, output }: StepResult): string {
  if (failures.length === 0) return output;
  return failures.slice(0, MAX_SHOWN).map(({ file, line, message, innermost }) =>
    `${file}:${line}: ${message}${innermost ? `\n  at ${innermost.file}:${innermost.line}` : ""}`
  ).join("\n");
}

export function renderVerification(
  { overall_status, files_verified, steps }: Verification,
): string {
  const isIdle = steps.every(({ status }) => status === "skip");
  const unused = steps.filter(({ status, tool_missing }) => status === "skip" && !tool_missing);
  return [
    `${overall_status} · ${plural(files_verified.length, "file")}${
      isIdle ? " · nothing was checked" : ""
    }`,
    ...steps.filter((step) => !unused.includes(step)).flatMap((step) => {
      const { name, status, tool_used, tool_missing, failure_count, output } = step;
      const more = failure_count - MAX_SHOWN;
      const details = [
        ...status === "error" ? [output] : status === "fail" ? [describeFailures(step)] : [],
        ...more > 0 ? [`and ${more} more`] : [],
        ...tool_missing && status !== "error" ? output.match(/^.* is not installed$/gm) ?? [] : [],
      ];
      return [
        `${name}: ${status}  ${tool_used}`.trim(),
        ...details.map((text) => text.replace(/^/gm, "  ")),
      ];
    }),
    // A pass must not be taken to mean that tests ran.
    ...unused.length && !isIdle
      ? [`not checked: ${unused.map(({ name }) => name).join(", ")}`]
      : [],
  ].join("\n");
}

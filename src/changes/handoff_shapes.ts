/** A handoff as data and as text. */
import { z } from "zod";
import { promptPackShape } from "../operations/retrieval_shapes.ts";
import { component, type Shaped } from "../operations/shapes.ts";
import { plural } from "../operations/text.ts";
import { blockHeading } from "../retrieval/blocks.ts";
import { commandSchema, testSchema } from "./schema.ts";

const texts = () => z.array(z.string());

export const handoffShape = component("Handoff", () =>
  z.object({
    handoff_id: z.string(),
    from_agent: z.string(),
    to_agent: z.string(),
    task_id: z.string(),
    resume_from: z.string(),
    created_at: z.string(),
    graphify_context: z.union([
      z.object({
        enabled: z.literal(true),
        subgraph_path: z.string(),
        relevant_files: texts(),
        entry_functions: texts(),
        generated_at: z.string(),
      }),
      z.object({ enabled: z.literal(false) }),
    ]),
    artifact: z.object({
      artifact_id: z.string(),
      task_id: z.string(),
      agent_id: z.string(),
      produced_at: z.string(),
      kind: z.literal("knowledge-graph"),
      summary: z.string(),
      refs: texts(),
      payload: z.object({
        graphify_version: z.string(),
        map_path: z.string(),
        entry_modules: texts(),
        generated_at: z.string(),
        total_nodes: z.int(),
        total_edges: z.int(),
      }),
    }).nullable(),
    commit: z.object({
      id: z.string().nullable(),
      checkout: z.string(),
      changed_files: texts().describe("Those with uncommitted changes"),
    }).nullable(),
    memory: z.object({
      query: z.string(),
      status: z.string(),
      notes: z.string(),
      total_attempts: z.int(),
      attempts: z.array(z.object({
        diff_summary: z.string(),
        verification_result: z.string().nullable(),
        failure_reason: z.string().nullable(),
      })).describe("The latest, oldest first"),
      total_failures: z.int(),
      failures: z.array(z.object({ test_symbol: z.string(), failure_message: z.string() })),
    }).nullable().describe("Null for a task that task memory does not have"),
    tests: z.object({ files: z.array(testSchema()), commands: z.array(commandSchema()) }),
    warnings: texts(),
  }));
export type Handoff = Shaped<typeof handoffShape>;

export const resumedShape = component("ResumedHandoff", () =>
  handoffShape().extend({
    age_hours: z.number(),
    since: z.object({
      checkout: z.string(),
      changed_symbols: texts(),
      removed_symbols: texts(),
    }).nullable().describe("What has become of the subgraph's symbols"),
    pack: promptPackShape().nullable().describe("A retry pack if the task has failures"),
  }));
export type Resumed = Shaped<typeof resumedShape>;

function listed(title: string, items: readonly string[]): string[] {
  return items.length ? [`${title}: ${items.join(", ")}`] : [];
}

export function renderHandoff(handoff: Handoff): string {
  const { graphify_context: context, artifact, commit, memory, tests } = handoff;
  const indented = (text: string) => `  ${text.replaceAll("\n", "\n    ")}`;
  return [
    `${handoff.handoff_id}  ${handoff.from_agent} → ${handoff.to_agent}  ${handoff.task_id}`,
    ...handoff.warnings.map((warning) => `warning: ${warning}`),
    `resume from: ${handoff.resume_from}`,
    ...commit
      ? [`checkout: ${commit.checkout}`, ...listed("uncommitted", commit.changed_files)]
      : [],
    ...memory
      ? [
        `task (${memory.status}): ${memory.query}`,
        ...memory.notes ? [`notes: ${memory.notes}`] : [],
        `${plural(memory.total_attempts, "attempt")}, ${plural(memory.total_failures, "failure")}`,
        ...memory.attempts.map((one) =>
          indented(
            `${one.verification_result ?? "not verified"}: ${
              one.failure_reason ?? one.diff_summary
            }`,
          )
        ),
        ...memory.failures.map((one) => indented(`${one.test_symbol}: ${one.failure_message}`)),
      ]
      : [],
    ...context.enabled
      ? [
        ...listed("entries", context.entry_functions),
        ...listed("files", context.relevant_files),
        `subgraph: ${context.subgraph_path}  (${artifact!.artifact_id}, ${artifact!.summary})`,
      ]
      : [],
    ...listed("tests", tests.files.map(({ file }) => file)),
    ...tests.commands.map(({ command }) => `run: ${command}`),
  ].join("\n");
}

export function renderResumed({ since, pack, ...handoff }: Resumed): string {
  const moved = since
    ? [
      ...listed("changed since", since.changed_symbols),
      ...listed("gone since", since.removed_symbols),
    ]
    : [];
  return [
    renderHandoff(handoff),
    ...since
      ? [`now: ${since.checkout}`, ...moved.length ? moved : ["none of its symbols has changed"]]
      : [],
    ...pack
      ? [
        "",
        pack.preamble,
        pack.objective,
        ...pack.context_blocks.flatMap(({ label, content }) => ["", blockHeading(label), content]),
      ]
      : [],
  ].join("\n");
}

/** The request that the routes below /shared-retrieval take. */
import { z } from "zod";
import { fields, MAX_BUDGET } from "./operation.ts";
import { familyHint } from "./retrieval.ts";
import { taskId } from "./tasks.ts";

export const optionalText = z.string().nullish();
const tokens = z.int().min(0).default(0);
const context = z.union([z.string(), z.array(z.unknown()), z.record(z.string(), z.unknown())])
  .nullish();
export const outputProfile = z.string().describe("tiny, small, medium, patch or review");
export const targetContext = z.int().max(MAX_BUDGET).nullish().describe(
  "The token budget; 0 takes the profile's",
);

export const request = z.object({
  repo_path: fields.repoPath,
  query: fields.query.describe("The task"),
  task_hint: familyHint,
  consumer: z.string().default("generic").describe(
    "generic, claude_code, codex, agent or newmodel",
  ),
  output_profile: outputProfile.default("small"),
  strategy: optionalText.describe(
    "An order of blocks instead of the profile's, such as test_first",
  ),
  target_context: targetContext,
  system_instructions: z.string().default(""),
  required_tool_schemas: z.array(z.record(z.string(), z.unknown())).default([]),
  active_task_memory: context,
  tool_results: context,
  reserved_output_tokens: tokens,
  safety_margin_tokens: tokens,
  safety_margin_ratio: z.number().min(0).default(0),
  target_model: optionalText,
  task_id: z.union([taskId, z.literal("")]).nullish().describe(
    "A task to go on with. Without one, prepare starts a new task",
  ),
  session_id: optionalText,
  repo_revision: optionalText,
  content_hash: optionalText,
  adapter_version: z.string().default("v1"),
  include_analysis_plan: z.boolean().default(true),
  analysis_step_id: optionalText.describe("The step of the analysis plan to prepare"),
  force_refresh: z.boolean().default(false).describe("Do not read the cache"),
  include_debug: z.boolean().default(false),
  baseline_tokens: z.int().nullish(),
});

export type TaskRequest = z.output<typeof request>;

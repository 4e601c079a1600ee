/** Source for a task, within a token budget: the routes below /shared-retrieval, and their tools. */
import { z } from "zod";
import { ServiceError } from "../errors.ts";
import { askedPath } from "../explore/asked_path.ts";
import { hashOf } from "../indexing/text.ts";
import { analysisPlan, isBroad, stepPosition } from "../retrieval/analysis_plan.ts";
import {
  budgetFor,
  capped,
  profileNamed,
  PROFILES,
  tokenizerProfile,
  totalTokens,
} from "../retrieval/budget.ts";
import { SHARED_SCALE } from "../retrieval/compression.ts";
import { envelopeFor, hasHeadings, type Prepared } from "../retrieval/envelopes.ts";
import { classify } from "../retrieval/families.ts";
import { placeOf } from "../retrieval/pack.ts";
import { prepareTask } from "../retrieval/prepare.ts";
import type { Retry } from "../retrieval/prompt_pack.ts";
import { STRATEGIES, strategyNamed } from "../retrieval/strategies.ts";
import { NO_SUMMARIES } from "../retrieval/summaries.ts";
import { loadTokenCounter } from "../retrieval/tokens.ts";
import { workingSetOf } from "../retrieval/working_set.ts";
import { fields, MAX_BUDGET, type Operation, operation } from "./operation.ts";
import { familyHint, stampSince } from "./retrieval.ts";
import type { Call } from "./service.ts";

const MAX_DEBUG_HITS = 20;
const TOOL_TOKENS = 4096;

const optionalText = z.string().nullish();
const tokens = z.int().min(0).default(0);
const context = z.union([z.string(), z.array(z.unknown()), z.record(z.string(), z.unknown())])
  .nullish();
const outputProfile = z.string().describe("tiny, small, medium, patch or review");
const targetContext = z.int().max(MAX_BUDGET).nullish().describe(
  "The token budget; 0 takes the profile's",
);

const request = z.object({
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
  task_id: optionalText,
  session_id: optionalText,
  repo_revision: optionalText,
  content_hash: optionalText,
  adapter_version: z.string().default("v1"),
  include_analysis_plan: z.boolean().default(true),
  analysis_step_id: optionalText.describe("The step of the analysis plan to prepare"),
  force_refresh: z.boolean().default(false),
  include_debug: z.boolean().default(false),
  baseline_tokens: z.int().nullish(),
});

async function prepared(
  input: z.output<typeof request>,
  call: Call,
  retry?: Retry,
): Promise<Prepared> {
  const started = performance.now();
  const { query } = input;
  const position = stepPosition(input.analysis_step_id);
  const count = await loadTokenCounter();
  const asked = {
    family: classify(query, input.task_hint),
    profile: profileNamed(input.output_profile),
  };
  const wholeBudget = budgetFor(input, asked.profile, count);
  const isAnalysis = input.include_analysis_plan &&
    (Boolean(input.analysis_step_id) || isBroad(query, asked.family, asked.profile));
  return await call.read(input.repo_path, async (view) => {
    const { graph, checkout } = view;
    const analysis = isAnalysis
      ? analysisPlan(query, asked.profile, wholeBudget.total_context, graph)
      : undefined;
    const step = analysis?.steps[position];
    const family = step ? classify(query, step.task_hint) : asked.family;
    const profile = step ? profileNamed(step.suggested_output_profile) : asked.profile;
    const budget = capped(wholeBudget, step?.suggested_target_context ?? Infinity);
    const maxTokens = budget.available_retrieval_tokens;
    const strategy = retry?.failure ? "retry" : strategyNamed(input.strategy) ?? profile.strategy;
    const { pack, selection, plan, ranking } = await prepareTask(
      {
        query,
        family,
        profile,
        strategy,
        maxTokens,
        hasHeadings: hasHeadings(input.consumer),
        step,
        retry,
        path: askedPath(view, query),
      },
      { ...view, summaries: NO_SUMMARIES, count },
    );
    const workingSet = workingSetOf(
      selection,
      { query: step?.step_query ?? query, family, maxTokens },
      stampSince(started),
    );
    const tokenizer = tokenizerProfile(input.target_model);
    const debug = () => ({
      profile: profile.name,
      strategy,
      compression: selection.compression,
      compressor_strategy: selection.compression,
      tokenizer_profile: tokenizer,
      tokenizer_exact: tokenizer === "openai",
      repo_revision: input.repo_revision ?? checkout ?? "",
      content_hash: input.content_hash ?? hashOf(graph.tables.files.factsKey.all.join()),
      ws_symbols: workingSet.symbols.length,
      ws_files: workingSet.files.length,
      pre_compress_tokens: selection.tokensBefore,
      post_compress_tokens: selection.tokens,
      budget: {
        ...budget,
        components: { ...budget.components, code_and_documentation: pack.total_tokens },
      },
      ranking: ranking.hits.slice(0, MAX_DEBUG_HITS).map((
        { symbol, startLine, endLine, score, parts },
      ) => (
        { place: placeOf(graph, symbol, startLine, endLine), score, parts }
      )),
    });
    return {
      taskId: input.task_id ?? `task:${crypto.randomUUID()}`,
      pack,
      workingSet,
      plan,
      analysis: analysis && { plan: analysis, step: step! },
      debug: input.include_debug ? debug() : {},
    };
  });
}

const prepare = operation({
  summary: "Prepare a task: a prompt pack of source, a working set and a verification plan",
  routes: ["POST /shared-retrieval/prepare"],
  input: request,
  run: async (input, call) => envelopeFor(input.consumer, await prepared(input, call)),
});

const workingSet = operation({
  summary: "Build the working set of a prepared task",
  routes: ["POST /shared-retrieval/working-set"],
  input: request,
  run: async (input, call) => (await prepared(input, call)).workingSet,
});

const promptPack = operation({
  summary: "Build a prompt pack: a preamble, the objective and blocks of source, within a budget",
  routes: ["POST /shared-retrieval/prompt-pack"],
  input: request,
  run: async (input, call) => (await prepared(input, call)).pack,
});

const failureReason = fields.query.describe("Why the previous attempt failed");
const previousDiff = fields.query.nullish().describe("What the previous attempt changed");

const retryPack = operation({
  summary: "Build a prompt pack for another attempt, led by the failure and the previous diff",
  routes: ["POST /shared-retrieval/retry-pack"],
  input: request.extend({ failure_reason: failureReason.default(""), previous_diff: previousDiff }),
  async run(input, call) {
    const retry = { failure: input.failure_reason, diff: input.previous_diff ?? "" };
    return (await prepared(input, call, retry)).pack;
  },
});

const analyzePlan = operation({
  summary: "Plan the reading of a repository in eight steps that name its central parts",
  routes: ["POST /shared-retrieval/analyze-plan"],
  input: request,
  async run({ repo_path, query, output_profile, target_context }, call) {
    const profile = profileNamed(output_profile);
    const maxTokens = totalTokens(target_context, profile);
    try {
      return await call.read(
        repo_path,
        ({ graph }) => analysisPlan(query, profile, maxTokens, graph),
      );
    } catch (error) {
      // A plan needs no index. Without one it names nothing, and says why.
      if (!(error instanceof ServiceError) || error.code === "forbidden") throw error;
      const plan = analysisPlan(query, profile, maxTokens, undefined);
      return { ...plan, rationale: `${plan.rationale} The steps name no code: ${error.message}` };
    }
  },
});

const status = operation({
  summary: "Report the cache, Postgres, and the profiles, strategies and compression passes",
  routes: ["GET /shared-retrieval/status"],
  input: z.object({}),
  run: (_, call) => ({
    cache: { available: false, url: "", error: "There is no cache: every reply is computed" },
    postgres: { available: false, dsn_set: call.service.settings.postgres !== undefined },
    profiles: PROFILES.map(({ name }) => name),
    strategies: Object.keys(STRATEGIES),
    compressor_passes: Object.keys(SHARED_SCALE),
  }),
});

/** A route as a tool, which takes fewer fields and has defaults of its own. */
function asTool(name: string, route: Operation, input: z.ZodObject, fixed = {}): Operation {
  return {
    summary: route.summary,
    tool: { name, sets: ["default"] },
    input,
    run: (values, call) => route.run(route.input.parse({ ...values, ...fixed }), call),
  };
}

const toolInput = request.pick({ repo_path: true, query: true })
  .extend({ target_context: targetContext.default(TOOL_TOKENS) });

/** For a tool that takes a profile. With neither field, `withToolBudget` sets the budget. */
const profileInput = toolInput.extend({
  output_profile: outputProfile.optional(),
  target_context: targetContext.describe(
    `The token budget. By default the profile's, or ${TOOL_TOKENS} if none is named`,
  ),
});

function withToolBudget(tool: Operation): Operation {
  return {
    ...tool,
    run(values, call) {
      const target_context = values.target_context ?? (values.output_profile ? 0 : TOOL_TOKENS);
      return tool.run({ ...values, target_context }, call);
    },
  };
}

export const sharedRetrievalOperations: Operation[] = [
  prepare,
  workingSet,
  promptPack,
  retryPack,
  analyzePlan,
  status,
  withToolBudget(asTool(
    "prepare_task_context",
    prepare,
    request.omit({
      system_instructions: true,
      required_tool_schemas: true,
      active_task_memory: true,
      tool_results: true,
      safety_margin_ratio: true,
      task_id: true,
      force_refresh: true,
      baseline_tokens: true,
    }).extend(profileInput.shape),
  )),
  asTool(
    "build_analysis_plan",
    analyzePlan,
    toolInput.extend({
      output_profile: outputProfile.default("review"),
      target_context: targetContext.default(8192),
    }),
  ),
  withToolBudget(
    asTool("build_prompt_pack", promptPack, profileInput.extend({ target_model: optionalText })),
  ),
  asTool(
    "build_retry_pack",
    retryPack,
    toolInput.extend({
      failure_reason: failureReason,
      previous_diff: previousDiff,
      target_model: optionalText,
    }),
    { output_profile: "patch" },
  ),
];

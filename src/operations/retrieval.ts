/** Source for a task, within a token budget. */
import { z } from "zod";
import { hashOf } from "../indexing/text.ts";
import { budgetFor, profileNamed, tokenizerProfile } from "../retrieval/budget.ts";
import { envelopeFor } from "../retrieval/envelopes.ts";
import { classify } from "../retrieval/families.ts";
import { buildPromptPack } from "../retrieval/prompt_pack.ts";
import { rank } from "../retrieval/rank.ts";
import { loadTokenCounter } from "../retrieval/tokens.ts";
import { selectSymbols, verificationPlan } from "../retrieval/working_set.ts";
import { fields, MAX_BUDGET, type Operation, operation } from "./operation.ts";

const optionalText = z.string().nullish();
const tokens = z.int().min(0).default(0);
const context = z.union([z.string(), z.array(z.unknown()), z.record(z.string(), z.unknown())])
  .nullish();

const prepare = operation({
  summary: "Prepare a task: a prompt pack of source, a working set and a verification plan",
  routes: ["POST /shared-retrieval/prepare"],
  input: z.object({
    repo_path: fields.repoPath,
    query: fields.query.describe("The task"),
    task_hint: optionalText.describe("A task family, to use instead of classifying the query"),
    consumer: z.string().default("generic").describe(
      "generic, claude_code, codex, agent or newmodel",
    ),
    output_profile: z.string().default("small").describe("tiny, small, medium, patch or review"),
    target_context: z.int().max(MAX_BUDGET).nullish().describe(
      "The token budget; 0 takes the profile's",
    ),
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
    include_debug: z.boolean().default(false),
  }),
  async run(request, call) {
    const started = performance.now();
    const { query } = request;
    const count = await loadTokenCounter();
    const profile = profileNamed(request.output_profile);
    const budget = budgetFor(request, profile, count);
    const maxTokens = budget.available_retrieval_tokens;
    const family = classify(query, request.task_hint);
    return await call.read(request.repo_path, ({ graph, sources, checkout }) => {
      const { hits, relevant } = rank(graph, sources, query);
      const pack = buildPromptPack({
        query,
        family,
        strategy: profile.strategy,
        hits: relevant,
        maxTokens,
      }, {
        graph,
        sources,
        count,
      });
      const selection = selectSymbols(graph, hits, profile, maxTokens, count);
      const files = [...Map.groupBy(selection.symbols, ({ in_file }) => in_file)]
        .map(([filepath, symbols]) => ({ filepath, file_summary: null, symbols }));
      const compression = selection.tokens < selection.tokensBefore ? "drop_low_risk" : "none";
      const durationMs = Math.round(performance.now() - started);
      const workingSet = {
        id: `ws:${crypto.randomUUID()}`,
        query,
        task_family: family.name,
        retrieval_id: `retrieval:${crypto.randomUUID()}`,
        files,
        symbols: selection.symbols,
        token_estimate: selection.tokens,
        token_budget: maxTokens,
        compression,
        explanation:
          `The ${selection.symbols.length} symbols whose code, name and path match the query best`,
        duration_ms: durationMs,
      };
      const tokenizer = tokenizerProfile(request.target_model);
      const debug = () => ({
        profile: profile.name,
        strategy: profile.strategy,
        compression,
        compressor_strategy: compression,
        tokenizer_profile: tokenizer,
        tokenizer_exact: tokenizer === "openai",
        repo_revision: request.repo_revision ?? checkout ?? "",
        content_hash: request.content_hash ?? hashOf(graph.tables.files.factsKey.all.join()),
        ws_symbols: selection.symbols.length,
        ws_files: files.length,
        pre_compress_tokens: selection.tokensBefore,
        post_compress_tokens: selection.tokens,
        budget: {
          ...budget,
          components: { ...budget.components, code_and_documentation: pack.total_tokens },
        },
      });
      return envelopeFor(request.consumer, {
        taskId: request.task_id ?? `task:${crypto.randomUUID()}`,
        family: family.name,
        pack,
        workingSet,
        plan: verificationPlan(graph, hits, selection.numbers),
        durationMs,
        debug: request.include_debug ? debug() : {},
      });
    });
  },
});

const prepareTaskContext = operation({
  summary: prepare.summary,
  tool: { name: "prepare_task_context", sets: ["default"] },
  input: prepare.input.omit({
    system_instructions: true,
    required_tool_schemas: true,
    active_task_memory: true,
    tool_results: true,
    safety_margin_ratio: true,
    task_id: true,
  }).extend({ target_context: prepare.input.shape.target_context.default(4096) }),
  run: (input, call) => prepare.run(prepare.input.parse(input), call),
});

export const retrievalOperations: Operation[] = [prepare, prepareTaskContext];

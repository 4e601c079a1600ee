/** One prepared task, in the shape that each kind of consumer takes. */
import type { RelatedTask } from "../memory/recall.ts";
import type { AnalysisPlan, AnalysisStep } from "./analysis_plan.ts";
import { promptOf, type PromptPack } from "./prompt_pack.ts";
import type { VerificationPlan } from "./verification_plan.ts";
import type { WorkingSet } from "./working_set.ts";

export interface Prepared {
  taskId: string;
  pack: PromptPack;
  workingSet: WorkingSet;
  plan: VerificationPlan;
  /** For a broad query: the plan, and the step that the pack is for. */
  analysis?: { plan: AnalysisPlan; step: AnalysisStep };
  debug: object;
  /** The cache's key, if the reply came from there. */
  keyHit: string | undefined;
  memory: Memory;
}

/** What task memory holds on a task, and on earlier ones about its symbols. */
export interface Memory {
  retry_pack_available: boolean;
  task_memory_refs: string[];
  /** Absent if there are none. */
  related_tasks?: RelatedTask[];
}

/** Whether a consumer gets a prompt in which each block stands under its label. */
export function hasHeadings(consumer: string): boolean {
  return consumer === "claude_code";
}

export function envelopeFor(consumer: string, prepared: Prepared): Record<string, unknown> {
  const { analysis } = prepared;
  return {
    ...ownFields(consumer, prepared),
    ...analysis && {
      analysis_plan: analysis.plan,
      analysis_step_id: analysis.step.step_id,
      analysis_step_kind: analysis.step.step_kind,
    },
  };
}

function ownFields(consumer: string, prepared: Prepared): Record<string, unknown> {
  const { pack, plan, workingSet, keyHit } = prepared;
  const { preamble, objective, context_blocks: blocks, total_tokens: token_estimate } = pack;
  if (consumer === "codex") {
    const content = promptOf({ ...pack, preamble: "" }, false);
    const messages = [{ role: "system", content: preamble }, { role: "user", content }];
    return { messages, task_id: prepared.taskId, token_estimate };
  }
  const common = {
    task_id: prepared.taskId,
    task_family: workingSet.task_family,
    consumer,
    source_mode: "shared_retrieval",
    working_set: workingSet,
    retrieval_trace_id: workingSet.retrieval_id,
    verification_plan: plan,
    verification_plan_available: plan.tests.length > 0 || plan.lint || plan.typecheck ||
      plan.static_analysis,
    ...prepared.memory,
    cache: { used: keyHit !== undefined, keys_hit: keyHit ? [keyHit] : [] },
  };
  if (consumer === "agent" || consumer === "newmodel") {
    return {
      ...common,
      payload_mode: "structured_retrieval_pack",
      prompt_assembly_owner: consumer,
      preamble,
      objective,
      context_blocks: blocks,
      token_estimate,
    };
  }
  const generic = {
    ...common,
    working_set_id: workingSet.id,
    payload_mode: "retrieval_envelope",
    prompt_assembly_owner: "consumer",
    prompt_pack: pack,
    duration_ms: workingSet.duration_ms,
    debug: prepared.debug,
  };
  return hasHeadings(consumer)
    ? { ...generic, token_estimate, prompt: promptOf(pack, true) }
    : generic;
}

/** One prepared task, in the shape that each kind of consumer takes. */
import { blockHeading, type PromptPack } from "./prompt_pack.ts";
import type { VerificationPlan } from "./working_set.ts";

export interface Prepared {
  taskId: string;
  family: string;
  pack: PromptPack;
  workingSet: { id: string; retrieval_id: string };
  plan: VerificationPlan;
  durationMs: number;
  debug: object;
}

export function envelopeFor(consumer: string, prepared: Prepared): Record<string, unknown> {
  const { pack, plan, workingSet } = prepared;
  const { preamble, objective, context_blocks: blocks, total_tokens: token_estimate } = pack;
  if (consumer === "codex") {
    const content = [objective, ...blocks.map((block) => block.content)].join("\n\n");
    const messages = [{ role: "system", content: preamble }, { role: "user", content }];
    return { messages, task_id: prepared.taskId, token_estimate };
  }
  const common = {
    task_id: prepared.taskId,
    task_family: prepared.family,
    consumer,
    source_mode: "shared_retrieval",
    working_set: workingSet,
    retrieval_trace_id: workingSet.retrieval_id,
    verification_plan: plan,
    verification_plan_available: plan.tests.length > 0 || plan.lint || plan.typecheck ||
      plan.static_analysis,
    retry_pack_available: false,
    task_memory_refs: [],
    cache: { used: false, keys_hit: [] },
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
    duration_ms: prepared.durationMs,
    debug: prepared.debug,
  };
  if (consumer !== "claude_code") return generic;
  const sections = blocks.map(({ label, content }) => `${blockHeading(label)}\n${content}`);
  return { ...generic, token_estimate, prompt: [preamble, objective, ...sections].join("\n\n") };
}

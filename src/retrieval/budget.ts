/** Output profiles, and what is left of a budget for source once the caller's own needs are paid. */
import { ServiceError } from "../errors.ts";
import type { Strategy } from "./strategies.ts";
import type { CountTokens } from "./tokens.ts";

export interface Profile {
  name: string;
  tokens: number;
  strategy: Strategy;
  maxSymbols: number;
  maxFileSummaries: number;
  /** Whether the working set has signatures and calls. */
  hasDetail: boolean;
}

export const PROFILES: readonly Profile[] = ([
  ["tiny", 4096, "summary_first", 20, 5, false],
  ["small", 8192, "summary_first", 40, 10, true],
  ["medium", 32768, "symbol_first", 100, 30, true],
  ["patch", 6000, "patch_first", 25, 8, true],
  ["review", 16384, "symbol_first", 60, 20, true],
] as const).map(([name, tokens, strategy, maxSymbols, maxFileSummaries, hasDetail]) => (
  { name, tokens, strategy, maxSymbols, maxFileSummaries, hasDetail }
));

/** An unknown name behaves as `small`. */
export function profileNamed(name: string): Profile {
  return PROFILES.find((profile) => profile.name === name) ?? profileNamed("small");
}

/** A positive `target_context` replaces the profile's budget. */
export function totalTokens(target: number | null | undefined, profile: Profile): number {
  return target && target > 0 ? target : profile.tokens;
}

export interface Deductions {
  target_context?: number | null;
  system_instructions: string;
  required_tool_schemas: unknown[];
  active_task_memory?: unknown;
  tool_results?: unknown;
  reserved_output_tokens: number;
  safety_margin_tokens: number;
  safety_margin_ratio: number;
}

export interface Budget {
  total_context: number;
  components: Record<string, number>;
  reserved_output_tokens: number;
  safety_margin_tokens: number;
  available_retrieval_tokens: number;
}

export function budgetFor(request: Deductions, profile: Profile, count: CountTokens): Budget {
  const total = totalTokens(request.target_context, profile);
  const cost = (value: unknown) => {
    const text = typeof value === "string" ? value : JSON.stringify(value ?? []);
    return text === "[]" ? 0 : count(text);
  };
  const components = {
    system_instructions: cost(request.system_instructions),
    required_tool_schemas: cost(request.required_tool_schemas),
    active_task_memory: cost(request.active_task_memory),
    tool_results: cost(request.tool_results),
  };
  const margin = Math.max(
    request.safety_margin_tokens,
    Math.ceil(request.safety_margin_ratio * total),
  );
  const deducted = Object.values(components).reduce(
    (sum, one) => sum + one,
    margin + request.reserved_output_tokens,
  );
  if (deducted >= total) {
    throw new ServiceError(
      "bad_request",
      `Deductions of ${deducted} tokens leave nothing of a budget of ${total}. Raise target_context`,
    );
  }
  return {
    total_context: total,
    components,
    reserved_output_tokens: request.reserved_output_tokens,
    safety_margin_tokens: margin,
    available_retrieval_tokens: total - deducted,
  };
}

/** The same deductions, with at most `maxTokens` left after them. */
export function capped(budget: Budget, maxTokens: number): Budget {
  const excess = Math.max(0, budget.available_retrieval_tokens - maxTokens);
  return {
    ...budget,
    total_context: budget.total_context - excess,
    available_retrieval_tokens: budget.available_retrieval_tokens - excess,
  };
}

const TOKENIZERS = {
  openai: /openai|gpt|codex|o1|o3|o4/,
  anthropic: /anthropic|claude/,
  gemini: /google|gemini|gemma/,
  local: /local|qwen|llama|mistral|mixtral|deepseek|glm|vllm|newmodel|hashlogmoe/,
};

/** Every budget is counted in o200k tokens; this only says whose count that approximates. */
export function tokenizerProfile(model: string | null | undefined): string {
  return Object.entries(TOKENIZERS).find(([, cues]) => cues.test(model?.toLowerCase() ?? ""))
    ?.[0] ?? "generic";
}

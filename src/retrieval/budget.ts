/** Output profiles, and what is left of a budget for source once the caller's own needs are paid. */
import { ServiceError } from "../errors.ts";
import type { CountTokens } from "./tokens.ts";

const PROFILES = [
  { name: "small", tokens: 8192, strategy: "summary_first", maxSymbols: 40, hasDetail: true },
  { name: "tiny", tokens: 4096, strategy: "summary_first", maxSymbols: 20, hasDetail: false },
  { name: "medium", tokens: 32768, strategy: "symbol_first", maxSymbols: 100, hasDetail: true },
  { name: "patch", tokens: 6000, strategy: "patch_first", maxSymbols: 25, hasDetail: true },
  { name: "review", tokens: 16384, strategy: "symbol_first", maxSymbols: 60, hasDetail: true },
] as const;

export type Profile = typeof PROFILES[number];

/** An unknown name behaves as the default. */
export function profileNamed(name: string): Profile {
  return PROFILES.find((profile) => profile.name === name) ?? PROFILES[0];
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
  const total = (request.target_context ?? 0) > 0 ? request.target_context! : profile.tokens;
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

/**
 * What consumers write, as rows that are named like their columns in Postgres. Writing a row twice,
 * or two versions of it in either order, gives the same result. That lets one store be sent to
 * another at any time.
 */

/** UTC to the microsecond, so that the order of the texts is the order of the times. */
export type Time = string;

export type SummaryLevel = "repo" | "service" | "file" | "symbol";

export interface SummaryTarget {
  level: SummaryLevel;
  /** Empty for the repository. */
  target: string;
}

export interface SummaryRow extends SummaryTarget {
  /** Empty while the tenant has no repository. */
  repo_path: string;
  /** Null once it has gone to another repository. */
  summary: string | null;
  /** Of the code that it describes; null if the graph did not have that. */
  code_hash: string | null;
  written_at: Time;
}

export const SIGNALS = ["consumer_accepted", "patch_applied", "verification_passed"] as const;
export type Signals = Record<typeof SIGNALS[number], boolean | null>;

export const TASK_TEXTS = [
  "query",
  "task_family",
  "working_set_id",
  "retrieval_id",
  "status",
  "notes",
  "repo_path",
] as const;
export type TaskTexts = Record<typeof TASK_TEXTS[number], string>;

export interface TaskRow extends TaskTexts {
  task_id: string;
  flags: Partial<Signals>;
  /** The ids of those that it is about, sorted. */
  symbols: string[];
  /** Whether it has anything to tell a later task: a patch, a failure or notes. */
  has_history: boolean;
  /** When each field was last set, if it was since the task began. */
  clocks: Partial<Record<keyof TaskTexts | keyof Signals, Time>>;
  created_at: Time;
  updated_at: Time;
}

export interface PatchRow {
  patch_id: string;
  task_id: string;
  diff: string;
  symbols: string[];
  /** `pending` if none was given. */
  result: string;
  failure_reason: string | null;
  created_at: Time;
}

export interface FailureRow {
  failure_id: string;
  task_id: string;
  test_file: string | null;
  test_name: string;
  error_summary: string;
  created_at: Time;
}

/** The columns that traces and usage share. */
export interface Economy {
  repo_revision: string | null;
  content_hash: string | null;
  session_id: string | null;
  task_hint: string | null;
  target_model: string | null;
  adapter_version: string;
  analysis_step_id: string | null;
  tokenizer_profile: string;
  cache_hit: boolean;
  saved_tokens_vs_baseline: number;
  cache_saved_tokens: number;
  reused_tokens: number;
}

export interface TraceRow extends Economy {
  retrieval_id: string;
  query: string;
  task_family: string;
  consumer: string;
  compressor_strategy: string;
  token_budget: number;
  token_estimate: number;
  duration_ms: number;
  pre_compress_tokens: number;
  post_compress_tokens: number;
  baseline_tokens: number | null;
  extra: { repo_path: string; task_id: string | null; files: string[] };
  persisted_at: Time;
}

export interface UsageRow extends Economy {
  request_id: string;
  model_id: string;
  capability: string;
  task_id: string | null;
  input_tokens: number;
  output_tokens: number;
  latency_ms: number;
  baseline_input_tokens: number;
  repograph_input_tokens: number;
  input_price_usd: number;
  output_price_usd: number;
  total_price_usd: number;
  verified_success: boolean | null;
  /** When `verified_success` was set. */
  judged_at: Time;
  routed_at: Time;
}

export interface RunRow {
  verification_id: string;
  task_id: string | null;
  repo_path: string;
  steps: string[];
  passed: boolean;
  result_json: unknown;
  duration_ms: number;
  created_at: Time;
}

export interface DocumentRow<Body = unknown> {
  kind: string;
  /** At most 512 characters. */
  document_id: string;
  /** Any JSON. Null deletes the document. */
  body: Body | null;
  written_at: Time;
}

export interface Rows {
  task: TaskRow;
  patch: PatchRow;
  failure: FailureRow;
  summary: SummaryRow;
  trace: TraceRow;
  usage: UsageRow;
  run: RunRow;
  document: DocumentRow;
}
export type Kind = keyof Rows;

/** In an order in which they can be written: a task comes before its patches and failures. */
export const KINDS: readonly Kind[] = [
  "task",
  "patch",
  "failure",
  "summary",
  "trace",
  "usage",
  "run",
  "document",
];

export type Writes = { [K in Kind]?: readonly Rows[K][] };

/** Of two versions of such a row, the one that is later in this column stays. Other rows but tasks never change. */
export const LATER_IN: { [K in Kind]?: keyof Rows[K] & string } = {
  summary: "written_at",
  usage: "judged_at",
  document: "written_at",
};

export const MAX_TASK_SYMBOLS = 100;

/** Prices are kept to eight places. */
export const PRICE_UNITS = 1e8;

/** Each field comes from the version that set it last, or else from the one that began first. */
export function mergeTasks(one: TaskRow, other: TaskRow): TaskRow {
  const [first, second] = one.created_at <= other.created_at ? [one, other] : [other, one];
  const merged: TaskRow = {
    ...first,
    flags: { ...first.flags },
    clocks: { ...first.clocks },
    symbols: [...new Set([...first.symbols, ...second.symbols])].sort().slice(0, MAX_TASK_SYMBOLS),
    has_history: first.has_history || second.has_history,
    updated_at: latest(first.updated_at, second.updated_at),
  };
  const takes = (field: keyof TaskRow["clocks"]) => {
    const isLater = (second.clocks[field] ?? "") > (first.clocks[field] ?? "");
    if (isLater) merged.clocks[field] = second.clocks[field];
    return isLater;
  };
  for (const field of TASK_TEXTS) if (takes(field)) merged[field] = second[field];
  for (const signal of SIGNALS) if (takes(signal)) merged.flags[signal] = second.flags[signal];
  // Decided here, because the two signals may come in calls that know nothing of each other.
  const { flags, clocks } = merged;
  const provenAt = latest(clocks.consumer_accepted ?? "", clocks.verification_passed ?? "");
  if (flags.consumer_accepted && flags.verification_passed && provenAt > (clocks.status ?? "")) {
    [merged.status, clocks.status] = ["completed", provenAt];
  }
  return merged;
}

function latest(one: Time, other: Time): Time {
  return one > other ? one : other;
}

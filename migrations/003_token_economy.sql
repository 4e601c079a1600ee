alter table retrieval_traces
  add column repo_revision text,
  add column content_hash text,
  add column session_id text,
  add column task_hint text,
  add column target_model text,
  add column adapter_version text,
  add column analysis_step_id text,
  add column tokenizer_profile text,
  add column cache_hit boolean not null default false,
  add column saved_tokens_vs_baseline integer not null default 0,
  add column cache_saved_tokens integer not null default 0,
  add column reused_tokens integer not null default 0,
  add column baseline_tokens integer;

alter table usage_logs
  add column repo_revision text,
  add column content_hash text,
  add column session_id text,
  add column task_hint text,
  add column target_model text,
  add column adapter_version text,
  add column analysis_step_id text,
  add column tokenizer_profile text,
  add column cache_hit boolean not null default false,
  add column saved_tokens_vs_baseline integer not null default 0,
  add column cache_saved_tokens integer not null default 0,
  add column reused_tokens integer not null default 0,
  add column baseline_input_tokens integer not null default 0,
  add column repograph_input_tokens integer not null default 0,
  add column input_price_usd numeric(14, 8) not null default 0,
  add column output_price_usd numeric(14, 8) not null default 0,
  add column total_price_usd numeric(14, 8) not null default 0,
  add column verified_success boolean,
  add column judged_at timestamptz not null default now();

-- A successful call that names no task counts as a task of its own.
create view usage_token_economy as
select
  *,
  total_tokens::numeric / nullif(verified_successes, 0) as tokens_per_verified_success,
  total_price_usd / nullif(verified_successes, 0) as price_per_verified_success
from (
  select
    tenant_id,
    model_id,
    count(*) as calls,
    sum(input_tokens) as input_tokens,
    sum(output_tokens) as output_tokens,
    sum(input_tokens) + sum(output_tokens) as total_tokens,
    sum(latency_ms) as latency_ms,
    count(distinct coalesce(task_id, request_id)) filter (where verified_success) as verified_successes,
    sum(baseline_input_tokens) as baseline_input_tokens,
    sum(saved_tokens_vs_baseline) as saved_tokens_vs_baseline,
    count(*) filter (where cache_hit) as cache_hits,
    sum(cache_saved_tokens) as cache_saved_tokens,
    sum(reused_tokens) as reused_tokens,
    sum(total_price_usd) as total_price_usd
  from usage_logs
  group by tenant_id, model_id
) as totals;

create table retrieval_traces (
  retrieval_id text primary key,
  tenant_id text not null,
  query text,
  task_family text,
  consumer text,
  compressor_strategy text,
  token_budget integer,
  token_estimate integer,
  duration_ms integer,
  pre_compress_tokens integer,
  post_compress_tokens integer,
  extra jsonb not null default '{}',
  persisted_at timestamptz not null default now()
);
create index on retrieval_traces (tenant_id, persisted_at);

-- One row. An embedded store that meets another id sends all that it holds again.
create table database_identity (id uuid primary key default gen_random_uuid());
insert into database_identity default values;

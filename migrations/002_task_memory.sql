-- A caller may choose a task's id, so it is unique only within its tenant.
create table task_memory (
  task_id text not null,
  tenant_id text not null,
  query text not null default '',
  task_family text not null default '',
  working_set_id text not null default '',
  retrieval_id text not null default '',
  status text not null default 'open',
  flags jsonb not null default '{}',
  notes text not null default '',
  repo_path text not null default '',
  symbols jsonb not null default '[]',
  has_history boolean not null default false,
  -- When each field was last set. Updates that cross are merged field by field.
  clocks jsonb not null default '{}',
  created_at timestamptz not null default now(),
  updated_at timestamptz not null default now(),
  primary key (tenant_id, task_id)
);
create index on task_memory (tenant_id, updated_at);
create index on task_memory using gin (symbols) where has_history;

create table task_patches (
  id bigserial primary key,
  patch_id text not null unique default 'patch:' || gen_random_uuid(),
  task_id text not null,
  tenant_id text not null,
  attempt integer not null,
  diff text not null default '',
  result text not null default 'pending',
  failure_reason text,
  created_at timestamptz not null default now(),
  foreign key (tenant_id, task_id) references task_memory on delete cascade
);
create index on task_patches (tenant_id, task_id);

create table task_patch_symbols (
  id bigserial primary key,
  patch_id bigint not null references task_patches on delete cascade,
  tenant_id text,
  symbol text not null
);
create index on task_patch_symbols (patch_id);

create table task_test_failures (
  id bigserial primary key,
  failure_id text not null unique default gen_random_uuid(),
  task_id text not null,
  tenant_id text not null,
  test_file text,
  test_name text not null default '',
  error_summary text not null default '',
  created_at timestamptz not null default now(),
  foreign key (tenant_id, task_id) references task_memory on delete cascade
);
create index on task_test_failures (tenant_id, task_id);

create table verifier_runs (
  id bigserial primary key,
  verification_id text not null unique default 'verify:' || gen_random_uuid(),
  tenant_id text not null,
  task_id text,
  repo_path text,
  steps text[],
  passed boolean,
  result_json jsonb,
  duration_ms integer,
  created_at timestamptz not null default now()
);

create table usage_logs (
  id bigserial primary key,
  request_id text not null unique default 'request:' || gen_random_uuid(),
  tenant_id text not null,
  model_id text not null,
  capability text,
  task_id text,
  input_tokens integer not null default 0,
  output_tokens integer not null default 0,
  latency_ms integer not null default 0,
  routed_at timestamptz not null default now()
);
create index on usage_logs (tenant_id, task_id);

-- Paths and symbol ids can be longer than an index entry, so the keys hold their hashes.
create table summaries (
  tenant_id text not null,
  repo_path text not null,
  level text not null,
  target text not null,
  summary text,
  code_hash text,
  written_at timestamptz not null default now()
);
create unique index on summaries (tenant_id, md5(repo_path), level, md5(target));

create table summary_versions (
  tenant_id text not null,
  repo_path text not null,
  version uuid not null default gen_random_uuid()
);
create unique index on summary_versions (tenant_id, md5(repo_path));

-- Handoffs and drafts of patches. `json` keeps the order of a body's keys.
create table documents (
  tenant_id text not null,
  kind text not null,
  document_id text not null,
  body json,
  written_at timestamptz not null default now(),
  primary key (tenant_id, kind, document_id)
);
create index on documents (tenant_id, kind, written_at);

create table counters (
  tenant_id text not null,
  name text not null,
  value bigint not null,
  primary key (tenant_id, name)
);

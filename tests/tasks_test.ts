import assert from "node:assert/strict";
import { testOnBoth } from "./support/backends.ts";
import { until } from "./support/tools.ts";
import { folder, inProcess, server } from "./support/project.ts";
import { STORE, TOTAL } from "./support/store.ts";

testOnBoth("task memory", async (t, { env, postgres }) => {
  using project = folder(STORE);
  using other = folder(STORE);
  await using api = await server({ cwd: project.root, env });
  const post = async (path, body) => (await api.post(path, body)).body;
  const request = { repo_path: project.root, query: "Cart.total gives the wrong discount" };
  const prepare = (more) => post("/shared-retrieval/prepare", { ...request, ...more });
  const first = await prepare();
  const { task_id } = first;
  const task = `/memory/task/${task_id}`;

  await t.step("a prepared task is there at once, and points nowhere", async () => {
    const { body } = await api.get(task);
    assert.deepEqual(
      [body.query, body.task_family, body.working_set_id, body.retrieval_id, body.status],
      [request.query, "bug_localization", first.working_set_id, first.retrieval_trace_id, "active"],
    );
    const again = await prepare();
    assert.deepEqual([again.task_memory_refs, again.retry_pack_available], [[], false]);
  });

  await t.step(
    "a retry pack shows what was tried and why it failed, and the failing line",
    async () => {
      await post(`${task}/patch`, {
        diff_summary: "negate the discount",
        symbols_touched: ["Cart.total"],
        verification_result: "fail",
        failure_reason: "totals grew",
      });
      await post(`${task}/patch`, {
        diff_summary: "mail the difference",
        verification_result: "fail",
        failure_reason: "no receipt",
      });
      await post(`${task}/test-failure`, {
        test_symbol: "test_total",
        failure_message: "services/mail/sender.py:2: TypeError",
      });
      const pack = await post("/shared-retrieval/retry-pack", { ...request, task_id });
      const blocks = Object.fromEntries(
        pack.context_blocks.map(({ label, content }) => [label, content]),
      );
      assert.deepEqual([pack.strategy, ...Object.keys(blocks).slice(0, 3)], [
        "retry",
        "failure",
        "previous_diff",
        "attempts",
      ]);
      assert.equal(blocks.failure, "no receipt\ntest_total: services/mail/sender.py:2: TypeError");
      assert.equal(blocks.previous_diff, "mail the difference");
      assert.match(
        blocks.attempts,
        /^Attempt 2: mail.*\n.*no receipt\nAttempt 1 in Cart.total: negate.*\n {2}failed: totals grew$/,
      );
      assert.match(blocks["services.mail.sender.send_receipt"], /"sent to " \+ address/);
      const told = await post("/shared-retrieval/retry-pack", {
        ...request,
        task_id,
        failure_reason: "my own words",
        target_context: 400,
      });
      assert.equal(told.context_blocks[0].content, "my own words");
      assert.ok(told.total_tokens <= 400);
    },
  );

  await t.step(
    "a task on the same symbols is pointed to it, cached or not; others are not",
    async () => {
      const later = await prepare();
      assert.deepEqual([later.cache.used, later.task_memory_refs, later.retry_pack_available], [
        true,
        [task_id],
        false,
      ]);
      const { symbols, ...related } = later.related_tasks[0];
      assert.deepEqual(related, {
        task_id,
        query: request.query,
        status: "active",
        patches: 2,
        last_failure: "no receipt",
      });
      assert.ok(symbols.includes(TOTAL));
      const resumed = await prepare({ task_id, query: "go on" });
      assert.deepEqual([resumed.task_memory_refs, resumed.retry_pack_available], [[task_id], true]);
      assert.equal((await api.get(task)).body.query, request.query);
      assert.deepEqual((await prepare({ query: "send_receipt" })).task_memory_refs, []);
      assert.deepEqual((await prepare({ repo_path: other.root })).task_memory_refs, []);
    },
  );

  await t.step(
    "an update changes only what it gives, and two signals complete a task",
    async () => {
      const update = (changes) => post("/memory/task/update", { task_id, ...changes });
      await Promise.all([
        update({ notes: "rounding" }),
        update({ patch_applied: false, notes: null }),
        update({ consumer_accepted: true }),
        update({ verification_passed: true }),
      ]);
      const { notes, signals, status, patches } = await update({});
      assert.deepEqual(signals, {
        consumer_accepted: true,
        patch_applied: false,
        verification_passed: true,
      });
      assert.deepEqual([notes, status, patches.length], ["rounding", "completed", 2]);
      assert.equal(
        (await update({ verification_passed: true, status: "failed" })).status,
        "failed",
      );
      assert.equal((await update({ notes: "" })).status, "failed");
    },
  );

  await t.step("patches that come at once are all kept, however large", async () => {
    const diffs = Array.from({ length: 20 }, (_, i) => `${i} `.repeat(i ? 1 : 200_000));
    const replies = await Promise.all(
      diffs.map((diff_summary) => post(`${task}/patch`, { diff_summary })),
    );
    const stored = new Map(
      (await api.get(task)).body.patches.map((
        { patch_id, diff_summary },
      ) => [patch_id, diff_summary]),
    );
    assert.ok(
      stored.size === 22 && replies.every(({ patch_id }, i) => stored.get(patch_id) === diffs[i]),
    );
  });

  await t.step("every route that names an unknown task answers 404", async () => {
    const body = { task_id: "none", diff_summary: "", test_symbol: "", failure_message: "" };
    const replies = await Promise.all([
      ...["none", "none/patch-prompt"].map((path) => api.get(`/memory/task/${path}`)),
      ...["update", "none/patch", "none/test-failure", "none/complete"].map((path) =>
        api.post(`/memory/task/${path}`, body)
      ),
    ]);
    assert.deepEqual(
      new Set(replies.map(({ status, body }) => `${status} ${body.detail}`)),
      new Set(['404 There is no task "none"']),
    );
  });

  if (!postgres) return;
  await t.step("Postgres has it all in the documented columns", async () => {
    const rows = async (statement) => (await postgres.query(statement)).map(Object.values);
    assert.deepEqual(
      await rows(
        `select tenant_id, status, flags ->> 'patch_applied' from task_memory where task_id = '${task_id}'`,
      ),
      [["default", "failed", "false"]],
    );
    assert.deepEqual(
      await rows(
        "select attempt, diff, result, failure_reason, symbol from task_patches p join task_patch_symbols s on s.patch_id = p.id",
      ),
      [[1, "negate the discount", "fail", "totals grew", "Cart.total"]],
    );
    assert.deepEqual(
      await rows(
        "select max(attempt), count(distinct attempt)::int, min(result) filter (where attempt > 2) from task_patches",
      ),
      [[22, 22, "pending"]],
    );
    assert.deepEqual(await rows("select test_name from task_test_failures"), [["test_total"]]);
    assert.deepEqual(
      await rows(
        "select cache_hit, cache_saved_tokens = token_estimate, token_budget from retrieval_traces order by persisted_at limit 2",
      ),
      [[false, false, 8192], [true, true, 8192]],
    );
  });
});

Deno.test("traces go after their time, and tasks do not", async () => {
  using project = folder(STORE);
  await using api = inProcess(project.root, { traceDays: 0.5 / 86_400 });
  const { task_id } = await api.ask("prepare_task_context", { query: "checkout" });
  const dashboard = () => api.ask("GET /metrics/dashboard");
  assert.equal((await dashboard()).retrieval.total_traces, 1);
  await until(async () => (await dashboard()).retrieval.total_traces === 0, "the trace has gone");
  assert.equal((await api.ask("get_task_memory", { task_id })).query, "checkout");
});

Deno.test("a task that is full refuses more, and keeps what it has", async () => {
  using project = folder({});
  await using api = inProcess(project.root);
  const { task_id } = await api.ask("POST /memory/task", { query: "q", task_family: "f" });
  const add = (count) =>
    api.ask("update_task_memory", {
      task_id,
      patch: { patches: Array(count).fill({ diff_summary: "x".repeat(1e6) }) },
    });
  const { patches } = await add(2);
  await assert.rejects(add(19), { status: 413, message: /Start a new task/ });
  assert.equal(
    (await api.ask("update_task_memory", { task_id, patch: { patches } })).patches.length,
    2,
  );
});

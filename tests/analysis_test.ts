/** Analysis plans, and the packs of their steps, over real HTTP. */
import assert from "node:assert/strict";
import { BANK, BOOKS } from "./support/bank.ts";
import { folder, server } from "./support/project.ts";

/** Id, kind, hint, priority, the positions that it depends on, and its checks. */
const STEPS = [
  ["repo_overview", "repo_overview", "file_to_symbol_map", 100, [], ""],
  ["service_overview", "service_subsystem_overview", "config_dependency_reasoning", 90, [1], ""],
  ["high_risk_files", "high_risk_files", "bug_localization", 80, [1], "lint static_analysis"],
  ["entrypoints", "entrypoints_execution_flow", "call_chain_reasoning", 75, [1], ""],
  ["hot_paths", "key_symbols_hot_paths", "call_chain_reasoning", 70, [2, 4], ""],
  ["tests", "tests_verification_targets", "test_impact_lookup", 60, [3, 4], "lint"],
  [
    "architecture_risks",
    "architecture_risks",
    "blast_radius_analysis",
    50,
    [3, 5, 6],
    "static_analysis",
  ],
  ["follow_up", "follow_up_deep_dive", "targeted_refactor", 40, [7], "lint static_analysis"],
];

Deno.test("analysis plans", async (t) => {
  using project = folder(BANK);
  await using api = await server({ cwd: project.root });
  const post = (route, more) =>
    api.post(`/shared-retrieval/${route}`, {
      repo_path: project.root,
      query: "Analyze the code",
      ...more,
    });
  const ask = async (route, more) => (await post(route, more)).body;
  const plan = await ask("analyze-plan");
  const sourceOf = ({ context_blocks }) => context_blocks.map(({ content }) => content).join("\n");

  await t.step("have eight steps", () => {
    assert.deepEqual([plan.plan_kind, plan.query], ["analyze_code", "Analyze the code"]);
    const ids = plan.steps.map(({ step_id }) => step_id);
    assert.deepEqual(
      plan.steps.map((step) => [
        step.step_id.replace("step_", ""),
        step.step_kind,
        step.task_hint,
        step.priority,
        step.depends_on.map((id) => ids.indexOf(id) + 1),
        Object.keys(step.verification_plan).filter((key) => step.verification_plan[key] === true)
          .join(" "),
      ]),
      STEPS,
    );
  });
  await t.step("name the repository's own parts, though it had no index", () => {
    const [files, services, risky, entries, , tests] = plan.steps.map(({ targets }) => targets);
    assert.deepEqual([files[0], services.slice(0, 2), risky, entries, tests], [
      "services/ledger/books.py",
      ["ledger", "rates"],
      ["main.py"],
      ["main.main"],
      ["tests/test_books.py"],
    ]);
    assert.deepEqual(plan.steps[5].verification_plan.tests, tests);
    for (const { step_query, working_set_hint, targets } of plan.steps) {
      assert.ok(step_query.startsWith(plan.query) && step_query.includes(targets[0]));
      assert.ok(working_set_hint.includes(targets[0]));
    }
  });
  await t.step("name nothing without a repository, and say why", async () => {
    const { steps, rationale } = await ask("analyze-plan", { repo_path: project.beside("none") });
    assert.deepEqual([steps.length, steps.flatMap(({ targets }) => targets)], [8, []]);
    assert.match(rationale, /none is not a directory/);
  });
  await t.step("size their steps by the profile and the budget", async () => {
    const cases = [
      [
        "review",
        0,
        "review review small review review small review review",
        "4096 6000 6000 6000 6000 4096 6000 8192",
      ],
      [
        "medium",
        5000,
        "review review small review review small review medium",
        "4096 5000 5000 5000 5000 4096 5000 5000",
      ],
      [
        "patch",
        0,
        "small small small patch patch small small patch",
        "4096 6000 6000 6000 6000 4096 6000 6000",
      ],
      [
        "small",
        0,
        "small small small small small small small patch",
        "4096 4096 4096 6000 6000 4096 4096 6000",
      ],
      [
        "tiny",
        100,
        "small small small small small small small patch",
        "2048 2048 2048 2048 2048 2048 2048 2048",
      ],
    ];
    for (const [output_profile, target_context, ...expected] of cases) {
      const { steps } = await ask("analyze-plan", { output_profile, target_context });
      const column = (key) => steps.map((step) => step[key]).join(" ");
      assert.deepEqual(
        ["suggested_output_profile", "suggested_target_context"].map(column),
        expected,
      );
    }
  });
  await t.step("come with a broad query alone", async () => {
    const cases = [
      [{ query: "help me understand this repository, it fails" }, true],
      [{ query: "architecture overview of the calls" }, true],
      [{ query: "understand settle" }, true],
      [{ query: "understand why settle fails" }, false],
      [{ query: "understand why settle fails", output_profile: "review" }, true],
      [{ query: "settle", analysis_step_id: "step_tests" }, true],
      [{ query: "settle" }, false],
      [{ include_analysis_plan: false }, false],
    ];
    for (const [input, isBroad] of cases) {
      for (const consumer of ["generic", "codex", "agent"]) {
        const keys = Object.keys(await ask("prepare", { ...input, consumer }));
        assert.deepEqual(
          keys.filter((key) => key.startsWith("analysis")),
          isBroad ? ["analysis_plan", "analysis_step_id", "analysis_step_kind"] : [],
          JSON.stringify(input),
        );
      }
    }
  });
  await t.step("give the pack of one step, within the smaller budget", async () => {
    const first = await ask("prepare");
    assert.deepEqual(
      [
        first.analysis_plan,
        first.analysis_step_id,
        first.task_family,
        first.prompt_pack.target_context,
      ],
      [plan, "step_repo_overview", "file_to_symbol_map", 4096],
    );
    assert.match(sourceOf(first.prompt_pack), /def transfer/);
    const entries = await ask("prepare", {
      analysis_step_id: "step_entrypoints",
      target_context: 900,
    });
    const { context_blocks: [block], target_context, objective } = entries.prompt_pack;
    assert.deepEqual([entries.analysis_step_kind, block.label, target_context], [
      "entrypoints_execution_flow",
      "main.main",
      900,
    ]);
    assert.match(objective, /call_chain_reasoning.*Analyze the code\n.*main\.main/);
    const last = await ask("prepare", { analysis_step_id: "step_follow_up" });
    assert.deepEqual([last.prompt_pack.strategy, last.verification_plan.static_analysis], [
      "patch_first",
      true,
    ]);
  });
  await t.step("put the subject of a broad query first", async () => {
    const { context_blocks } = await ask("prompt-pack", {
      query: "understand the code of `yesterday`",
    });
    assert.equal(context_blocks[0].label, "services.rates.history.yesterday");
  });
  await t.step("leave a report alone whose body has a broad word", async () => {
    const query = `_round drops cents\n${
      "I do not understand the code, so I cannot analyze it. ".repeat(9)
    }`;
    const reply = await ask("prepare", { query, output_profile: "review" });
    assert.deepEqual([reply.analysis_plan, reply.prompt_pack.target_context], [undefined, 16384]);
    assert.equal(reply.working_set.symbols[0].symbol, `${BOOKS}._round`);
    assert.match(sourceOf(reply.prompt_pack), /return int\(amount\)/);
  });
  await t.step("refuse an unknown step", async () => {
    for (const route of ["prepare", "working-set", "prompt-pack", "retry-pack"]) {
      const { status, body } = await post(route, { analysis_step_id: "step_nine" });
      assert.equal(status, 400);
      assert.match(body.detail, /"step_nine".*step_repo_overview/);
    }
  });
});

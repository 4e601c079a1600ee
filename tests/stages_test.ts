/** Task families, staged retrieval and working sets, over real HTTP. */
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import assert from "node:assert/strict";
import { classify } from "../src/retrieval/families.ts";
import { BANK, BOOKS, EXCHANGE, namesOf } from "./support/bank.ts";
import { folder, server } from "./support/project.ts";

const FAMILIES = [
  ["symbol_lookup", 2048, 20, 40, "DEFINES IN_FILE AT_LINE"],
  ["file_to_symbol_map", 3000, 60, 60, "DEFINES IN_FILE"],
  ["bug_localization", 4096, 30, 60, "CALLS IN_FILE INHERITS"],
  ["call_chain_reasoning", 4096, 20, 80, "CALLS"],
  ["blast_radius_analysis", 4096, 10, 80, "CALLS"],
  ["targeted_refactor", 4096, 20, 60, "CALLS DEFINES IMPORTS"],
  ["test_impact_lookup", 3000, 20, 50, "TESTS CALLS"],
  ["targeted_test_generation", 3000, 15, 40, "DEFINES CALLS IN_FILE"],
  ["config_dependency_reasoning", 2048, 20, 40, "CONFIGURES BELONGS_TO_SERVICE"],
];

Deno.test("the earliest cue picks the task family, unless a hint names one", () => {
  const body = "\nIt has an impact on every call that we move. ".repeat(10);
  const expected = {
    "what is the impact of this call": "blast_radius_analysis",
    "what is affected by pay": "blast_radius_analysis",
    "who calls the broken parser": "call_chain_reasoning",
    "write a test for the cart": "targeted_test_generation",
    "which tests cover the cart": "test_impact_lookup",
    "the tests that are affected by the rename": "test_impact_lookup",
    "Rename the cart": "targeted_refactor",
    "KeyError in the config": "bug_localization",
    "Traceback (most recent call last):": "bug_localization",
    "the timeout setting": "config_dependency_reasoning",
    "symbols in cart.py": "file_to_symbol_map",
    "where is the callback removed": "symbol_lookup",
    "": "symbol_lookup",
    [`Rename the cart${body}`]: "targeted_refactor",
    [`The cart is empty${body}It raises KeyError`]: "bug_localization",
    [`The cart is empty${body}`]: "blast_radius_analysis",
  };
  for (const [query, family] of Object.entries(expected)) {
    assert.equal(classify(query, "prose").name, family, query);
  }
  assert.equal(classify("a crash", "targeted_refactor").name, "targeted_refactor");
});

Deno.test("staged retrieval", async (t) => {
  using project = folder({
    ...BANK,
    "jobs/sweep.py": "def _sweep_a():\n    pass\ndef _sweep_b():\n    pass\n" +
      "def sweep_all(first, second):\n    sweep_one(first, second)\ndef sweep_one(first, second):\n    pass\n",
    "shapes.py": "def blast_radius(radius):\n    return radius\n",
    "go.mod": "module bank\n",
    "vault/vault.go": "package vault\n\ntype Vault struct{}\n\nfunc (v *Vault) Lock() {}\n",
  });
  await using api = await server({ cwd: project.root });
  const post = (route, input) => api.post(route, { repo_path: project.root, ...input });
  const ask = async (route, input) => {
    const { status, body } = await post(route, input);
    assert.equal(status, 200, JSON.stringify(body));
    return body;
  };

  await t.step("a tenant without a repository is told so", async () => {
    for (const route of ["/retrieve/coarse", "/retrieve", "/working-set"]) {
      assert.equal((await api.post(route, { query: "settle" })).body.indexed, false, route);
    }
  });
  await t.step("/task-families and /task/classify", async () => {
    const { families } = (await api.get("/task-families")).body;
    assert.equal(families.length, FAMILIES.length);
    for (const [i, [name, token_budget, coarse_limit, expand_limit, edges]] of FAMILIES.entries()) {
      const defaults = { token_budget, coarse_limit, expand_limit };
      const { description } = families[i];
      assert.deepEqual(families[i], { name, description, ...defaults });
      const { prompt_preamble, ...one } = (await api.get(`/task-families/${name}`)).body;
      assert.deepEqual(one, { ...families[i], priority_edges: edges.split(" ") });
      const pack = await ask("/shared-retrieval/prompt-pack", { query: "quote", task_hint: name });
      assert.equal(pack.preamble, prompt_preamble);
      assert.deepEqual(await ask("/task/classify", { query: "a crash", hint: name }), {
        task_family: name,
        description,
        defaults,
      });
    }
    assert.equal((await api.get("/task-families/poetry")).status, 404);
    assert.equal((await api.post("/task/classify", {})).status, 422);
  });
  await t.step("/retrieve/coarse", async () => {
    assert.deepEqual(await ask("/retrieve/coarse", { query: "who calls `settle`", limit: 2 }), {
      task_family: "call_chain_reasoning",
      symbols: [`${BOOKS}.settle`, `${BOOKS}.transfer`],
      count: 2,
    });
    for (const query of ["services/rates/exchange.py", "what is in exchange.py?"]) {
      const { symbols } = await ask("/retrieve/coarse", {
        query,
        task_family: "file_to_symbol_map",
      });
      assert.deepEqual(symbols, [EXCHANGE, `${EXCHANGE}.convert`, `${EXCHANGE}.quote`]);
    }
    const first = async (query) => namesOf((await ask("/retrieve/coarse", { query })).symbols)[0];
    assert.equal(await first("What is the blast radius of quote?"), "quote");
    assert.equal(await first("blast radius"), "blast_radius");
    assert.equal((await ask("/retrieve/coarse", { query: "zebra" })).count, 0);
  });
  await t.step("/retrieve/structural adds each family's neighbours, and no guess", async () => {
    const cases = [
      ["symbol_lookup", "deposit", "Account settle"],
      ["symbol_lookup", "freeze", "Account"],
      ["symbol_lookup", "Lock", "Vault vault"],
      ["file_to_symbol_map", "Account", "deposit freeze"],
      ["file_to_symbol_map", "Vault", "Lock"],
      ["bug_localization", "convert", "quote settle"],
      ["bug_localization", "inspect", ""],
      ["call_chain_reasoning", "transfer", "main settle test_moves_money"],
      ["blast_radius_analysis", "convert", "main quote settle test_moves_money transfer"],
      ["targeted_refactor", "Account", "books deposit freeze settle"],
      ["test_impact_lookup", "convert", "quote test_moves_money"],
      ["targeted_test_generation", "convert", "quote"],
      ["config_dependency_reasoning", "quote", "convert yesterday"],
    ];
    for (const [task_family, seed, added] of cases) {
      const reply = await ask("/retrieve/structural", { symbols: [seed], task_family });
      const [first, ...rest] = namesOf(reply.symbols);
      assert.deepEqual(
        [reply.task_family, first, rest.sort().join(" "), reply.added, reply.count],
        [task_family, seed, added, rest.length, rest.length + 1],
      );
    }
    const cut = await ask("/retrieve/structural", {
      symbols: ["quote", "deposit", "quote"],
      max_symbols: 3,
    });
    assert.deepEqual([namesOf(cut.symbols), cut.added], [["quote", "deposit", "convert"], 1]);
    assert.equal((await post("/retrieve/structural", { symbols: ["zebra"] })).status, 404);
  });
  await t.step("/retrieve", async () => {
    const input = { query: "blast radius of `convert`", coarse_limit: 1 };
    const reply = await ask("/retrieve", input);
    assert.match(reply.retrieval_id, /^retrieval:[0-9a-f-]{36}$/);
    assert.deepEqual(reply.stages, { coarse: 1, structural: 6, fine: 6 });
    assert.deepEqual(reply.working_set[0], {
      symbol: `${EXCHANGE}.convert`,
      in_file: "services/rates/exchange.py",
      at_line: "1",
      signature: "def convert(value):",
      summary: null,
      risk_level: "medium",
      callers: 1,
    });
    assert.deepEqual(reply.files, [
      "main.py",
      "services/ledger/books.py",
      "services/rates/exchange.py",
      "tests/test_books.py",
    ]);
    const token_budget = reply.token_estimate - 1;
    const cut = await ask("/retrieve", { ...input, token_budget, persist_trace: false });
    assert.deepEqual([cut.retrieval_id, cut.working_set], ["", reply.working_set.slice(0, 5)]);
    assert.equal((await ask("/retrieve", { ...input, expand_limit: 2 })).stages.structural, 2);
  });
  await t.step("/working-set has three formats", async () => {
    const input = { query: "where is `yesterday`" };
    const full = await ask("/working-set", { ...input, format: "unheard-of" });
    const ids = ["services.rates.history.yesterday", "services.rates.history"];
    assert.match(full.id, /^ws:[0-9a-f-]{36}$/);
    assert.deepEqual(
      [full.task_family, full.token_budget, full.compression, full.files],
      ["symbol_lookup", 2048, "none", [
        { filepath: "services/rates/history.py", file_summary: null, symbols: full.symbols },
      ]],
    );
    assert.deepEqual(full.symbols.map(({ symbol, at_line }) => [symbol, at_line]), [
      [ids[0], "1"],
      [ids[1], null],
    ]);
    const { id: _, ...compact } = await ask("/working-set", { ...input, format: "compact" });
    assert.deepEqual(compact, {
      query: input.query,
      task_family: "symbol_lookup",
      symbols: ids,
      files: ["services/rates/history.py"],
      token_estimate: full.token_estimate,
      compression: "none",
    });
    const prompt = await ask("/working-set", { ...input, format: "prompt" });
    assert.match(
      prompt.prompt_context,
      /^## services\/rates\/history\.py\n.*yesterday.*\n {2}def y/,
    );
    assert.equal(prompt.token_estimate, countTokens(prompt.prompt_context));
  });
  await t.step("/working-set gives up more at each pass", async () => {
    const sets = [await ask("/working-set", { query: "sweep jobs" })];
    for (let i = 0; i < 4; i++) {
      const token_budget = sets[i].token_estimate - 1;
      sets.push(await ask("/working-set", { query: "sweep jobs", token_budget }));
      assert.ok(sets.at(-1).token_estimate <= token_budget);
    }
    const state = ({ compression, symbols }) => [
      compression,
      symbols.length,
      symbols.some(({ calls }) => calls.length),
      symbols.some(({ signature }) => signature),
    ];
    assert.deepEqual(sets.map(state), [
      ["none", 5, true, true],
      ["drop_low_risk", 3, true, true],
      ["signatures_only", 3, false, true],
      ["symbols_only", 3, false, false],
      ["symbols_only", 2, false, false],
    ]);
  });
});

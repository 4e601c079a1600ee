import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import assert from "node:assert/strict";
import { classify } from "../src/retrieval/families.ts";
import { CART } from "./support/cart.ts";
import { folder, server } from "./support/project.ts";

const keysOf = (object) => Object.keys(object).sort();
const words = (text) => text.split(/\s+/).sort();
const COMMON =
  `task_id task_family consumer source_mode payload_mode prompt_assembly_owner working_set
  verification_plan verification_plan_available retry_pack_available retrieval_trace_id cache task_memory_refs`;
const GENERIC = `${COMMON} working_set_id prompt_pack duration_ms debug`;

Deno.test("POST /shared-retrieval/prepare", async (t) => {
  using project = folder({
    ...CART,
    "tests/conftest.py": "from api.checkout import order\ndef made(): order()\n",
  });
  await using api = await server({ cwd: project.root });
  const post = (more) =>
    api.post("/shared-retrieval/prepare", {
      repo_path: project.root,
      query: "pay is wrong",
      ...more,
    });
  const prepare = async (more) => (await post(more)).body;
  const generic = await prepare();
  const pack = generic.prompt_pack;

  await t.step("generic", () => {
    assert.deepEqual(keysOf(generic), words(GENERIC));
    assert.deepEqual([generic.task_family, pack.strategy, pack.target_context], [
      "bug_localization",
      "summary_first",
      8192,
    ]);
    assert.match(generic.task_id, /^task:[0-9a-f-]{36}$/);
    assert.equal(generic.retrieval_trace_id, generic.working_set.retrieval_id);
    const [block] = pack.context_blocks;
    assert.deepEqual([block.label, block.file, block.start_line, block.end_line], [
      "src.api.checkout.pay",
      "src/api/checkout.py",
      4,
      10,
    ]);
    assert.match(block.content, /^6 {5}return cart\.total\(5\)$/m);
    const texts = [
      pack.preamble,
      pack.objective,
      ...pack.context_blocks.map(({ content }) => content),
    ];
    assert.equal(pack.total_tokens, texts.reduce((sum, text) => sum + countTokens(text), 0));
    assert.deepEqual(generic.working_set.symbols[0], {
      symbol: "src.api.checkout.pay",
      in_file: "src/api/checkout.py",
      at_line: "4",
      signature: "def pay(cart: Cart):",
      summary: null,
      risk_level: "medium",
      callers: 2,
      calls: ["src.cart.Cart.total"],
    });
    assert.deepEqual(generic.verification_plan, {
      tests: ["tests/test_cart.py"],
      lint: true,
      typecheck: false,
      static_analysis: false,
    });
  });
  await t.step("any other consumer is generic, and echoed", async () => {
    const other = await prepare({ consumer: "mine", task_id: "t1", output_profile: "unheard-of" });
    assert.deepEqual([other.consumer, other.task_id, other.prompt_pack], ["mine", "t1", pack]);
  });
  await t.step("claude_code", async () => {
    const envelope = await prepare({ consumer: "claude_code" });
    assert.deepEqual(keysOf(envelope), words(`${GENERIC} prompt token_estimate`));
    assert.ok(
      envelope.prompt.startsWith(
        `${pack.preamble}\n\n${pack.objective}\n\n### src.api.checkout.pay\n`,
      ),
    );
    assert.equal(envelope.token_estimate, pack.total_tokens);
  });
  await t.step("codex", async () => {
    const envelope = await prepare({ consumer: "codex" });
    assert.deepEqual(keysOf(envelope), words("messages task_id token_estimate"));
    const content = [pack.objective, ...pack.context_blocks.map(({ content }) => content)].join(
      "\n\n",
    );
    assert.deepEqual(envelope.messages, [{ role: "system", content: pack.preamble }, {
      role: "user",
      content,
    }]);
  });
  await t.step("agent and newmodel", async () => {
    for (const consumer of ["agent", "newmodel"]) {
      const envelope = await prepare({ consumer });
      assert.deepEqual(
        keysOf(envelope),
        words(`${COMMON} preamble objective context_blocks token_estimate`),
      );
      assert.deepEqual(
        [envelope.payload_mode, envelope.prompt_assembly_owner, envelope.context_blocks],
        ["structured_retrieval_pack", consumer, pack.context_blocks],
      );
    }
  });
  await t.step("profiles and deductions set the budget", async () => {
    assert.equal(
      (await prepare({ output_profile: "patch", target_context: 0 })).prompt_pack.target_context,
      6000,
    );
    const deductions = {
      system_instructions: "Be brief.",
      reserved_output_tokens: 100,
      safety_margin_tokens: 10,
      safety_margin_ratio: 0.1,
    };
    const { prompt_pack, debug } = await prepare({
      target_context: 1000,
      include_debug: true,
      target_model: "Claude-X",
      ...deductions,
    });
    assert.equal(prompt_pack.target_context, 1000 - 100 - 100 - countTokens("Be brief."));
    assert.deepEqual([
      debug.budget.safety_margin_tokens,
      debug.tokenizer_profile,
      debug.tokenizer_exact,
    ], [100, "anthropic", false]);
    assert.equal((await post({ target_context: 100, reserved_output_tokens: 100 })).status, 400);
  });
});

Deno.test("the earliest cue picks the task family, unless a hint names one", () => {
  const expected = {
    "what is the impact of this call": "blast_radius_analysis",
    "who calls the broken parser": "call_chain_reasoning",
    "write a test for the cart": "targeted_test_generation",
    "which tests cover the cart": "test_impact_lookup",
    "Rename the cart": "targeted_refactor",
    "KeyError in the config": "bug_localization",
    "the timeout setting": "config_dependency_reasoning",
    "symbols in cart.py": "file_to_symbol_map",
    "where is the callback removed": "symbol_lookup",
  };
  for (const [query, family] of Object.entries(expected)) {
    assert.equal(classify(query, "prose").name, family, query);
  }
  assert.equal(classify("a crash", "targeted_refactor").name, "targeted_refactor");
});

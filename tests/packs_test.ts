/** Strategies, compression and budgets, with summaries. */
import * as fc from "fast-check";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import assert from "node:assert/strict";
import { profileNamed, PROFILES } from "../src/retrieval/budget.ts";
import { classify, FAMILIES } from "../src/retrieval/families.ts";
import { prepareTask } from "../src/retrieval/prepare.ts";
import { promptOf } from "../src/retrieval/prompt_pack.ts";
import { STRATEGIES } from "../src/retrieval/strategies.ts";
import { loadTokenCounter } from "../src/retrieval/tokens.ts";
import { filesOf } from "../src/retrieval/working_set.ts";
import { BANK, namesOf } from "./support/bank.ts";
import { folder, inProcess } from "./support/project.ts";

const count = (text) => countTokens(text, { disallowedSpecial: new Set() });
const SUMMARIES = (level, target) =>
  ({ symbol: `All about ${target}, at some length.`, file: `What ${target} is for.` })[level];

/** Prepares tasks as the routes do, but with summaries. */
async function preparer(api) {
  const engine = { ...await api.view(), count: await loadTokenCounter() };
  return (query, { profile = "small", hint, summaries = SUMMARIES, ...more } = {}) =>
    prepareTask(
      {
        query,
        family: classify(query, hint),
        profile: profileNamed(profile),
        strategy: profileNamed(profile).strategy,
        maxTokens: 4000,
        hasHeadings: false,
        ...more,
      },
      engine,
      () => summaries,
    );
}

/** Functions that match `zebra` equally, and differ in risk and callers. */
const EQUALS = {
  "a.py": "def _low():\n    return zebra\n",
  "b.py": "def plain():\n    return zebra\n",
  "c.py": "def used():\n    return zebra\n",
  "run.py": "def main():\n    return zebra\n",
  "e.py": "from c import used\n\n\ndef user():\n    used()\n",
  "tests/test_c.py": "from c import used\n\n\ndef test_it():\n    used()\n",
};

Deno.test("strategies", async (t) => {
  using project = folder(EQUALS);
  await using api = inProcess(project.root);
  const prepare = await preparer(api);
  const order = async (strategy, query = "zebra") =>
    namesOf((await prepare(query, { strategy })).pack.context_blocks.map(({ label }) => label));

  await t.step("order blocks that are equally relevant", async () => {
    assert.deepEqual((await order("symbol_first")).slice(0, 4), ["main", "used", "plain", "_low"]);
    assert.deepEqual((await order("patch_first")).slice(0, 4), ["main", "_low", "plain", "used"]);
  });
  await t.step("leave the most relevant first", async () => {
    for (const strategy of ["symbol_first", "patch_first", "test_first"]) {
      assert.equal((await order(strategy, "`_low` zebra"))[0], "_low", strategy);
    }
  });
  await t.step("test_first puts tests after the code under test", async () => {
    const names = await order("test_first", "`used`");
    assert.deepEqual([names[0], names.indexOf("test_it") > names.indexOf("user")], ["used", true]);
  });
  await t.step("summary_first opens with file summaries, and still shows source", async () => {
    const { pack, selection } = await prepare("zebra", { profile: "tiny" });
    const blocks = pack.context_blocks;
    assert.deepEqual(blocks.map(({ start_line }) => start_line).slice(0, 6), [
      null,
      null,
      null,
      null,
      null,
      1,
    ]);
    assert.deepEqual([blocks[0].label, blocks[0].content], ["a.py", "a.py: What a.py is for."]);
    assert.match(
      blocks[5].content,
      /\n2 {5}return zebra\nSummary: All about a\._low, at some length\.$/,
    );
    assert.deepEqual(filesOf(selection.members).map(({ file_summary }) => !!file_summary), [
      true,
      true,
      true,
      true,
      true,
      false,
    ]);
    assert.ok(selection.members.every(({ signature, calls }) => !signature && !calls.length));
  });
});

Deno.test("compression gives up calls, then summaries, then the least important symbols", async () => {
  using project = folder(BANK);
  await using api = inProcess(project.root);
  const prepare = await preparer(api);
  const select = async (maxTokens) =>
    (await prepare("`transfer`", { hint: "bug_localization", maxTokens })).selection;
  const sets = [await select(4000)];
  for (let i = 0; i < 3; i++) sets.push(await select(sets[i].tokens - 1));
  const test = ({ members }) => members.find(({ symbol }) => symbol.endsWith("test_moves_money"));
  assert.deepEqual(
    sets.map((set) => [set.compression, test(set)?.calls.length, !!test(set)?.summary]),
    [
      ["none", 1, true],
      ["drop_calls", 0, true],
      ["drop_low_summaries", 0, false],
      ["drop_low_risk", undefined, false],
    ],
  );
  const [kept] = (await select(70)).members;
  assert.deepEqual([namesOf([kept.symbol]), kept.calls.length], [["transfer"], 1]);
});

Deno.test("the family of a report changes nothing of what it matches", async () => {
  using project = folder(BANK);
  await using api = inProcess(project.root);
  const prepare = await preparer(api);
  const query = `settle is off by one\n${
    "I sent an amount to convert and got another.\n".repeat(200)
  }`;
  const packs = await Array.fromAsync(
    FAMILIES,
    async ({ name }) => (await prepare(query, { hint: name, maxTokens: 1000 })).pack,
  );
  const matched = ({ context_blocks }) =>
    context_blocks.filter(({ why_included }) => why_included.startsWith("score"));
  assert.match(matched(packs[0])[0].content, /def settle/);
  for (const pack of packs) {
    assert.deepEqual(matched(pack), matched(packs[0]));
    assert.match(pack.objective, /settle is off by one\nI sent[^]*\[…\]$/);
  }
});

Deno.test("no pack exceeds its budget, and every span is the file's own text", async () => {
  const body = (line) => Array.from({ length: 90 }, (_, i) => `    total${i} = ${line}`).join("\n");
  const files = {
    ...BANK,
    "cjk.py": `def 合計():\n${body('"合計を計算する"')}\n`,
    "emoji.py": `def total_smiles():\n${body('"🙂🧑‍🚀 <|endoftext|>"')}\n`,
    "long.py": `def total_blob():\n    total = "${"Zm9v".repeat(3000)}"\n${body("1")}\n`,
  };
  using project = folder(files);
  await using api = inProcess(project.root);
  const prepare = await preparer(api);
  const text = fc.constantFrom(
    "",
    "total amount",
    "合計を計算する".repeat(300),
    "合計",
    "total smiles 🙂🧑‍🚀 <|endoftext|>".repeat(20),
    "who calls blob and settle",
    "analyze the code",
    "symbols in books.py",
    "transfer total\n".repeat(1000),
    "x".repeat(20_000),
  );
  const budget = fc.oneof(...[40, 400, 5000].map((max) => fc.integer({ min: 1, max })));
  const profile = fc.constantFrom(...PROFILES.map(({ name }) => name));

  function check({ preamble, objective, context_blocks: blocks, total_tokens }, maxTokens) {
    const texts = [preamble, objective, ...blocks.map(({ content }) => content)];
    assert.ok(texts.every((text) => text.isWellFormed()));
    const real = texts.reduce((sum, text) => sum + count(text), 0);
    assert.ok(real <= total_tokens && total_tokens <= maxTokens);
    const seen = new Set();
    for (const { file, start_line, end_line, content } of blocks.filter((one) => one.start_line)) {
      const lines = files[file].split("\n").slice(start_line - 1, end_line)
        .map((line, i) => `${start_line + i} ${line}`.trimEnd());
      assert.deepEqual(content.split("\n").filter((line) => /^\d/.test(line)), lines);
      for (const line of lines) assert.ok(!seen.has(file + line) && seen.add(file + line));
    }
  }

  const request = fc.record({
    query: text,
    target_context: budget,
    output_profile: profile,
    consumer: fc.constantFrom("generic", "claude_code", "codex", "agent", "newmodel"),
    task_hint: fc.option(fc.constantFrom(...FAMILIES.map(({ name }) => name))),
    safety_margin_ratio: fc.constantFrom(0, 0.25),
    failure_reason: text,
    previous_diff: fc.option(text),
  }).map((input) => ({
    input,
    left: input.target_context - Math.ceil(input.target_context * input.safety_margin_ratio),
  })).filter(({ left }) => left > 0);
  await fc.assert(
    fc.asyncProperty(request, async ({ input, left }) => {
      const reply = await api.ask("POST /shared-retrieval/prepare", input);
      if (reply.messages) {
        assert.ok(reply.messages.reduce((sum, { content }) => sum + count(content), 0) <= left);
      } else {
        check(reply.prompt_pack ?? { ...reply, total_tokens: reply.token_estimate }, left);
        assert.ok(count(reply.prompt ?? "") <= left && reply.working_set.token_estimate <= left);
      }
      check(await api.ask("POST /shared-retrieval/retry-pack", input), left);
    }),
    { seed: 7, numRuns: 100 },
  );
  const strategy = fc.constantFrom(...Object.keys(STRATEGIES));
  await fc.assert(
    fc.asyncProperty(
      text,
      text,
      budget,
      strategy,
      fc.boolean(),
      async (query, summary, maxTokens, strategy, hasHeadings) => {
        const summaries = () => summary.replaceAll("\n", " ");
        const { pack, selection } = await prepare(query, {
          maxTokens,
          strategy,
          hasHeadings,
          summaries,
        });
        check(pack, maxTokens);
        assert.ok(count(promptOf(pack, hasHeadings)) <= maxTokens && selection.tokens <= maxTokens);
      },
    ),
    { seed: 7, numRuns: 60 },
  );
});

Deno.test("budgets and spans hold for any text in the files, and for large budgets", async () => {
  const piece = fc.oneof(
    fc.string({ unit: "grapheme", minLength: 1 }),
    fc.constantFrom(
      "合計",
      "🧑‍🚀",
      "e\u0301",
      "مجموع",
      " ",
      "\t",
      "=",
      "7",
      "\u2028",
      "<|endoftext|>",
    ),
  ).map((text) => text.replace(/["\\\r\n\0]/g, "x"));
  // Beyond 1,000 characters, an unbroken run is counted in pieces.
  const text = fc.tuple(piece, fc.constantFrom(1, 1, 9, 300, 1500))
    .map(([text, length]) => text.repeat(Math.ceil(length / text.length)));
  const source = fc.tuple(fc.array(text, { minLength: 1 }), fc.constantFrom("\n", "\r\n"));
  const request = fc.record({
    query: fc.constantFrom("total", "total is wrong\nin every note", "how does total work"),
    budget: fc.oneof(...[100, 2000, 60_000].map((max) => fc.integer({ min: 1, max }))),
    output_profile: fc.constantFrom(...PROFILES.map(({ name }) => name)),
    consumer: fc.constantFrom("generic", "claude_code", "agent", "newmodel", "other"),
  });
  using project = folder();
  await using api = inProcess(project.root);
  let longest = 0;
  await fc.assert(
    fc.asyncProperty(
      source,
      fc.array(request, { minLength: 5 }),
      async ([texts, end], requests) => {
        const lines = ["def total():", ...texts.map((text) => `    note = "${text}"`)];
        project.write({ "a.py": lines.join(end) });
        const shown = ({ start_line, end_line }) =>
          lines.slice(start_line - 1, end_line).map((line, i) => `\n${start_line + i} ${line}`)
            .join("");
        for (const { budget, ...input } of requests) {
          const answer = await api.ask("explore", { query: input.query, budget });
          assert.ok(count(answer.text) <= answer.tokens && answer.tokens <= budget);
          for (const span of answer.spans) assert.ok(answer.text.includes(shown(span)));
          const reply = await api.ask("POST /shared-retrieval/prepare", {
            ...input,
            target_context: budget,
          });
          const { preamble, objective, context_blocks: blocks } = reply.prompt_pack ?? reply;
          const parts = [preamble, objective, ...blocks.map(({ content }) => content)];
          assert.ok(parts.reduce((sum, part) => sum + count(part), 0) <= budget);
          assert.ok(count(reply.prompt ?? "") <= budget);
          for (const block of blocks) assert.ok(block.content.endsWith(shown(block)));
          longest = Math.max(longest, ...parts.join("\n").split("\n").map(({ length }) => length));
        }
      },
    ),
    { seed: 5, numRuns: 25 },
  );
  assert.ok(longest > 1500, "no long line was ever shown");
});

Deno.test("neighbours that a question asks for are not crowded out by matches", async () => {
  const noise = Array.from({ length: 30 }, (_, i) => [
    `noise/n${i}.py`,
    `def convert_${i}(convert):\n    return convert, convert, "convert a convert to a convert"\n`,
  ]);
  using project = folder({ ...BANK, ...Object.fromEntries(noise) });
  await using api = inProcess(project.root);
  for (const query of ["which tests cover convert", "what is the blast radius of convert?"]) {
    const { context_blocks } = await api.ask("build_prompt_pack", { query, target_context: 500 });
    const source = context_blocks.map(({ content }) => content).join("\n");
    assert.match(source, /return value \* quote\(\)[^]*assert transfer\(2\)/, query);
  }
});

Deno.test("a pack opens with the call path that is asked for, unless it rests on a guess", async () => {
  using project = folder(BANK);
  await using api = inProcess(project.root);
  const hops = async (query) =>
    (await api.ask("build_prompt_pack", { query })).context_blocks
      .filter(({ why_included }) => why_included.includes("call path"))
      .flatMap(({ content }) => content.match(/(?<=^\d+ def )\w+/gm));
  assert.deepEqual(await hops("how does main reach quote"), [
    "main",
    "transfer",
    "settle",
    "convert",
    "quote",
  ]);
  assert.deepEqual(await hops("how does inspect reach freeze"), []);
});

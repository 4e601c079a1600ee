import * as fc from "fast-check";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import assert from "node:assert/strict";
import { termsOf } from "../src/retrieval/terms.ts";
import { CART } from "./support/cart.ts";
import { folder, inProcess } from "./support/project.ts";

const count = (text) => countTokens(text, { disallowedSpecial: new Set() });

Deno.test("identifiers are split and stemmed alike in every style", () => {
  const parts = ["parsing", "http", "header"].flatMap(termsOf);
  for (const word of ["parseHTTPHeaders", "parse_http_headers", "ParseHttpHeaders"]) {
    assert.deepEqual(termsOf(word).slice(1), parts, word);
  }
});

Deno.test("a definition outranks the tests and prose that repeat its words", async () => {
  using project = folder({
    "src/session.py":
      "def save_cookie(response):\n    response.set(sign(1))\n\n\ndef unrelated():\n    return 1\n",
    "tests/test_session.py":
      "def test_save_cookie():\n    assert save_cookie(cookie).cookie.saved\n",
    "docs/session.md": "A cookie is saved and signed. The cookie is saved again.\n",
  });
  await using api = inProcess(project.root);
  const { files, spans } = await api.ask("explore", { query: "how are cookies signed and saved" });
  assert.deepEqual([files[0], files.length, spans[0]], ["src/session.py", 3, {
    file: "src/session.py",
    start_line: 1,
    end_line: 2,
  }]);
  assert.equal(
    (await api.ask("explore", { query: "the test for saving cookies" })).files[0],
    "tests/test_session.py",
  );
});

Deno.test("no match says so, with near names; a cut says what was left out", async () => {
  using project = folder(CART);
  await using api = inProcess(project.root);
  const none = await api.ask("explore", { query: "montly" });
  assert.deepEqual([none.files, none.spans], [[], []]);
  assert.match(none.text, /Nothing matches\. Near names: src\.api\.checkout\.monthly/);
  assert.match(
    (await api.ask("explore", { query: "cart total discount", budget: 60 })).text,
    /\d more did not fit/,
  );
});

Deno.test("no answer exceeds its budget, and every span is the file's own text", async () => {
  const body = (line) => Array.from({ length: 90 }, (_, i) => `    total${i} = ${line}`).join("\n");
  const files = {
    ...CART,
    "cjk.py": `def 合計():\n${body('"合計を計算する"')}\n`,
    "emoji.py": `def total_smiles():\n${body('"🙂🧑‍🚀 <|endoftext|>"')}\n`,
    "long.py": `def total_blob():\n    total = "${"Zm9v".repeat(3000)}"\n${body("1")}\n`,
  };
  using project = folder(files);
  await using api = inProcess(project.root);
  const query = fc.constantFrom(
    "total",
    "合計",
    "total smiles 🙂",
    "blob",
    "cart total\n".repeat(3000),
    "x".repeat(50_000),
  );
  const consumer = fc.constantFrom("claude_code", "codex");
  await fc.assert(
    fc.asyncProperty(
      query,
      fc.oneof(fc.integer({ min: 1, max: 80 }), fc.integer({ min: 1, max: 5000 })),
      consumer,
      async (query, budget, consumer) => {
        const { text, tokens, spans } = await api.ask("explore", { query, budget });
        assert.ok(tokens === count(text) && tokens <= budget);
        for (const { file, start_line, end_line } of spans) {
          const lines = files[file].split("\n").slice(start_line - 1, end_line);
          assert.ok(
            text.includes(lines.map((line, i) => `${start_line + i} ${line}`.trimEnd()).join("\n")),
          );
        }
        const { prompt, messages, token_estimate } = await api.ask("prepare_task_context", {
          query,
          target_context: budget,
          consumer,
        });
        const sent = prompt ?? messages.map(({ content }) => content).join("");
        assert.ok(token_estimate <= budget && count(sent) <= budget);
      },
    ),
    { seed: 5, numRuns: 80 },
  );
});

Deno.test("a long line is shown if it fits, and hides no line after it", async () => {
  using project = folder({
    "notes.md": `${"A paragraph on one line. ".repeat(60)}It ends with a zebra.\n`,
    "data.py": `def load():\n    blob = "${"Zm9v".repeat(20_000)}"\n    return giraffe(blob)\n`,
  });
  await using api = inProcess(project.root);
  assert.match((await api.ask("explore", { query: "zebra" })).text, /with a zebra\.$/);
  assert.match((await api.ask("explore", { query: "giraffe" })).text, /^3 +return giraffe/m);
});

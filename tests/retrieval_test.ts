import * as fc from "fast-check";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import assert from "node:assert/strict";
import { Lines } from "../src/extraction/lines.ts";
import { packHits } from "../src/retrieval/pack.ts";
import { readQuery } from "../src/retrieval/query.ts";
import { explain, rank } from "../src/retrieval/rank.ts";
import { termsOf } from "../src/retrieval/terms.ts";
import { CART } from "./support/cart.ts";
import { graphOf } from "./support/graph.ts";
import { folder, inProcess } from "./support/project.ts";

const count = (text) => countTokens(text, { disallowedSpecial: new Set() });

async function engineOf(texts) {
  const graph = await graphOf(texts);
  const sources = (file) => new Lines(texts[graph.paths[file]]);
  const placeOf = ({ file, symbol }) => `${graph.paths[file]} ${graph.localName(symbol)}`.trim();
  return {
    graph,
    sources,
    placeOf,
    rank: (query) => rank({ graph, sources, commits: () => [] }, query),
  };
}

const repeated = (length, line) => Array.from({ length }, (_, i) => line(i)).join("\n");

/** Twins that no word tells apart, so that only the signal under test can put the later one first. */
const twin = (name) =>
  `def run(job):\n    return job.${name}\n\n\ndef close(job):\n    return job.${name}\n`;
const TWINS = {
  "app/a/worker.py": twin("left"),
  "app/b/worker.py": twin("right"),
  "app/limits.py": `def deny(user, size):
    raise Refusal("allowed is more than the quota of %s" % user, size)


def refuse(user, size):
    raise Refusal("%s: %d is more than the quota allowed" % (user, size))
`,
  "app/shapes.py": `class Circle:
    def area(self):
        return 1


class Square:
    def area(self):
        return 1
`,
  "app/dates.py": "def year_week(day):\n    return 1\n\n\ndef week_of_year(day):\n    return 1\n",
  "app/billing.py": "from app.zeta import halve\n\n\ndef invoice(n):\n    return halve(n)\n",
  "app/zeta.py": "def double(n):\n    return n * 2\n\n\ndef halve(n):\n    return n / 2\n",
  "vendor/lib/billing.py": "def invoice(n):\n    return n\n",
  "tests/test_zeta.py":
    "from app.zeta import double\n\n\ndef test_giraffe():\n    assert double(1) == 2\n",
};

/** A query, the hit that it puts first, and a signal of that hit. */
const RANKINGS = {
  "a frame under a foreign prefix": [
    'Traceback (most recent call last):\n  File "C:\\env\\app\\b\\worker.py", line 6, in close\nKeyError',
    "app/b/worker.py close",
    "pointed",
  ],
  "a frame whose line has drifted": [
    'It crashes\n  File "/srv/app/b/worker.py", line 1, in close',
    "app/b/worker.py close",
    "pointed",
  ],
  "the innermost frame": [
    'It crashes\n  File "app/a/worker.py", line 2, in run\n  File "app/b/worker.py", line 2, in run',
    "app/b/worker.py run",
    "pointed",
  ],
  "a frame without a file": [
    "It crashes\n   at Shapes.Square.area()",
    "app/shapes.py Square.area",
    "pointed",
  ],
  "a link to a line": [
    "This is wrong\nhttps://example.org/blob/main/app/b/worker.py#L6",
    "app/b/worker.py close",
    "pointed",
  ],
  "a diff": [
    "A patch\n--- a/app/b/worker.py\n+++ b/app/b/worker.py\n@@ -5,2 +5,2 @@",
    "app/b/worker.py close",
    "pointed",
  ],
  "a message with its holes filled": [
    "Upload fails\nRefusal: ann: 512 is more than the quota allowed",
    "app/limits.py refuse",
    "quoted",
  ],
  "a qualified name": [
    "Square.area is wrong\nCircle is fine",
    "app/shapes.py Square.area",
    "named",
  ],
  "words that spell a name": ["week of year", "app/dates.py week_of_year", "text"],
  "the product before what it vendors": [
    "`invoice` rounds badly",
    "app/billing.py invoice",
    "named",
  ],
};

Deno.test("ranking", async (t) => {
  const { graph, rank, placeOf } = await engineOf(TWINS);
  const has = (hit, signal) => hit.parts.some((part) => part.signal === signal);
  for (const [name, [query, place, signal]] of Object.entries(RANKINGS)) {
    await t.step(`follows ${name}`, async () => {
      const { hits } = await rank(query);
      assert.deepEqual([placeOf(hits[0]), has(hits[0], signal)], [place, true]);
      assert.deepEqual((await rank(`\uFEFF${query.replaceAll("\n", "\r\n")}`)).hits, hits);
      for (const { score, parts } of hits) {
        assert.ok(score > 0 && score === parts.reduce((sum, { points }) => sum + points, 0));
      }
    });
  }
  await t.step("reaches code that shares no word with the report", async () => {
    const inZeta = ({ file }) => graph.paths[file] === "app/zeta.py";
    const called = (await rank("`invoice` rounds badly")).hits.find(inZeta);
    assert.equal(placeOf(called), "app/zeta.py halve");
    assert.match(explain(called), /^score [\d.]+: .*used by what the query names \+\d\.\d/);
    const tested = (await rank("The giraffe grows far too tall\nsince last night")).hits.find(
      inZeta,
    );
    assert.ok(has(tested, "fileTested"));
  });
  await t.step("takes no dependency's file for one of the same name", async () => {
    const { hits } = await rank('It crashes\n  File "/env/celery/worker.py", line 2, in start');
    assert.ok(!hits.some((hit) => has(hit, "pointed") || has(hit, "filePointed")));
  });
  await t.step("finds the frame at the end of a log of 100 KB", async () => {
    const log = repeated(2500, (i) => `12:00:${i} INFO request${i} took ${i} ms in all`);
    const { hits } = await rank(`It crashes\n${log}\n  File "app/b/worker.py", line 6, in close`);
    assert.equal(placeOf(hits[0]), "app/b/worker.py close");
  });
  await t.step("lifts the namesakes and neighbours of a task's likely place", async () => {
    const { hits } = await rank(
      'Each nightly job crashes badly\n  File "app/b/worker.py", line 6, in close',
    );
    const hitAt = (place) => hits.find((hit) => placeOf(hit) === place);
    const isKin = ({ signal }) => signal === "namesake";
    const [namesake, other] = ["close", "run"].map((name) => hitAt(`app/a/worker.py ${name}`));
    assert.ok(namesake.parts.find(isKin).points > other.parts.find(isKin).points);
    assert.ok(has(hitAt("app/b/worker.py run"), "near"));
  });
  await t.step("offers less for a pointed question than for a report", async () => {
    const [question, report] = await Promise.all(
      ["quota", "The quota of each job\nis wrong in this area every week"].map(rank),
    );
    assert.deepEqual(question.relevant.map(placeOf).sort(), [
      "app/limits.py deny",
      "app/limits.py refuse",
    ]);
    assert.equal(report.relevant.length, report.hits.length);
  });
});

Deno.test("a task finds the file that a like commit changed, as soon as it is committed", async () => {
  using project = folder({ "a.py": twin("left"), "b é.py": twin("right") });
  const commit = (subject) => {
    project.git("add", ".");
    project.git("commit", "-m", subject);
  };
  commit("Start");
  await using api = inProcess(project.root);
  const query = "The nightly export job stalls whenever large invoices pile high";
  const best = async () => (await api.ask("explore", { query })).files[0];
  assert.equal(await best(), "a.py");
  project.write({ "b é.py": twin("other") });
  commit("Speed up the nightly export");
  assert.equal(await best(), "b é.py");
});

Deno.test("a report's template, versions and links add no terms", () => {
  const report = "Totals are wrong\nSince 2.3 the cart forgets its discount.";
  const padded = `${report}
<!-- Please search the
tracker first -->
### Environment
- [x] I have read the manual
numpy: 1.23.4
zarr: None
Ubuntu 22.04 (jammy)
https://example.org/docs/pricing`;
  assert.deepEqual(readQuery(padded).terms, readQuery(report).terms);
  assert.ok(readQuery(report).terms.has(termsOf("discount")[0]));
});

Deno.test("packing", async (t) => {
  const texts = {
    "a.py": `def first():\n    return 1\n\n\ndef second():\n    return 2\n`,
    "doc.py": `def told(x):\n    """\n${
      repeated(40, (i) => `    Remark ${i}.`)
    }\n    """\n    return x\n`,
    "long.py": `def long(a, b):\n${repeated(200, (i) => `    step${i} = a + ${i}`)}\n`,
    "cjk.py": `def 合計():\n${repeated(60, (i) => `    値${i} = "合計を計算する"`)}\n`,
    "emoji.py": `def smiles():\n${repeated(60, () => '    # 🙂🧑‍🚀 <|endoftext|>\n\n    f("🙂")')}\n`,
    "blob.py": `def blob():\n    x = "${"Zm9v".repeat(3000)}"\n${repeated(9, () => "    y = 1")}\n`,
  };
  const { graph, sources } = await engineOf(texts);
  const passage = (name, more = {}) => {
    const { number: symbol, file, startLine, endLine } = graph.symbol(graph.named(name).at(-1));
    return { symbol, file, startLine, endLine, ...more };
  };
  const pack = (hits, maxTokens, more = {}) =>
    packHits(hits, { graph, sources, count, maxTokens, framing: () => 1, ...more });
  const rangesOf = ({ excerpts }) => excerpts.map(({ startLine, endLine }) => [startLine, endLine]);

  await t.step("joins neighbours under the first one's name", () => {
    const { excerpts } = pack([passage("second"), passage("first"), passage("second")], 200);
    assert.deepEqual(excerpts.map(({ text }) => text.split("\n")[0]), ["a.py:1-6 second"]);
  });
  await t.step("shows the focus of a long function under its signature", () => {
    const { excerpts: [part], omitted } = pack([passage("long", { focusLine: 150 })], 200);
    assert.ok(part.startLine < 150 && 150 < part.endLine && omitted.length === 1);
    assert.match(part.text, /^long\.py:\d+-\d+ long, inside def long\(a, b\)/);
  });
  await t.step("leaves a long docstring out only where the budget is tight", () => {
    assert.deepEqual(rangesOf(pack([passage("told")], 1000)), [[1, 44]]);
    assert.deepEqual(rangesOf(pack([passage("told")], 100)), [[1, 1], [44, 44]]);
  });
  await t.step("keeps the focus in view where a comment splits its function", () => {
    assert.deepEqual(rangesOf(pack([passage("told", { focusLine: 44 })], 26))[0], [44, 44]);
  });
  await t.step("outlines what does not fit", () => {
    const { outline } = pack([passage("first"), passage("long")], 100);
    assert.deepEqual(outline.map(({ text }) => text), ["long.py:1-201 long"]);
  });
  await t.step("keeps to any budget, quotes exactly, and shows nothing twice", () => {
    const anyPassage = fc.tuple(
      fc.constantFrom("first", "second", "told", "long", "合計", "smiles", "blob"),
      fc.array(fc.nat(), { minLength: 3, maxLength: 3 }),
      fc.boolean(),
    ).map(([name, numbers, hasFocus]) => {
      const whole = passage(name);
      const [startLine, focus, endLine] = numbers
        .map((n) => whole.startLine + n % (whole.endLine - whole.startLine + 1)).sort((a, b) =>
          a - b
        );
      return { ...whole, startLine, endLine, focusLine: hasFocus ? focus : undefined };
    });
    const budget = fc.oneof(fc.nat(80), fc.nat(12_000));
    fc.assert(
      fc.property(
        fc.array(anyPassage, { maxLength: 12 }),
        budget,
        fc.nat(9),
        (hits, budget, frame) => {
          const { excerpts, outline, tokens } = pack(hits, budget, { framing: () => frame });
          const costs = [
            ...excerpts.map(({ text }) => count(text) + frame),
            ...outline.map(({ text }) => count(`\n  ${text}`)),
          ];
          assert.ok(costs.reduce((a, b) => a + b, 0) === tokens && tokens <= budget);
          const shown = excerpts.flatMap(({ path, startLine, endLine, text }) => {
            const lines = texts[path].split("\n").slice(startLine - 1, endLine)
              .map((line, i) => `${startLine + i} ${line}`.trimEnd());
            assert.deepEqual(text.split("\n").slice(1), lines);
            return lines.map((line) => `${path} ${line}`);
          });
          assert.equal(new Set(shown).size, shown.length);
        },
      ),
      { seed: 7, numRuns: 150 },
    );
  });
});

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

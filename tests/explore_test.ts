import * as fc from "fast-check";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import assert from "node:assert/strict";
import { command, folder, inProcess } from "./support/project.ts";
import { RELAY } from "./support/relay.ts";
import { SHOP, SHOP_FILES } from "./support/shop.ts";

const SHAPES = {
  definition: [
    "write_spool",
    "write_spool()",
    "`Router.forward`",
    "Router::forward",
    "relay.router.Router.forward",
    "Where is the Router class defined?",
    "find Parcel",
    "where is router",
    "self.router.forward",
    "which file defines by_priority",
    "Server.serve, Parcel and write_spool",
    "relay/router.py:14",
    "parcel.py",
    "relay.sinks",
    "relay/sinks",
    "what is in sinks.py",
    "Sink.deliver(self, parcel)",
  ],
  flow: [
    "how does Router.forward work",
    "How are parcels sent to their destination?",
    "what happens when a connection is accepted",
    "how does serve reach write_spool",
    "serve -> write_spool",
    "trace the path from rotate_logs to serve",
  ],
  callers: ["who calls forward", "callers of DiskSink.deliver", "where is by_priority used"],
  occurrences: [
    '"sent nothing"',
    'where is "sent nothing" raised',
    "ValueError: the peer sent nothing at all",
    "RELAY_SPOOL_FD",
  ],
  map: ["overview", "how is this repo organized?", "what does this project do", "relay/"],
  none: ["write_spoon", "how does forward_parcel work", "who calls write_spoon", '"qqq"'],
  ranked: [
    "parcel priority",
    "how does Router.forward work\nIt drops the last parcel.",
    "where is write_spool\n\nIt is missing from the wheel.",
    "where clause drops a parcel",
    "How is Router.forward so broken",
    "How to forward a parcel twice",
    'Raise "sent nothing" when the parcel is empty',
    '"forward" is slower than "deliver"',
    "Find and drop the heavy parcel",
    "Trace parcels in the router",
    "Fix Router.forward",
  ],
};

Deno.test("explore takes the shape of the question", async (t) => {
  using project = folder(RELAY);
  await using api = inProcess(project.root);
  const ask = (query) => api.ask("explore", { query });
  const hopsOf = ({ path }) =>
    path.map(({ symbol, via }) => `${via ?? "start"} ${symbol.split(".").slice(2).join(".")}`);

  await t.step("by its wording, and never for a report or a task", async () => {
    for (const [shape, queries] of Object.entries(SHAPES)) {
      for (const query of queries) assert.equal((await ask(query)).shape, shape, query);
    }
  });
  await t.step("a name gets the product's definition, and its namesakes in brief", async () => {
    const { spans, text, files } = await ask("where is rotate_logs");
    assert.deepEqual(spans, [{ file: "relay/sinks.py", start_line: 18, end_line: 19 }]);
    assert.match(text, /1 more of that name:\n {2}tests\/test_router.py:8-9 rotate_logs$/);
    assert.deepEqual(files, ["relay/sinks.py", "tests/test_router.py"]);
    assert.equal((await ask("DiskSink.deliver")).spans[0].start_line, 10);
    assert.match((await ask("sink.deliver")).text, /^relay\/sinks.py:5-6 Sink.deliver$/m);
    assert.match((await ask("where is Forward")).text, /differs in case:\n\n\S+ Router.forward/);
    assert.equal((await ask("write_spool by_priority")).spans.length, 2);
  });
  await t.step("a long class or file gets its outline, and a line its definition", async () => {
    for (const query of ["Parcel", "parcel.py"]) {
      const { text } = await ask(query);
      assert.match(text, /weigh_parcel 4; stamp0 7; .*stamp19 64/);
      assert.doesNotMatch(text, /return 19/);
    }
    assert.deepEqual((await ask(`${project.root}/relay/router.py:14:9`)).spans, [
      { file: "relay/router.py", start_line: 12, end_line: 15 },
    ]);
    for (
      const query of [
        "/env/site-packages/relay/router.py:14",
        "C:\\env\\relay\\router.py:14:9",
        "https://example.org/blob/main/relay/router.py#L14",
        "router.py(14,9)",
        "relay/router.py:14:",
      ]
    ) {
      assert.deepEqual((await ask(query)).spans, (await ask("router.py:14")).spans, query);
    }
    assert.equal((await ask("/env/celery/router.py:14")).shape, "none");
    assert.match((await ask("router.py:99")).text, /relay\/router.py has 15 lines/);
  });
  await t.step("a flow runs from its entry through overrides and callbacks", async () => {
    for (const query of ["how does Router.forward work", "how is a parcel sent to a destination"]) {
      const answer = await ask(query);
      assert.deepEqual(hopsOf(answer).slice(0, 3), [
        "start Server.serve",
        "call Server.accept",
        "call Router.forward",
      ]);
      assert.ok(hopsOf(answer).includes("override DiskSink.deliver"), answer.text);
      assert.match(
        answer.text,
        /17 return self.router.forward\(raw\) → Router.forward relay\/router.py:12/,
      );
      assert.doesNotMatch(answer.text, /test_forward/);
    }
  });
  await t.step("a path is searched for, with guesses marked, and its lack is said", async () => {
    assert.deepEqual(hopsOf(await ask("how does accept reach write_spool")), [
      "start Server.accept",
      "call Router.forward",
      "call Sink.deliver",
      "override DiskSink.deliver",
      "call write_spool",
    ]);
    const guessed = await ask("how does forward reach weigh_parcel");
    assert.deepEqual(hopsOf(guessed).slice(1), [
      "reference by_priority",
      "guess Parcel.weigh_parcel",
    ]);
    assert.match(guessed.text, /weigh_parcel relay\/parcel.py:4 \(guess/);
    const none = await ask("how does serve reach rotate_logs");
    assert.match(none.text, /No call path leads from serve to rotate_logs/);
    assert.equal(none.spans.length, 2);
    assert.match((await ask("write_spool -> accept")).text, /No call path.*The other way/);
  });
  await t.step("callers and occurrences are listed under their symbols", async () => {
    assert.match(
      (await ask("who calls forward")).text,
      /calls: 2\nrelay\/server.py\n {2}Server.accept\n {4}17 return .*\ntests\/test_router.py/,
    );
    const key = await ask("RELAY_SPOOL_FD");
    assert.match(key.text, /No definition is named RELAY_SPOOL_FD.\n.* 2 lines in 2 files/);
    assert.deepEqual(key.spans, [{ file: "relay/sinks.py", start_line: 14, end_line: 15 }]);
  });
  await t.step("what is not there is not matched by its parts", async () => {
    for (const query of ["write_spoon", "how does write_spoon work"]) {
      const { text, files, spans } = await ask(query);
      assert.match(text, /Nothing matches "write_spoon". Near names: relay.sinks.write_spool/);
      assert.deepEqual([files, spans], [[], []]);
    }
    assert.match((await ask('"the peer sent 12 bytes"')).text, /No line holds .* only share words/);
  });
  await t.step("debug adds the shape and the parts of each score", async () => {
    const { debug, text } = await api.ask("explore", { query: "parcel priority", debug: true });
    assert.equal(text, (await ask("parcel priority")).text);
    const [{ score, parts }] = debug.hits;
    assert.ok(Math.abs(parts.reduce((sum, { points }) => sum + points, 0) - score) < 1e-6);
    const { stdout } = await command(["explore", "Parcel", "--debug"], { cwd: project.root });
    assert.match(stdout, /\nshape: definition\n\S+ \S+ +score \d/);
  });
});

Deno.test("explore answers what was asked, and says where it cannot", async (t) => {
  using project = folder({
    ...RELAY,
    "relay/ssd.py": "from relay.sinks import DiskSink\n\n\nclass Ssd(DiskSink):\n    limit = 404\n",
    "web/reply.js":
      "class Reply {\n  send() {}\n}\nfunction connection() {}\nfunction parcel() {}\n",
    "tests/reply.test.js": "const reply = {\n  send() {},\n};\n",
    "job.rb": "class Job\n  def done = 1\n  def done? = true\nend\n",
    "Mill.java": `class Mill {
  Mill() {}
  void grind() { sift(); }
  void grind(int turns) {}
  void sift() {}
}`,
    "NOTES.md": "Authentication is planned. See README.md.\n",
  });
  await using api = inProcess(project.root);
  const ANSWERS = {
    "who uses relay/sinks.py": /imports: 3\nrelay\/router.py\n {2}1 from relay.sinks/,
    "who imports Router": /imports: 2\nrelay\/server.py/,
    "who uses README.md": /1 line in 1 file\nNOTES.md/,
    "subclasses of Sink": /by: 1\n.*\n {2}DiskSink\n[^]*through those: 1\n.*\n {2}Ssd/,
    "what overrides Sink.deliver": /by: 1\n.*\n {2}DiskSink.deliver/,
    "what extends Parcel": /by: 0$/,
    "what implements limit": /5 {5}limit = 404/,
    "which tests cover Router": /\ntests\/test_router.py {2}test_forward 4$/,
    "which tests cover Mill": /No test reaches Mill/,
    "where is reply.send": /^[^\n]*\n\nweb\/reply.js:2 Reply.send/,
    "where is done?": /Job.done\?\n/,
    "how does done? work": /:\nJob.done\? /,
    "where is done": /Job.done\n/,
    "Mill.grind": /Mill.grind~2 {2}void grind\(int turns\)/,
    "how does Mill work": /→ Mill.sift/,
    "how does a connection reach the parcel": /^[^\n]*\ncall path/,
    "how does authentication work": /there is no call path/,
    "where is class Authentication": /No definition is named Authentication/,
    "who calls Routr": /Near names: .*Router/,
    "404": /"404" is on 1 line/,
  };
  for (const [query, answer] of Object.entries(ANSWERS)) {
    await t.step(query, async () => assert.match(await api.text("explore", { query }), answer));
  }
});

Deno.test("a path is found in every language", async () => {
  using project = folder(SHOP_FILES);
  await using api = inProcess(project.root);
  for (const { caller, callee, call } of SHOP) {
    const { path } = await api.ask("explore", { query: `how does ${caller} reach ${callee}` });
    assert.deepEqual(path.map(({ symbol, call_line }) => [symbol, call_line]), [
      [caller, undefined],
      [callee, call.line],
    ]);
  }
});

Deno.test("a stack trace leads to its frame's line in every language", async () => {
  using project = folder(SHOP_FILES);
  await using api = inProcess(project.root);
  const frames = {
    python: (at, line) =>
      `Traceback (most recent call last):\n  File "${at}", line ${line}, in settle`,
    typescript: (at, line) => `    at Settle (${at}:${line}:7)`,
    javascript: (at, line) => `    at Object.settle (${at}:${line}:18)`,
    go: (at, line) => `goroutine 1 [running]:\nshop.Settle(0x0)\n\t${at}:${line} +0x1d`,
    rust: (at, line) => `   3: shop::settle\n             at ${at}:${line}:7`,
    java: (_, line) => `\tat Till.settle(Till.java:${line})`,
    c: (at, line) => `#1  0x0000555555555131 in settle () at ${at}:${line}`,
    cpp: (at, line) => `    #1 0x4f5a2b in pay(Prices&) ${at}:${line}:12`,
    csharp: (at, line) => `   at Till.Settle(Prices p) in ${at}:line ${line}`,
    ruby: (at, line) => `${at}:${line}:in 'Object#settle'`,
  };
  for (const { language, call: { file, line } } of SHOP) {
    const trace = frames[language](`/srv/build/${file}`, line);
    for (const query of [trace, `It crashes\r\n\r\n${trace}\r\n`]) {
      const [first] = (await api.ask("explore", { query })).spans;
      assert.ok(first?.file === file && first.start_line <= line && line <= first.end_line, query);
    }
  }
});

Deno.test("every shape fits any budget, and its spans are exactly the source shown", async () => {
  const wide = (line) => Array.from({ length: 130 }, () => `    write_spool(${line})`).join("\n");
  const files = {
    ...RELAY,
    "relay/wide.py": `from relay.sinks import write_spool\ndef 送信():\n${wide('"小包を送る"')}\n` +
      `def send_smiles():\n${wide('"🙂🧑‍🚀 <|endoftext|>"')}\n` +
      `def send_blob():\n    write_spool("${"Zm9v".repeat(3000)}")\n`,
  };
  using project = folder(files);
  await using api = inProcess(project.root);
  const queries = [
    ...Object.values(SHAPES).flat(),
    ...["送信", "send_smiles", "send_blob"].flatMap((name) => [name, `how does ${name} work`]),
    "who calls write_spool",
    '"🙂"',
    "wide.py:100-400",
  ];
  await fc.assert(
    fc.asyncProperty(
      fc.oneof(
        { arbitrary: fc.constantFrom(...queries), weight: 5 },
        fc.tuple(fc.constantFrom("", "find ", "how does ", "who calls "), fc.string())
          .map((parts) => parts.join("")).filter((query) => query.trim() !== ""),
      ),
      fc.oneof(...[60, 400, 5000].map((max) => fc.integer({ min: 1, max }))),
      async (query, budget) => {
        const { text, tokens, spans } = await api.ask("explore", { query, budget });
        assert.equal(tokens, countTokens(text, { disallowedSpecial: new Set() }));
        assert.ok(tokens <= budget && text.isWellFormed());
        assert.ok(budget < 10 || text.startsWith("café, shop\n"));
        const blocks = spans.map(({ file, start_line, end_line }) =>
          files[file].split("\n").slice(start_line - 1, end_line)
            .map((line, i) => `${start_line + i} ${line}`.trimEnd()).join("\n")
        );
        const shown = text.split("\n\n").slice(1).filter((block) =>
          /^\S+:\d.*\n\d+( |$)/m.test(block)
        );
        assert.deepEqual(shown.map((block) => block.slice(block.indexOf("\n") + 1)), blocks);
      },
    ),
    { seed: 11, numRuns: 300 },
  );
});

Deno.test("a flow from a name with several definitions names those that it leaves out", async () => {
  using project = folder({
    "a.py": "def step():\n    pass\n\n\ndef sync():\n    step()\n",
    "b.py": "def sync():\n    pass\n",
  });
  await using api = inProcess(project.root);
  const { text } = await api.ask("explore", { query: "how does `sync` work" });
  assert.match(text, /of the same name, not on this path: [ab]\.py:\d-\d sync$/);
});

import * as fc from "fast-check";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import assert from "node:assert/strict";
import { join } from "node:path";
import { command, folder, inProcess, mcpClient, server } from "./support/project.ts";
import { RELAY } from "./support/relay.ts";
import { SHOP, SHOP_FILES } from "./support/shop.ts";

const KEY_BODY = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7";
const KEY = `-----BEGIN PRIVATE KEY-----\n${KEY_BODY}\n-----END PRIVATE KEY-----\n`;

Deno.test("map, files, read and grep answer alike as commands, routes and tools", async () => {
  using project = folder(RELAY);
  await using rest = await server({ cwd: project.root });
  await using mcp = await mcpClient({ cwd: project.root, env: { REPOGRAPH_MCP_TOOLS: "all" } });
  const cases = [
    ["map", ["--budget", "300"], { budget: 300 }, /class Router/],
    ["files", [], {}, /^relay\/ parcel.py, router.py, server.py, sinks.py$/m],
    ["read", ["relay/router.py:4-5"], { file: "relay/router.py:4-5" }, /of 15\n4 def .*\n5 .*\)$/],
    [
      "grep",
      ["SELF\\.\\w+\\.deliver", "--regex", "--ignore-case"],
      { pattern: "SELF\\.\\w+\\.deliver", regex: true, ignore_case: true },
      /1 line in 1 file\nrelay\/router.py\n {2}Router.forward\n {4}15 self.sink.deliver\(parcel\)$/,
    ],
  ];
  for (const [name, args, input, expected] of cases) {
    const { content, structuredContent } = await mcp.call(name, input);
    assert.match(content[0].text, expected);
    const { stdout } = await command([name, ...args], { cwd: project.root });
    assert.equal(stdout.trimEnd(), content[0].text);
    const { body } = await rest.post(`/${name}`, { ...input, repo_path: project.root });
    assert.deepEqual(body, structuredContent);
  }
});

Deno.test("map puts what is used first and tests last, in every language and budget", async () => {
  using project = folder({ ...RELAY, "vendor/lib.py": "def borrowed():\n    pass\n" });
  await using api = inProcess(project.root);
  const { files } = await api.ask("map");
  assert.ok(files.indexOf("relay/sinks.py") < files.indexOf("relay/parcel.py"));
  assert.deepEqual(files.slice(-2).sort(), ["tests/test_router.py", "vendor/lib.py"]);
  assert.deepEqual((await api.ask("map", { path: "vendor" })).files, ["vendor/lib.py"]);
  for (const budget of [1, 2, 9, 30, 31, 100, 200]) {
    const { text, tokens } = await api.ask("map", { budget });
    assert.ok(tokens === countTokens(text) && tokens <= budget);
    if (budget >= 30) assert.match(text, /more definitions did not fit/);
  }
  using shop = folder(SHOP_FILES);
  await using all = inProcess(shop.root);
  const { text } = await all.ask("map", { budget: 8000 });
  for (const { callee } of SHOP) assert.ok(text.includes(callee.split(".").at(-1)), callee);
});

Deno.test("files counts every file that it does not name", async () => {
  const crowd = Array.from({ length: 50 }, (_, i) => [`a/b/c/${i}.txt`, "x"]);
  using project = folder({ ...RELAY, ...Object.fromEntries(crowd), ".env": "A=1" });
  await using api = inProcess(project.root);
  for (const limit of [0, 1, 4, 12, 100]) {
    const { total, folders } = await api.ask("files", { limit });
    const named = folders.flatMap(({ files }) => files).length;
    assert.ok(named <= limit);
    assert.deepEqual([total, folders.reduce((n, one) => n + one.unlisted_files, named)], [57, 57]);
  }
  assert.match(
    await api.text("files", { limit: 12 }),
    /\.env \(likely secret\).*\na\/b\/c\/ \[50 files\]/,
  );
  assert.match(await api.text("files", { path: "./relay/sinks.py" }), /1 file\nrelay\/ sinks.py$/);
  await assert.rejects(api.ask("files", { path: "rel" }), /no part of the repository/);
});

Deno.test("read gives clean lines, and says what it cut or cannot give", async () => {
  using project = folder({
    "dé jà.txt": "\uFEFFone\r\ntwo\r\nthree",
    "empty.py": "",
    "src/app.min.js": `${"a();".repeat(900)}\n`,
  });
  await using api = inProcess(project.root);
  const read = (file, more) => api.ask("read", { file, ...more });
  assert.equal((await read("dé jà.txt")).source, "1 one\n2 two\n3 three");
  assert.equal((await read(join(project.root, "dé jà.txt:2-99"))).source, "2 two\n3 three");
  assert.equal((await read("dé jà.txt", { limit: 1 })).rest, "dé jà.txt:2-3");
  assert.match(await api.text("read", { file: "empty.py" }), /empty.py is empty$/);
  assert.deepEqual((await read("src/app.min.js")).shortened_lines, [1]);
  await assert.rejects(read("dé jà.txt:4"), /has 3 lines/);
  await assert.rejects(read("dé jà.txt:3-2"), /is no range/);
  await assert.rejects(read("src"), /is a folder/);
  await assert.rejects(read("app.min.js"), /Files of that name: src\/app.min.js/);
});

Deno.test("nothing outside, ignored or secret is read or searched", async () => {
  using project = folder({
    ".gitignore": "private/\n",
    "private/notes.txt": "hunter2",
    ".env": "TOKEN=hunter2",
    "deploy.txt": KEY,
    "bundle.min.js": KEY,
    "keys.py": `KEY = """${KEY}"""\n`,
  });
  Deno.writeTextFileSync(project.beside("outside.txt"), "hunter2");
  const links = { out: "../outside.txt", up: "..", env: ".env", hid: "private", ok: "keys.py" };
  for (const [name, target] of Object.entries(links)) {
    Deno.symlinkSync(target, join(project.root, name));
  }
  await using api = inProcess(project.root);
  const refusals = [
    [
      /outside the repository/,
      "../outside.txt",
      project.beside("outside.txt"),
      "out",
      "up/outside.txt",
    ],
    [/ignored/, "private/notes.txt", "hid/notes.txt", ".git/config"],
    [/likely secret/, ".env", "env", "deploy.txt", "bundle.min.js"],
  ];
  for (const [message, ...files] of refusals) {
    for (const file of files) await assert.rejects(api.ask("read", { file }), message, file);
  }
  const { file, source } = await api.ask("read", { file: "ok" });
  assert.ok(file === "keys.py" && source.includes("****") && !source.includes(KEY_BODY));
  for (const pattern of ["hunter2", KEY_BODY.slice(5, 20)]) {
    const { matches, unsearched } = await api.ask("grep", { pattern });
    assert.deepEqual([matches.total, unsearched.total], [0, 0]);
  }
});

Deno.test("grep finds exactly the lines that hold a text, wherever it starts and ends", async () => {
  const files = { ...RELAY, "odd.txt": "x1parseHTTP __ é\u0301tude 送信する 0x1F a.b(c) ǅ\n" };
  using project = folder(files);
  await using api = inProcess(project.root);
  const lines = Object.entries(files).flatMap(([file, text]) =>
    text.split("\n").map((text, i) => ({ place: `${file}:${i + 1}`, text }))
  );
  const line = fc.oneof(
    fc.constant(lines.at(-2)),
    fc.constantFrom(...lines.filter(({ text }) => text)),
  );
  await fc.assert(
    fc.asyncProperty(
      line,
      fc.nat(),
      fc.integer({ min: 1, max: 30 }),
      async ({ text }, at, size) => {
        const pattern = text.slice(at % text.length).slice(0, size);
        const { matches, complete } = await api.ask("grep", { pattern, limit: 1000 });
        assert.ok(complete);
        assert.deepEqual(
          matches.items.map(({ file, line }) => `${file}:${line}`).sort(),
          lines.filter(({ text }) => text.includes(pattern)).map(({ place }) => place).sort(),
        );
      },
    ),
    { seed: 3, numRuns: 200 },
  );
});

Deno.test("grep says what it left out, and no pattern makes it backtrack", async () => {
  using project = folder({
    ...RELAY,
    "a.md": `${"a".repeat(5000)}!needle\n`,
    "app.min.js": "deliver()",
  });
  await using api = inProcess(project.root);
  assert.match(
    await api.text("grep", { pattern: "deliver", limit: 1 }),
    /2 more lines; .*relay\/sinks.py \(2\)\n1 file not searched in full: app.min.js \(minified\)$/,
  );
  assert.match(await api.text("grep", { pattern: "needle" }), /1 …a+!needle$/);
  const grep = (pattern) => api.ask("grep", { pattern, regex: true, path: "a.md" });
  assert.equal((await grep("^(a+)+$")).matches.total, 0);
  await assert.rejects(grep("(?=a)"), /RE2/);
  await assert.rejects(grep("a{1000}b{1000}c{1000}"), /instructions/);
  await assert.rejects(grep("a\nb"), /line break/);
});

Deno.test("accents, backslashes and quotation marks may be typed either way", async () => {
  for (const [stored, typed] of [["NFC", "NFD"], ["NFD", "NFC"]]) {
    const path = "mon thé/café menu.py".normalize(stored);
    using project = folder({
      [path]: "\uFEFFdef thé_vert():\r\n    return 'thé glacé ici'\r\n".normalize(stored),
      "empty.py": "",
      ".env": "A=1",
    });
    await using api = inProcess(project.root);
    const ask = (name, field, text) => api.ask(name, { [field]: text.normalize(typed) });
    for (const file of ["mon thé/café menu.py:2-", ".\\mon thé\\café menu.py:2"]) {
      const { file: found, start_line } = await ask("read", "file", file);
      assert.deepEqual([found, start_line], [path, 2]);
    }
    assert.equal((await ask("files", "path", "mon thé")).total, 1);
    assert.deepEqual((await ask("map", "path", "mon thé")).files, [path]);
    assert.equal((await ask("grep", "pattern", "é glacé i")).matches.total, 1);
    const shapes = {
      definition: ["thé_vert", "where’s thé_vert", "café menu.py", "mon thé\\café menu.py:2"],
      occurrences: ['"thé glacé"', "‘thé glacé’"],
      callers: ["who calls thé_vert", "callers of “thé_vert”"],
      map: ["mon thé/"],
    };
    for (const [shape, queries] of Object.entries(shapes)) {
      for (const query of queries) {
        const answer = await ask("explore", "query", query);
        assert.deepEqual([answer.shape, answer.files[0]], [shape, path], query);
      }
    }
    const explore = (query) => api.ask("explore", { query });
    assert.equal((await explore(project.root)).shape, "map");
    assert.match((await explore("empty.py")).text, /empty.py is empty/);
    assert.match((await explore("./.env:1")).text, /\n.env is not indexed: likely secret/);
    await assert.rejects(ask("read", "file", "..\\..\\x"), /outside the repository|no part of/);
    await assert.rejects(ask("grep", "pattern", "\r\n"));
  }
});

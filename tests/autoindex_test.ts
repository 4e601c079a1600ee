import assert from "node:assert/strict";
import { CART } from "./support/cart.ts";
import { command, folder, inProcess, mcpClient, server } from "./support/project.ts";

async function expectStates(project, options, args = []) {
  const check = async (flags, code, state) =>
    assert.deepEqual(await command(["autoindex", ...flags, project.root, ...args], options), {
      code,
      stdout: state ? `repograph-autoindex: ${state} ${project.root}\n` : "",
      stderr: "",
    });
  await check(["--check"], 1, "STALE");
  await check(["--check"], 1, "STALE");
  await check([], 0, "indexed");
  await check([], 0, "up to date");
  await check(["--tenant", "other", "--check", "--quiet"], 1);
  await check(["--force"], 0, "indexed");
  project.write({ "src/new.py": "x = 1\n" });
  await check(["--check"], 1, "STALE");
  await check(["--quiet"], 0);
  await check(["--check"], 0, "up to date");
}

Deno.test("autoindex reports and updates the store", async () => {
  using project = folder(CART);
  await expectStates(project, { cwd: project.beside("") });
  assert.equal((await command(["autoindex", "--nonsense"], { cwd: project.root })).code, 2);
  const missing = await command(["autoindex", "absent"], { cwd: project.beside("") });
  assert.deepEqual([missing.code, missing.stdout], [1, ""]);
  assert.match(missing.stderr, /absent is not a directory/);
});

Deno.test("autoindex does the same through a running server", async () => {
  using project = folder(CART);
  let url;
  {
    await using api = await server({
      cwd: project.root,
      env: { REPOGRAPH_DB_PATH: project.beside("store") },
    });
    await expectStates(project, { cwd: project.root }, ["--api-url", url = api.url]);
  }
  const { code, stderr } = await command(["autoindex"], {
    cwd: project.root,
    env: { REPOGRAPH_API_URL: url },
  });
  assert.equal(code, 1);
  assert.match(stderr, /The server at http:\/\/127.0.0.1:\d+ failed/);
});

Deno.test("with autoindex off, answers come from the stored graph and say when that is stale", async () => {
  using project = folder({ "a.py": "def one(): pass\n" });
  const options = { cwd: project.root, env: { REPOGRAPH_AUTOINDEX: "off" } };
  await using mcp = await mcpClient(options);
  const ask = async (tool, input) => (await mcp.call(tool, input)).structuredContent;
  assert.equal((await ask("repo_status")).indexed, false);
  assert.match((await command(["node", "one"], options)).stderr, /has no index/);
  await command(["index"], options);
  assert.deepEqual(await ask("search_symbols", { query: "a." }), { result: ["a.one"] });

  project.write({ "a.py": "def two(): pass\n" });
  const stale = await ask("search_symbols", { query: "a." });
  assert.deepEqual([stale.result, stale.stale], [["a.one"], true]);
  assert.match((await ask("repo_status")).stale_reason, /^1 file has changed since/);
  assert.match((await command(["node", "one"], options)).stdout, /STALE: 1 file has changed/);
  await command(["autoindex"], options);
  assert.deepEqual(await ask("search_symbols", { query: "a." }), { result: ["a.two"] });
});

Deno.test("grep on a stale graph passes over files that are gone or have become links", async () => {
  using project = folder({ "a.py": "zebra = 1\n", "b.py": "zebra = 2\n", "c.py": "zebra = 3\n" });
  await using api = inProcess(project.root, { autoindex: false });
  await api.ask("index");
  project.write({ "b.py": null, "c.py": null });
  Deno.writeTextFileSync(project.beside("outside"), "zebra = 4\n");
  Deno.symlinkSync(project.beside("outside"), `${project.root}/c.py`);
  const { checkout, files } = await api.ask("grep", { pattern: "zebra" });
  assert.match(checkout, /STALE: 2 files/);
  assert.deepEqual(files, [{ file: "a.py", lines: 1 }]);
});

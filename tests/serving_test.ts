import assert from "node:assert/strict";
import { environment, folder, LAUNCHER, mcpClient, server } from "./support/project.ts";

const LARGE = Object.fromEntries(Array.from({ length: 400 }, (_, i) => [
  `m${i}.py`,
  Array.from(
    { length: 60 },
    (_, j) => `def f${i}_${j}(a):\n    return f${i}_${j + 1}(a).b + ${j}\n`,
  ).join(""),
]));

Deno.test("MCP answers while it indexes, reports progress, and drops a cancelled call", async () => {
  using project = folder(LARGE);
  await using mcp = await mcpClient({ cwd: project.root });
  const order = [];
  const steps = [];
  const cancelling = new AbortController();
  const call = (options) =>
    mcp.client.callTool({ name: "get_symbol", arguments: { symbol: "f7_0" } }, undefined, options);
  const cancelled = call({ signal: cancelling.signal }).catch(() => order.push("cancelled"));
  const answer = call({ onprogress: ({ progress }) => steps.push(progress) }).finally(() =>
    order.push("answer")
  );
  await mcp.client.listTools().then(() => order.push("list"));
  cancelling.abort();
  assert.deepEqual((await answer).structuredContent.calls, ["m7.f7_1"]);
  await cancelled;
  assert.deepEqual(order, ["list", "cancelled", "answer"]);
  assert.ok(
    steps.length > 5 && steps.every((step, i) => i === 0 || step > steps[i - 1]),
    String(steps),
  );
});

Deno.test("MCP starts to index unasked, and exits when stdin closes, without finishing", async () => {
  using project = folder(LARGE);
  const child = new Deno.Command(Deno.execPath(), {
    args: [...LAUNCHER, "mcp"],
    cwd: project.root,
    clearEnv: true,
    env: environment(),
    stdin: "piped",
    stdout: "null",
  }).spawn();
  const input = child.stdin.getWriter();
  const params = {
    protocolVersion: "2025-03-26",
    capabilities: {},
    clientInfo: { name: "test", version: "1" },
  };
  for (
    const message of [{ id: 1, method: "initialize", params }, {
      method: "notifications/initialized",
    }]
  ) {
    await input.write(
      new TextEncoder().encode(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`),
    );
  }
  const hasLock = () => Deno.stat(`${project.root}/.repograph/repograph.kv-run`).catch(() => false);
  for (let tries = 0; !await hasLock(); tries++) {
    assert.ok(tries < 2000, "it never starts");
    await new Promise((resolve) => setTimeout(resolve, 10));
  }
  await input.close();
  assert.equal((await child.status).code, 0);
  await using mcp = await mcpClient({ cwd: project.root, env: { REPOGRAPH_AUTOINDEX: "off" } });
  assert.equal((await mcp.call("repo_status")).structuredContent.indexed, false);
});

Deno.test("HTTP answers about one repository while it indexes another, and reloads one that it has dropped", async () => {
  using large = folder(LARGE);
  using small = folder({ "a.py": "def one(): pass\n" });
  await using api = await server({ cwd: small.root });
  const ask = async (tenant) =>
    (await api.get(`/symbols?q=one&repo_path=${encodeURIComponent(small.root)}`, {
      "X-Tenant-ID": tenant,
    })).body.symbols;
  await ask("t0");
  let [isIndexed, answers] = [false, 0];
  const indexing = api.post("/index", { repo_path: large.root }).finally(() => isIndexed = true);
  for (; !isIndexed; answers++) assert.deepEqual(await ask("t0"), ["a.one"]);
  assert.equal((await indexing).body.files_indexed, 400);
  assert.ok(answers > 5, `${answers} answers`);
  for (let tenant = 1; tenant <= 17; tenant++) await ask(`t${tenant}`);
  small.write({ "b.py": "def one(): pass\n" });
  assert.deepEqual(await ask("t0"), ["a.one", "b.one"]);
});

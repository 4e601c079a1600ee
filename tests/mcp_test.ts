import { LATEST_PROTOCOL_VERSION } from "@modelcontextprotocol/sdk/types.js";
import assert from "node:assert/strict";
import { join } from "node:path";
import { CART } from "./support/cart.ts";
import { CHECKOUT, command, folder, mcpClient } from "./support/project.ts";

Deno.test("the default tools", async (t) => {
  using project = folder(CART);
  using neighbour = folder({ "a.py": "" });
  await using mcp = await mcpClient({ cwd: join(project.root, "src") });

  await t.step("are listed with schemas and annotations", async () => {
    assert.equal(mcp.client.getServerVersion().name, "RepoGraph");
    const { tools } = await mcp.client.listTools();
    const names =
      `blast_radius build_analysis_plan build_prompt_pack build_retry_pack build_working_set
      classify_task explore find_relevant_symbols get_file_summary get_notes_for_symbol
      get_repo_summary get_service_summary get_symbol get_symbol_context get_symbol_summary
      get_task_memory index_repo invalidate_context_cache multi_stage_retrieve prepare_task_context
      repo_status search_notes search_symbols update_task_memory verify_task_context`;
    assert.deepEqual(tools.map(({ name }) => name).sort(), names.split(/\s+/));
    assert.deepEqual(tools.find(({ name }) => name === "explore").inputSchema.required, ["query"]);
    assert.ok(tools.every((tool) => !tool.outputSchema));
    assert.deepEqual(
      tools.filter(({ annotations }) => !annotations.readOnlyHint).map(({ name }) => name),
      [
        "prepare_task_context",
        "index_repo",
        "update_task_memory",
        "invalidate_context_cache",
        "verify_task_context",
      ],
    );
  });
  await t.step("give objects, lists and strings in their forms", async () => {
    const symbol = await mcp.call("get_symbol", { symbol: "pay" });
    assert.deepEqual(JSON.parse(symbol.content[0].text), symbol.structuredContent);
    assert.equal(symbol.structuredContent.at_line, "4");
    const found = await mcp.call("search_symbols", { query: "gift" });
    assert.deepEqual(found.content.map(({ text }) => text), [
      "src.cart.GiftCart",
      "src.cart.GiftCart.total",
    ]);
    assert.deepEqual(found.structuredContent, { result: found.content.map(({ text }) => text) });
    assert.match(
      (await mcp.call("index_repo", { repo_path: project.root })).structuredContent.result,
      /5 files.* triples, \d+ ms/,
    );
    assert.equal((await mcp.call("repo_status")).structuredContent.repo_path, project.root);
    assert.deepEqual(
      (await mcp.call("blast_radius", { symbol: "report", depth: 1 })).structuredContent.affected,
      {
        "src.api.checkout.report": ["src.api.checkout.monthly"],
      },
    );
    const { prompt_pack } =
      (await mcp.call("prepare_task_context", { repo_path: project.root, query: "bill" }))
        .structuredContent;
    assert.deepEqual([prompt_pack.target_context, prompt_pack.context_blocks[0].label], [
      4096,
      "src.billing.bill",
    ]);
  });
  await t.step("see an edit at once", async () => {
    project.write({ "src/new.py": "def brand_new(): pass\n" });
    assert.match(
      (await mcp.call("explore", { query: "brand_new" })).content[0].text,
      /^1 def brand_new/m,
    );
  });
  await t.step("report failures as results", async () => {
    const failures = [
      ["get_symbol", { symbol: "total" }, /names 3 symbols/],
      ["get_symbol", {}, /symbol: Field required/],
      ["index_repo", { repo_path: neighbour.root }, /outside the allowed roots/],
      ["repo_status", { tenant_id: "a b" }, /^tenant_id: "a b" is not a tenant name/],
      ["repo_status", { tenant_id: 1 }, /^tenant_id must be a string/],
      ["repo_status", { tenant_id: "other" }, /this server's tenant is "default"/],
      ["callers", { symbol: "pay" }, /No tool "callers" is offered/],
    ];
    for (const [name, input, message] of failures) {
      const { isError, content } = await mcp.call(name, input);
      assert.equal(isError, true);
      assert.match(content[0].text, message);
    }
  });
});

Deno.test("REPOGRAPH_MCP_TOOLS takes sets and names", async () => {
  using project = folder(CART);
  await using mcp = await mcpClient({
    cwd: project.root,
    env: { REPOGRAPH_MCP_TOOLS: "agent, node" },
  });
  assert.deepEqual((await mcp.client.listTools()).tools.map(({ name }) => name), [
    "explore",
    "node",
    "impact",
    "changes",
  ]);
  const { code, stderr } = await command(["mcp"], {
    cwd: project.root,
    env: { REPOGRAPH_MCP_TOOLS: "explroe" },
  });
  assert.equal(code, 1);
  assert.match(stderr, /names "explroe"/);
});

Deno.test("stdout carries JSON-RPC only, and the server exits when stdin closes", async () => {
  using project = folder({ ...CART, "broken.py": "def (:\n" });
  const clientInfo = { name: "test", version: "1" };
  const input = [
    {
      id: 1,
      method: "initialize",
      params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo },
    },
    { method: "notifications/initialized" },
    { id: 2, method: "tools/call", params: { name: "explore", arguments: { query: "pay" } } },
  ].map((message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`).join("");
  const { code, stdout } = await command(["mcp"], { cwd: project.root, input });
  const replies = stdout.trimEnd().split("\n").map((line) => JSON.parse(line));
  assert.deepEqual([code, replies.map(({ jsonrpc, id }) => [jsonrpc, id])], [0, [["2.0", 1], [
    "2.0",
    2,
  ]]]);
  assert.match(replies[1].result.content[0].text, /def pay/);
});

Deno.test("the documented `deno run … mcp.ts` works", async () => {
  using project = folder(CART, { git: false });
  const manual = Deno.readTextFileSync(join(CHECKOUT, "docs/mcp.md"));
  const info = await new Deno.Command(Deno.execPath(), { args: ["info", "--json"] }).output();
  const places = {
    REPO: ".",
    CHECKOUT,
    DENO_DIR: JSON.parse(new TextDecoder().decode(info.stdout)).denoDir,
  };
  const args = /^deno (run [^`]*mcp\.ts.*)/m.exec(manual)[1].replaceAll("\\\n", "").split(/\s+/)
    .map((word) =>
      word.replaceAll('"', "").replace(
        /\$(\w+)/g,
        (_, name) => places[name],
      )
    );
  await using mcp = await mcpClient({ cwd: project.root, args });
  assert.match((await mcp.call("explore", { query: "pay" })).content[0].text, /def pay/);
});

Deno.test("initialize keeps a protocol version that it knows, and offers the latest for another", async () => {
  using project = folder({ "a.py": "def f(): pass\n" });
  const input = ["2024-11-05", "1999-01-01"].map((protocolVersion, id) => {
    const params = { protocolVersion, capabilities: {}, clientInfo: { name: "t", version: "1" } };
    return `${JSON.stringify({ jsonrpc: "2.0", id, method: "initialize", params })}\n`;
  }).join("");
  const { stdout } = await command(["mcp"], { cwd: project.root, input });
  assert.deepEqual(
    stdout.trim().split("\n").map((line) => JSON.parse(line).result.protocolVersion),
    ["2024-11-05", LATEST_PROTOCOL_VERSION],
  );
});

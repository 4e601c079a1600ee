/** Every language through every interface, each started as a user starts it. */
import assert from "node:assert/strict";
import { command, folder, mcpClient, server } from "./support/project.ts";
import { SHOP, SHOP_FILES } from "./support/shop.ts";

/** `ask` runs an operation by name and gives its JSON. */
async function checkLanguages(t, ask) {
  for (const { language, callee, caller, call } of SHOP) {
    await t.step(language, async () => {
      const name = callee.split(".").at(-1);
      const [callers, explored] = await Promise.all([
        ask("callers", "symbol", name),
        ask("explore", "query", name),
      ]);
      assert.equal(callers.symbol.id, callee);
      assert.deepEqual(
        callers.callers.items.map(({ file, line, symbol, text }) => ({ file, line, symbol, text })),
        [{
          ...call,
          symbol: caller,
          text: SHOP_FILES[call.file].split("\n")[call.line - 1].trim(),
        }],
      );
      assert.equal(explored.spans[0].file, callers.symbol.file);
      assert.match(explored.text, /^\d+ .*total \/ 10/m);
    });
  }
}

Deno.test("the command line answers in every language", async (t) => {
  using project = folder(SHOP_FILES);
  assert.match((await command(["index"], { cwd: project.root })).stdout, /21 files/);
  await checkLanguages(
    t,
    async (name, _, value) =>
      JSON.parse((await command([name, value, "--json"], { cwd: project.root })).stdout),
  );
});

Deno.test("REST answers in every language", async (t) => {
  using project = folder(SHOP_FILES);
  await using api = await server({ cwd: project.root });
  const { body } = await api.post("/index", { repo_path: project.root });
  assert.equal(body.files_indexed, 21);
  await checkLanguages(
    t,
    async (name, field, value) => (await api.post(`/${name}`, { [field]: value })).body,
  );
  for (const { callee, caller } of SHOP) {
    assert.deepEqual((await api.get(`/symbol/${callee}`)).body.called_by, [caller]);
    assert.equal((await api.get(`/node?symbol=${callee}`)).body.doc, "Takes a tenth off.");
    assert.ok(
      (await api.get(`/callees?symbol=${caller}`)).body.callees.items.some(({ target }) =>
        target.id === callee
      ),
    );
  }
});

Deno.test("MCP answers in every language", async (t) => {
  using project = folder(SHOP_FILES);
  await using mcp = await mcpClient({ cwd: project.root, env: { REPOGRAPH_MCP_TOOLS: "all" } });
  await checkLanguages(
    t,
    async (name, field, value) => (await mcp.call(name, { [field]: value })).structuredContent,
  );
});

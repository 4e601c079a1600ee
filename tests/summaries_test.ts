import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { testOnBoth } from "./support/backends.ts";
import { folder, server } from "./support/project.ts";
import { CART, STORE, TOTAL } from "./support/store.ts";

const FILE = "services/billing/cart.py";
const ROUTES = ["repo", "service/billing", `file/${FILE}`, `symbol/${TOTAL}`];
const h = (text) => createHash("sha1").update(text).digest("hex").slice(0, 12);

testOnBoth("summaries and the cache", async (t, { env, redis }) => {
  using project = folder(STORE);
  using other = folder(STORE);
  await using api = await server({ cwd: project.root, env });
  const repo_path = project.root;
  const get = async (route) => (await api.get(`/summary/${route}`)).body;
  const states = () => Promise.all(ROUTES.map(async (route) => (await get(route)).stale));
  const prepare = async (more = {}) =>
    (await api.post("/shared-retrieval/prepare", { repo_path, query: "Cart.total", ...more })).body;
  const written = async () =>
    JSON.stringify((await prepare()).prompt_pack).match(/about [\w/.]+/g)?.sort() ?? [];
  const writeAll = async () => {
    for (const route of ROUTES) await api.put(`/summary/${route}`, { text: `about ${route}` });
  };

  await t.step("one that is written before any index goes to the first repository", async () => {
    await api.put("/summary/repo", { text: "early" });
    await api.put("/summary/symbol/send_receipt", { text: "mails" });
    assert.equal((await get("repo")).summary, "early");
    await api.post("/index", { repo_path });
    const { summary, stale } = await get("repo");
    assert.deepEqual([summary, stale], ["early", false]);
    assert.equal(
      (await prepare({ query: "send_receipt" })).working_set.symbols[0].summary,
      "mails",
    );
    assert.equal((await get(`repo?repo_path=${encodeURIComponent(other.root)}`)).summary, null);
  });

  await t.step("a write reaches the next pack, though the last was cached", async () => {
    const [first, second] = [await prepare(), await prepare()];
    assert.deepEqual([first.cache, second.cache.used], [{ used: false, keys_hit: [] }, true]);
    assert.match(
      second.cache.keys_hit[0],
      new RegExp(`^repo:default:${h(repo_path)}:workingset:[\\da-f]{24}$`),
    );
    assert.deepEqual(second.prompt_pack, first.prompt_pack);
    for (const id of ["task_id", "working_set_id", "retrieval_trace_id"]) {
      assert.notEqual(second[id], first[id]);
    }
    assert.deepEqual([second.working_set.id, second.working_set.retrieval_id], [
      second.working_set_id,
      second.retrieval_trace_id,
    ]);
    await writeAll();
    assert.deepEqual(await written(), ROUTES.map((route) => `about ${route}`).sort());
    const { working_set: { files, symbols } } = await prepare();
    assert.deepEqual([files[0].file_summary, symbols[0].summary], [
      `about file/${FILE}`,
      `about symbol/${TOTAL}`,
    ]);
    const staged = (await api.post("/retrieve", { query: "Cart.total" })).body;
    assert.equal(staged.working_set[0].summary, `about symbol/${TOTAL}`);
  });

  await t.step("whatever shapes a pack is part of its key", async () => {
    for (
      const more of [
        { force_refresh: true },
        { query: "Cart.total " },
        { output_profile: "tiny" },
        { target_context: 900 },
        { system_instructions: "be brief" },
        { task_hint: "targeted_refactor" },
        { consumer: "claude_code" },
        { strategy: "test_first" },
        ...["session_id", "repo_revision", "content_hash", "target_model", "adapter_version"].map((
          name,
        ) => ({ [name]: "x" })),
      ]
    ) assert.equal((await prepare(more)).cache.used, false, JSON.stringify(more));
    const debugged = await prepare({ include_debug: true });
    assert.deepEqual([debugged.cache.used, debugged.debug.profile], [true, "small"]);
  });

  await t.step("a read is cached until a write or an invalidation", async () => {
    const caches = async () => [(await get(ROUTES[3])).cache, (await get(ROUTES[3])).cache];
    assert.deepEqual(await caches(), ["miss", "hit"]);
    if (redis) {
      const key = `repo:default:${h(repo_path)}:symbol:${h(TOTAL)}:summary`;
      assert.equal(await redis.run("get", key), JSON.stringify(`about symbol/${TOTAL}`));
      assert.ok(await redis.run("ttl", key) > 3500);
      assert.ok(await redis.run("ttl", (await prepare()).cache.keys_hit[0]) <= 600);
    }
    await writeAll();
    assert.deepEqual(await caches(), ["miss", "hit"]);
    await prepare();
    assert.ok((await api.post("/cache/invalidate", { repo_path })).body.deleted_keys >= 2);
    assert.deepEqual([await caches(), (await prepare()).cache.used], [["miss", "hit"], false]);
    for (const body of [{}, { repo_path: "" }]) {
      assert.equal((await api.post("/cache/invalidate", body)).status, 400);
    }
  });

  await t.step("one goes stale with its own code, and leaves packs", async () => {
    project.write({
      "services/mail/sender.py": "def send_receipt(): pass\n\ndef rounded(): pass\n",
    });
    assert.deepEqual(await states(), [true, false, false, false]);
    project.write({ [FILE]: `import os\n\n${CART}` });
    assert.deepEqual(await states(), [true, true, true, false]);
    assert.deepEqual(await written(), [`about symbol/${TOTAL}`]);
    project.write({ [FILE]: CART.replace("- discount", "* discount") });
    assert.deepEqual([(await get(ROUTES[3])).summary, await states()], [`about symbol/${TOTAL}`, [
      true,
      true,
      true,
      true,
    ]]);
    assert.deepEqual(await written(), []);
    assert.match(JSON.stringify((await prepare()).prompt_pack), /\* discount/);
    const input = (await api.get(`/summary-input/file/${FILE}`)).body;
    assert.equal(input.symbols.find(({ symbol }) => symbol === TOTAL).stale, true);
    project.write({ [FILE]: null });
    assert.equal((await get(ROUTES[3])).stale, true);
    project.write({ ...STORE, [FILE]: `\ufeff${CART.replaceAll("\n", "\r\n")}` });
    assert.deepEqual((await states()).slice(2), [false, false]);
    project.write(STORE);
    assert.deepEqual(await states(), [false, false, false, false]);
  });

  await t.step("a name is resolved where it can be, and kept where it cannot", async () => {
    assert.deepEqual((await api.put("/summary/symbol/Cart.total", { text: "by suffix" })).body, {
      symbol: TOTAL,
      status: "ok",
    });
    assert.equal((await get(`symbol/${encodeURIComponent(`${FILE}:6`)}`)).summary, "by suffix");
    assert.equal((await api.put("/summary/symbol/rounded", { text: "which?" })).status, 409);
    await api.put("/summary/symbol/not.there", { text: "planned" });
    const { summary, stale } = await get("symbol/not.there");
    assert.deepEqual([summary, stale], ["planned", false]);
    await api.put("/summary/symbol/refund", { text: "guessed" });
    project.write({ "services/billing/refunds.py": "def refund():\n    pass\n" });
    const appeared = await get("symbol/refund");
    assert.deepEqual([appeared.summary, appeared.stale], ["guessed", true]);
  });

  await t.step(
    "a text larger than a KV value comes back whole, and one past the limit is refused",
    async () => {
      const text = "é漢😀 \0".repeat(150_000);
      await api.put(`/summary/file/${FILE}`, { text });
      for (const cache of ["miss", "hit"]) {
        const reply = await get(`file/${FILE}`);
        assert.ok(reply.summary === text && reply.cache === cache);
      }
      assert.ok((await prepare()).prompt_pack.total_tokens <= 8192);
      const { status, body } = await api.put(`/summary/file/${FILE}`, {
        text: "x".repeat(1_000_001),
      });
      assert.deepEqual([status, body.detail[0].loc], [422, ["body", "text"]]);
    },
  );
});

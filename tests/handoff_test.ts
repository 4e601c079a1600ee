/** Handoffs, and the Graphify format that their subgraphs share with `export`. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { handoffShape, resumedShape } from "../src/changes/handoff_shapes.ts";
import { command, folder, inProcess, mcpClient, server } from "./support/project.ts";
import { commit, SHOP } from "./support/repositories.ts";

const ORDER = { task_id: "T-1", from_agent: "planner", to_agent: "coder" };
const readJson = (path) => JSON.parse(Deno.readTextFileSync(path));

Deno.test("export gives Graphify's format, the same however the graph was reached", async () => {
  using project = commit(folder({
    ...SHOP,
    "go/a.go": "package a\ntype Box struct{}\n",
    "go/b.go": "package a\nfunc (b Box) Open() {}\n",
    "shop/gift.py":
      "from shop.cart import Cart\n\nclass Gift(Cart):\n    def post(self, office):\n        office.total(1)\n",
  }));
  const exported = async () =>
    (await command(["export", "--format", "graphify"], { cwd: project.root })).stdout;
  project.write({ "shop/extra.py": "def more(): pass\n" });
  await exported();
  project.write({ "shop/extra.py": null });
  const text = await exported();
  project.write({ ".repograph": null });
  assert.equal(await exported(), text);

  const { nodes, links, ...head } = JSON.parse(text);
  assert.deepEqual(head, {
    directed: true,
    multigraph: false,
    graph: {},
    built_at_commit: project.git("rev-parse", "HEAD").trim(),
  });
  const byId = new Map(nodes.map((node) => [node.id, node]));
  assert.equal(byId.size, nodes.length);
  assert.ok(links.every(({ source, target }) => byId.has(source) && byId.has(target)));
  assert.partialDeepStrictEqual(byId.get("shop.cart.Cart.total"), {
    label: "total",
    file_type: "code",
    source_file: "shop/cart.py",
    source_location: "L5",
  });
  assert.equal(byId.get("doc:README.md").file_type, "document");
  const all = links.map((link) =>
    `${link.source} ${link.relation} ${link.target} ${link.confidence}`
  );
  for (
    const link of [
      "shop.cart imports shop.tax.rate EXTRACTED",
      "shop.cart.Cart method shop.cart.Cart.total EXTRACTED",
      "go.a.Box method go.b.Box.Open EXTRACTED",
      "shop.checkout.pay calls shop.cart.Cart.total INFERRED",
      "shop.gift.Gift inherits shop.cart.Cart EXTRACTED",
      "shop.gift.Gift.post calls shop.cart.Cart.total AMBIGUOUS",
      "doc:README.md references shop.cart.Cart.total INFERRED",
    ]
  ) assert.ok(all.includes(link), link);
  const together = (a, b) => byId.get(a).community === byId.get(b).community;
  assert.ok(
    together("shop.mail", "tests.test_mail") && together("shop.cart", "doc:README.md") &&
      together("shop.tax", "tests.test_tax"),
  );
  assert.ok(!together("shop.mail", "shop.tax") && !together("shop.checkout", "tests.test_tax"));
});

Deno.test("one client hands a failed task over, and another resumes it", async () => {
  using project = commit(folder(SHOP));
  const options = { cwd: project.root, env: { REPOGRAPH_MCP_TOOLS: "all" } };
  await using api = inProcess(project.root);
  const { task_id } = await api.ask("POST /shared-retrieval/prepare", {
    query: "Fix `Cart.total`",
  });
  await api.ask("POST /memory/task/:task_id/test-failure", {
    task_id,
    test_symbol: "test_total",
    failure_message: "shop/cart.py:6: wrong sum",
  });
  await using first = await mcpClient(options);
  const [id] = /^HO-\d{8}-001/.exec(
    (await first.call("handoff", { ...ORDER, task_id })).content[0].text,
  );

  project.write({
    "shop/tax.py": `\n${SHOP["shop/tax.py"].replace("0.2", "0.3")}`,
    "shop/checkout.py": null,
    "shop/cart.py": `\n${SHOP["shop/cart.py"]}`,
  });
  const resumed = resumedShape().parse(
    JSON.parse((await command(["resume", id, "--json"], options)).stdout),
  );
  assert.ok(resumed.graphify_context.entry_functions.includes("shop.cart.Cart.total"));
  assert.deepEqual([resumed.since.changed_symbols, resumed.since.removed_symbols], [[
    "shop.tax.rate",
  ], ["shop.checkout.pay"]]);
  assert.deepEqual(resumed.memory.failures, [{
    test_symbol: "test_total",
    failure_message: "shop/cart.py:6: wrong sum",
  }]);
  assert.deepEqual([resumed.pack.strategy, resumed.warnings, resumed.tests.files[0].file], [
    "retry",
    [],
    "tests/test_cart.py",
  ]);
  await using second = await mcpClient(options);
  assert.match(
    (await second.call("resume", { handoff_id: id })).content[0].text,
    /changed since: shop\.tax\.rate\n[^]*wrong sum[^]*6 +def total/,
  );
});

Deno.test("the subgraph is cut by size and depth, and is written again if it is lost", async () => {
  using project = commit(folder(SHOP));
  const cwd = project.root;
  const args = [
    "handoff",
    "--task",
    "T-1",
    "--from",
    "a",
    "--to",
    "b",
    "--max-depth",
    "1",
    "--json",
    "rate",
  ];
  const handoff = handoffShape().parse(JSON.parse((await command(args, { cwd })).stdout));
  const path = handoff.graphify_context.subgraph_path;
  const subgraph = readJson(path);
  assert.deepEqual(subgraph.nodes.map(({ id }) => id), [
    "shop.tax.rate",
    "shop.cart.Cart.total",
    "shop.report.summary",
    "tests.test_tax.test_rate",
  ]);
  assert.partialDeepStrictEqual(handoff.artifact, {
    kind: "knowledge-graph",
    agent_id: "a",
    payload: { map_path: path, entry_modules: ["shop.tax"], total_nodes: 4, total_edges: 3 },
  });
  assert.deepEqual([handoff.commit.id, handoff.memory], [subgraph.built_at_commit, null]);
  assert.match(handoff.warnings[0], /no task "T-1"/);
  assert.equal(project.git("status", "--porcelain"), "");

  await using api = inProcess(cwd);
  project.write({ ".repograph/handoffs": null });
  const { now } = Date;
  Date.now = () => now() + 25 * 3_600_000;
  const late = await api.ask("resume", { handoff_id: handoff.handoff_id }).finally(() =>
    Date.now = now
  );
  assert.match(late.warnings.at(-1), /25 hours old/);
  assert.deepEqual(readJson(path), subgraph);
  const small = await api.ask("handoff", { ...ORDER, entries: ["shop/tax.py"], max_nodes: 2 });
  assert.equal(small.artifact.payload.total_nodes, 2);
  assert.notEqual(small.handoff_id, handoff.handoff_id);
  await assert.rejects(api.ask("handoff", { ...ORDER, entries: ["nope"] }), { status: 404 });
});

Deno.test("a handoff needs no graph, and belongs to its tenant", async () => {
  using project = commit(folder(SHOP));
  await using http = await server({ cwd: project.root });
  const [own, other] = ["one", "two"].map((tenant) => ({ "X-Tenant-ID": tenant }));
  const bare = await http.post("/handoff", ORDER, own);
  assert.deepEqual([bare.status, bare.body.graphify_context, bare.body.artifact], [200, {
    enabled: false,
  }, null]);
  const path = `/resume?handoff_id=${bare.body.handoff_id}`;
  assert.partialDeepStrictEqual((await http.get(path, own)).body, {
    to_agent: "coder",
    pack: null,
  });
  assert.equal((await http.get(path, other)).status, 404);

  const paths = [];
  for (const headers of [own, other]) {
    const { body } = await http.post("/handoff", {
      ...ORDER,
      repo_path: project.root,
      entries: ["send"],
    }, headers);
    paths.push(join(body.graphify_context.subgraph_path, ".."));
  }
  assert.notEqual(paths[0], paths[1]);
});

import assert from "node:assert/strict";
import { describeDocument } from "../src/knowledge/documents.ts";
import { impact } from "../src/operations/impact.ts";
import { folder, inProcess, mcpClient, server } from "./support/project.ts";

const ADR = "docs/adr/0001-rounding.md";
const FILES = {
  "shop/__init__.py": "",
  "shop/cart.py": "class Cart:\n  def total(self): ...\n",
  "shop/conf/prices.yaml": "token: yaml-secret\n",
  "api/pay.py": "from shop.cart import Cart\ndef pay():\n  Cart().total()\n",
  "api/v1/Dockerfile": "FROM scratch\n",
  "tests/test_cart.py": "from shop.cart import Cart\ndef test_total():\n  Cart().total()\n",
  ".env": "TOKEN=env-secret\n",
  ".github/CODEOWNERS": "* @all\n/shop/ @shop/core ann@example.com\n*.[ch] @c\n/tests/\n",
  [ADR]: "\ufeff# Round half up\r\n\r\n## Status\r\n\r\nAccepted\r\n\r\n`Cart.total` rounds.\r\n",
  "CHANGELOG.md": "`Cart.total`\n`Cart.total`\n`Cart.total`\n",
  "ops/outage.md": "Outage\n\nRead shop/cart.py\n",
  "README.md": "# Shop\n\n`shop.Cart.total`\nThe `total` is due.\nshop.cart.Cart.total\n",
  ".github/workflows/test.yml": `name: Tests
on: push
jobs:
  unit:
    name: Unit tests
    steps:
      - run: pytest tests --cov=shop
        env: { TOKEN: ci-secret }
`,
};

Deno.test("the knowledge routes", async (t) => {
  using project = folder(FILES);
  await using api = await server({ cwd: project.root });
  const get = async (path) => (await api.get(`/knowledge/${path}`)).body;
  const index = (more) => api.post("/knowledge/index", { repo_path: project.root, ...more });

  await t.step("a tenant without a repository has none", async () => {
    assert.deepEqual(await get("adr"), { adrs: [], count: 0, indexed: false });
    assert.deepEqual(await get("ci"), { ci_jobs: [], count: 0, indexed: false });
    assert.deepEqual(await get("config"), { configs: [], count: 0, indexed: false });
    assert.deepEqual((await get("docs/a.py")).doc_nodes, []);
    assert.deepEqual((await get("owners/a.py")).owners, []);
  });
  await api.post("/index", { repo_path: project.root });

  await t.step("documents", async () => {
    const { filepath, doc_nodes, documents } = await get("docs/shop/cart.py");
    assert.equal(filepath, "shop/cart.py");
    assert.deepEqual(
      doc_nodes,
      [ADR, "README.md", "ops/outage.md", "CHANGELOG.md"].map((path) => `doc:${path}`),
    );
    assert.deepEqual(documents.map(({ type, lines }) => [type, lines]), [
      ["adr", [7]],
      ["doc", [3, 5]],
      ["runbook", [3]],
      ["doc", [1, 2, 3]],
    ]);
    assert.deepEqual((await get("docs/api/pay.py")).doc_nodes, []);
    assert.deepEqual((await get("docs/absent.py")).doc_nodes, []);
    assert.deepEqual(await get("adr"), {
      adrs: [{
        node: `doc:${ADR}`,
        file: ADR,
        title: "Round half up",
        type: "adr",
        status: "accepted",
        symbols: ["shop.cart.Cart.total"],
      }],
      count: 1,
    });
  });

  await t.step("owners", async () => {
    assert.deepEqual(await get("owners/shop/new.py"), {
      filepath: "shop/new.py",
      owners: ["@shop/core", "ann@example.com"],
      rule: { file: ".github/CODEOWNERS", line: 2, pattern: "/shop/" },
      invalid_lines: [3],
    });
    assert.deepEqual((await get("owners/tests/test_cart.py")).owners, []);
    assert.equal((await api.get("/knowledge/owners/..%2Fother.py")).status, 403);
  });

  await t.step("configuration and CI, without their contents", async () => {
    const entry = (file, configures) => ({ node: `config:${file}`, file, configures });
    assert.deepEqual(await get("config"), {
      configs: [
        entry(".env", "."),
        entry("api/v1/Dockerfile", "api"),
        entry("shop/conf/prices.yaml", "shop"),
      ],
      count: 3,
    });
    const paths = ["tests", "shop"];
    assert.deepEqual(await get("ci"), {
      ci_jobs: [{
        node: "ci:.github/workflows/test.yml",
        job_name: "test",
        file: ".github/workflows/test.yml",
        name: "Tests",
        jobs: [{ id: "unit", name: "Unit tests", line: 4, paths }],
        paths,
        covered_files: 4,
        problem: null,
      }],
      count: 1,
    });
    assert.equal((await get("ci?filepath=shop/cart.py")).count, 1);
    assert.equal((await get("ci?filepath=api/pay.py")).count, 0);
  });

  await t.step("counts", async () => {
    const counts = async (more) => {
      const { duration_ms, ...rest } = (await index(more)).body;
      assert.ok(Number.isInteger(duration_ms));
      return rest;
    };
    const all = {
      status: "ok",
      total_triples: 47,
      docs_triples: 17,
      ownership_triples: 15,
      config_triples: 9,
      ci_triples: 6,
    };
    assert.deepEqual(await counts(), all);
    assert.deepEqual(await counts({ include: [] }), all);
    assert.deepEqual(await counts({ include: ["ci", "docs"] }), {
      ...all,
      total_triples: 23,
      ownership_triples: 0,
      config_triples: 0,
    });
    assert.equal((await index({ include: ["doc"] })).status, 422);
    assert.equal((await index({ repo_path: `${project.root}/README.md` })).status, 400);
  });

  await t.step("another tenant sees none of it", async () => {
    assert.equal((await api.get("/knowledge/adr", { "X-Tenant-ID": "other" })).body.count, 0);
  });

  await t.step("edits of documents, code and names count at once", async () => {
    project.write({
      [ADR]: null,
      "README.md": "`Cart.sum_up`\n",
      "shop/cart.py": "class Cart:\n  def sum_up(self): ...\n",
      ".env.local": "A=b\n",
      ".github/workflows/test.yml": null,
    });
    assert.deepEqual((await get("docs/shop/cart.py")).doc_nodes, [
      "doc:README.md",
      "doc:ops/outage.md",
    ]);
    const lists = await Promise.all(["adr", "ci", "config"].map(get));
    assert.deepEqual(lists.map(({ count }) => count), [0, 0, 4]);
  });
});

Deno.test("impact shows owners and documents", async () => {
  using project = folder(FILES);
  await using mcp = await mcpClient({ cwd: project.root, env: { REPOGRAPH_MCP_TOOLS: "agent" } });
  const { content: [{ text }] } = await mcp.call("impact", { symbol: "Cart.total" });
  assert.ok(
    text.includes(`owners: @shop/core ann@example.com
owners of what must change: 1
  @all: api/pay.py
documents that name it: 3
  ${ADR}:7  [ADR, accepted] Round half up
  README.md:3,5
  CHANGELOG.md:1,2,3
`),
    text,
  );
  await using api = inProcess(project.root);
  const result = await api.ask("impact", { symbol: "Cart.total", limit: 1 });
  assert.deepEqual(impact.output().parse(result), result);
  assert.deepEqual(result.owners, ["@shop/core", "ann@example.com"]);
  assert.deepEqual(result.must_change_owners.items, [{
    owner: "@all",
    files: { total: 1, items: ["api/pay.py"] },
  }]);
  assert.deepEqual(
    [
      result.documents.total,
      ...result.documents.items.map(({ file, line, text }) => [file, line, text]),
    ],
    [3, [ADR, 7, "`Cart.total` rounds."]],
  );
});

Deno.test("a title is the first line that reads as one", () => {
  const titleOf = (source) =>
    describeDocument({ graph: { paths: ["a/name.md"] }, sources: () => ({ source }) }, 0).title;
  assert.deepEqual(
    [
      "\n\n## Plain ##\n",
      '---\ntitle: "Front"\n---\n# Other\n',
      "---\ndate: 1\n---\n<!-- a\nb -->\n[![ci](a)](b)\n<h1>Tagged</h1>\n",
      ".. _label:\n\n=====\nOver\n=====\n",
      "x".repeat(200),
      "",
    ].map(titleOf),
    ["Plain", "Front", "Tagged", "Over", "x".repeat(120), "name"],
  );
});

Deno.test("CI files give their jobs, and what those cover", async () => {
  const laughs = Array.from({ length: 30 }, (_, i) => `a${i + 1}: &a${i + 1} [*a${i}, *a${i}]\n`);
  using project = folder({
    "web/a.js": "",
    "web/gen/b.js": "",
    "web/test/c.js": "",
    "test/d.py": "",
    "lib/e.rb": "",
    "lib/f.py": "",
    ".github/workflows/all.yaml":
      "on: push\njobs:\n  a:\n    steps:\n      - run: npm test && echo lib\n",
    ".github/workflows/broken.yml": "jobs:\n  a: [secret\n",
    ".github/workflows/laughs.yml": `a0: &a0 [x]\n${laughs.join("")}`,
    ".github/workflows/web.yml": `on:
  pull_request:
    paths: ["**.js", "!web/gen/**"]
jobs:
  lint:
    steps:
      - run: cd web && eslint test
`,
    ".gitlab-ci.yml": `stages: [test]
.base: &base
  script: [pytest test/d.py::test_a]
merged:
  <<: *base
extended:
  extends: .base
  rules:
    - changes: { paths: ["lib/*.{rb,py}"] }
  after_script: !reference [.base, none]
`,
  });
  await using api = inProcess(project.root);
  const { ci_jobs } = await api.ask("GET /knowledge/ci");
  assert.deepEqual(
    ci_jobs.map(({ job_name, jobs, covered_files, problem }) => [
      job_name,
      Object.fromEntries(jobs.map(({ id, paths }) => [id, paths])),
      covered_files,
      problem?.slice(0, 16),
    ]),
    [
      ["all", { a: [] }, 6, undefined],
      ["broken", {}, 0, "Not valid YAML a"],
      ["laughs", {}, 0, "Its YAML aliases"],
      ["web", { lint: ["**.js", "!web/gen/**", "web/test"] }, 2, undefined],
      [
        ".gitlab-ci",
        { merged: ["test/d.py"], extended: ["lib/*.{rb,py}", "test/d.py"] },
        3,
        undefined,
      ],
    ],
  );
});

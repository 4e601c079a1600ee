import assert from "node:assert/strict";
import { join } from "node:path";
import { CART } from "./support/cart.ts";
import { CHECKOUT, command, folder, LAUNCHER, run } from "./support/project.ts";

Deno.test("the task answers from a subfolder, with no set-up, and leaves git clean", async () => {
  using project = folder(CART);
  project.git("add", ".");
  project.git("commit", "-qm", "first");
  const task = ["task", "-q", "--config", join(CHECKOUT, "deno.json"), "repograph"];
  const { code, stdout } = await run([...task, "callers", "Cart.total"], {
    cwd: join(project.root, "src/api"),
  });
  assert.equal(code, 0);
  assert.match(
    stdout,
    /^café, shop main@[0-9a-f]{7}\nsrc\.cart\.Cart\.total {2}method {2}src\/cart\.py:7-8\n/,
  );
  assert.match(stdout, /6 return cart\.total\(5\) {2}\(in pay, inferred\)/);
  assert.match(stdout, /guesses, by name alone: 1\n.*\n {4}14 return row\.total\(\)/);
  assert.equal(project.git("status", "--porcelain"), "");
});

Deno.test("a query can come from stdin, and a repository from --repo", async () => {
  using project = folder(CART);
  const input = "\uFEFFwhere is the invoice billed\r\nit is wrong\r\n";
  const { stdout } = await command([
    "explore",
    "-",
    "--repo",
    project.root,
    "--budget",
    "300",
    "--json",
  ], { input });
  const { files, tokens } = JSON.parse(stdout);
  assert.equal(files[0], "src/billing.py");
  assert.ok(tokens > 0 && tokens <= 300);
});

Deno.test("export prints files, symbols and edges with their confidence", async () => {
  using project = folder(CART);
  const records = (await command(["export"], { cwd: project.root })).stdout.trim().split("\n").map((
    line,
  ) => JSON.parse(line));
  const holds = (record) =>
    assert.ok(
      records.some((other) => JSON.stringify(other) === JSON.stringify(record)),
      JSON.stringify(record),
    );
  const call = { type: "edge", kind: "CALLS" };
  const file = "src/api/checkout.py";
  holds({ type: "file", path: "docs/pricing.md", language: "text" });
  holds({
    type: "symbol",
    id: "src.cart._sum",
    name: "_sum",
    kind: "function",
    file: "src/cart.py",
    start_line: 16,
    end_line: 17,
  });
  holds({
    ...call,
    from: "src.api.checkout.order",
    to: "src.api.checkout.pay",
    file,
    line: 10,
    confidence: "exact",
  });
  holds({
    ...call,
    from: "src.api.checkout.pay",
    to: "src.cart.Cart.total",
    file,
    line: 6,
    confidence: "inferred",
  });
  holds({
    ...call,
    from: "src.api.checkout.report",
    to: "src.billing.Invoice.total",
    file,
    line: 14,
    confidence: "guess",
  });
});

Deno.test("failures exit 1 and bad usage exits 2, with the cause on stderr", async () => {
  using project = folder(CART);
  const cases = [
    [["callers", "total"], 1, /names 3 symbols[^]*src\/billing\.py:2 {2}Invoice\.total/],
    [["node", "montly"], 1, /Near matches: src\.api\.checkout\.monthly/],
    [["status", "--repo", project.beside("missing")], 1, /missing is not a directory/],
    [["explore", "x", "--budget", "lots"], 2, /budget: .*number/],
    [["search", "x", "--kind", "thing"], 2, /kind: .*function/],
    [["callers"], 2, /missing required argument/],
    [["frobnicate"], 2, /unknown command/],
  ];
  for (const [args, exit, message] of cases) {
    const { code, stdout, stderr } = await command(args, { cwd: project.root });
    assert.deepEqual([code, stdout], [exit, ""], args.join(" "));
    assert.match(stderr, message);
  }
  assert.throws(() => Deno.statSync(project.beside("missing")));
});

Deno.test("help lists every command, and a command's flags", async () => {
  const { code, stdout } = await command(["--help"]);
  assert.equal(code, 0);
  for (
    const name of "serve mcp index status explore search node callers callees impact export".split(
      " ",
    )
  ) {
    assert.match(stdout, new RegExp(`^  ${name} `, "m"));
  }
  assert.match((await command(["explore", "--help"])).stdout, /--budget .*default: 4096[^]*--repo/);
});

Deno.test(
  { name: "a progress bar is drawn on a terminal only", ignore: Deno.build.os !== "linux" },
  async () => {
    using project = folder(CART);
    const line = [Deno.execPath(), ...LAUNCHER, "index"].map((word) => `'${word}'`).join(" ");
    const { stdout } = await new Deno.Command("script", {
      args: ["-qec", line, "/dev/null"],
      cwd: project.root,
    }).output();
    assert.match(new TextDecoder().decode(stdout), /linking \[#{30}\] 5\/5 files[^]*Indexed/);
    assert.equal((await command(["index", "--force"], { cwd: project.root })).stderr, "");
  },
);

import { Validator } from "@seriousme/openapi-schema-validator";
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { z } from "zod";
import { OPERATIONS } from "../src/operations/mod.ts";
import { onRepository } from "../src/operations/operation.ts";
import { component } from "../src/operations/shapes.ts";
import { markdownOf } from "../src/reference/markdown.ts";
import { referencesOf } from "../src/reference/model.ts";
import { openApiOf } from "../src/reference/openapi.ts";
import { pageOf } from "../src/reference/page.ts";
import { CART } from "./support/cart.ts";
import { assertOutput } from "./support/outputs.ts";
import { folder, server } from "./support/project.ts";
import { referencePages } from "./support/reference.ts";

const CHROMIUM = Deno.env.get("PATH").split(delimiter)
  .flatMap((place) => ["chromium", "chromium-browser"].map((name) => join(place, name)))
  .find(existsSync);

const MARKUP = `<img src=x> & "quoted" *text*`;
const node = component("TestNode", () => z.object({ size: z.int().default(1), more: z.json() }));
const NEWCOMER = {
  summary: MARKUP,
  routes: ["PUT /shelves/:shelf/:filepath(.*)"],
  tool: { name: "shelve" },
  command: { name: "shelve" },
  input: onRepository({ shelf: z.string().describe(MARKUP), filepath: z.string(), node: node() }),
  output: node,
};

async function assertValid(document) {
  const validator = new Validator();
  assert.deepEqual(await validator.validate(JSON.parse(JSON.stringify(document))), { valid: true });
  assert.equal(validator.version, "3.1");
  return validator.resolveRefs();
}

Deno.test("/openapi.json describes every route", async () => {
  using project = folder(CART);
  await using api = await server({ cwd: project.root });
  const { body: document } = await api.get("/openapi.json");
  const { paths } = await assertValid(document);
  const all = Object.entries(paths).flatMap(([path, methods]) =>
    Object.values(methods).map((one) => ({ path, ...one }))
  );
  assert.equal(all.length, OPERATIONS.flatMap(({ routes = [] }) => routes).length);
  assert.equal(new Set(all.map(({ operationId }) => operationId)).size, all.length);
  for (const { path, parameters, tags } of all) {
    const inPath = parameters.filter((one) => one.in === "path").map(({ name }) => `{${name}}`);
    assert.deepEqual(inPath, path.match(/{\w+}/g) ?? []);
    assert.ok(document.tags.some(({ name }) => name === tags[0]), path);
  }

  const brief = ({ parameters }) => parameters.map((one) => [one.in, one.name, !!one.required]);
  const json = ({ content }) => content["application/json"].schema;
  const { get: radius } = paths["/blast-radius/{symbol}"];
  assert.deepEqual([radius.operationId, radius.tags], ["getBlastRadiusBySymbol", ["Graph"]]);
  assert.deepEqual(brief(radius), [
    ["path", "symbol", true],
    ["query", "depth", false],
    ["query", "repo_path", false],
    ["header", "X-Tenant-ID", false],
  ]);
  assert.deepEqual(radius.parameters[1].schema, {
    type: "integer",
    minimum: 0,
    maximum: 100,
    default: 3,
  });
  const { properties, required } = json(radius.responses[200]);
  assert.deepEqual(Object.keys(properties), [...required, "stale", "stale_reason"]);
  assert.deepEqual(required, ["symbol", "depth", "affected"]);
  const { post: index } = paths["/index"];
  assert.deepEqual(brief(index), [["query", "repo_path", false], ["header", "X-Tenant-ID", false]]);
  assert.deepEqual(json(index.requestBody).required, ["repo_path"]);
  assert.deepEqual(json(document.paths["/node"].get.responses[200]).properties.symbol, {
    $ref: "#/components/schemas/SymbolBrief",
  });

  await api.post("/index", { repo_path: "." });
  for (const [tail, status] of [["pay", 200], ["py", 404], ["total", 409], ["pay?depth=x", 422]]) {
    const reply = await api.get(`/blast-radius/${tail}`);
    assert.equal(reply.status, status);
    z.fromJSONSchema(json(radius.responses[status])).parse(reply.body);
  }
});

Deno.test("a new operation is in every reference, and its text stays text", async () => {
  const document = openApiOf([...OPERATIONS, NEWCOMER]);
  await assertValid(document);
  const { put } = document.paths["/shelves/{shelf}/{filepath}"];
  assert.deepEqual(put.tags, ["Other"]);
  assert.deepEqual(put.requestBody.content["application/json"].schema.required, ["node"]);
  const { TestNode, TestNodeInput } = document.components.schemas;
  assert.deepEqual([TestNode.required, TestNodeInput.required], [["size", "more"], ["more"]]);

  const references = referencesOf([NEWCOMER]);
  for (const reference of references) {
    assert.ok(markdownOf(reference).includes(`\\<img src=x> \\& "quoted" \\*text\\*.`));
  }
  const { html } = pageOf(references);
  assert.doesNotMatch(html, /<img/);
  assert.equal(html.split("&#60;img src=x&#62; &#38; &#34;quoted&#34;").length - 1, 6);
});

Deno.test("a reply is held to its output, at any depth", () => {
  const brief = { id: "a.f", name: "f", local_name: "f", kind: "function", file: "a.py" };
  const symbol = { ...brief, line: 1, start_line: 1, end_line: 1, signature: "" };
  const reply = { checkout: "a", symbols: [symbol], total: 1, near: [] };
  assertOutput("GET /search?query=f", { ...reply, stale: true, stale_reason: "edited" });
  assert.throws(() => assertOutput("search", { ...reply, symbols: [brief] }), /start_line/);
  assert.throws(
    () => assertOutput("search", { ...reply, symbols: [{ ...symbol, extra: 1 }] }),
    /extra/,
  );
});

Deno.test("docs/reference is up to date", async () => {
  for (const { path, text } of await referencePages()) {
    const written = Deno.readTextFileSync(path).replaceAll("\r\n", "\n");
    assert.ok(written === text, `${path} is out of date. Run: deno task reference`);
  }
});

Deno.test({
  name: `/docs works in a browser${CHROMIUM ? "" : " (skipped: chromium is not on PATH)"}`,
  ignore: !CHROMIUM,
  async fn() {
    using project = folder({ ...CART, "mark up.py": "def tag(): return '<img src=x>'\n" });
    await using api = await server({ cwd: project.root });
    const { chromium } = await import("playwright-core");
    await using browser = await chromium.launch({
      executablePath: CHROMIUM,
      args: ["--disable-gpu", "--disable-quic"],
    });
    const page = await browser.newPage();
    const [complaints, requests] = [[], []];
    page.on("console", (message) => complaints.push(message.text()));
    page.on("pageerror", ({ message }) => complaints.push(message));
    page.on("request", (request) => requests.push(request.url()));
    const response = await page.goto(`${api.url}/docs`);
    assert.match(response.headers()["content-security-policy"], /^default-src 'none'; /);
    assert.deepEqual(requests, [`${api.url}/docs`]);

    const titles = (id) => page.locator(`#${id} summary code`).allTextContents();
    const tools = OPERATIONS.flatMap(({ tool }) => tool?.name ?? []);
    assert.deepEqual((await titles("mcp")).sort(), tools.sort());
    const commands = (await titles("commands")).map((title) => title.split(" ")[1]);
    for (const name of ["explore", "export", "autoindex", "serve", "mcp", "migrate", "start"]) {
      assert.ok(commands.includes(name), name);
    }

    /** By keyboard alone. `typed` has a text for each of the first fields. */
    async function send(title, ...typed) {
      const entry = page.locator("details", { has: page.getByText(title, { exact: true }) });
      await entry.locator("summary").press("Enter");
      for (const text of typed) {
        await page.keyboard.press("Tab");
        await page.keyboard.insertText(text);
      }
      await page.keyboard.press("Enter");
      const reply = JSON.parse(await entry.locator("form pre:visible").textContent());
      return { status: await entry.locator("output").textContent(), reply };
    }
    await page.getByLabel("as tenant").fill("browser");
    assert.equal((await send("POST /index", project.root, "true")).reply.files_parsed, 6);
    assert.equal((await api.get("/status")).body.indexed, false);
    assert.deepEqual(await send("GET /file/{filepath}", "mark up.py"), {
      status: "200 from GET /file/mark%20up.py",
      reply: { filepath: "mark up.py", symbols: ["mark up", "mark up.tag"] },
    });
    assert.equal((await send("GET /symbols", "", "2")).reply.symbols.length, 2);
    assert.match((await send("GET /read, POST /read", "mark up.py")).reply.source, /<img src=x>/);
    assert.equal(await page.locator("img").count(), 0);
    assert.deepEqual(complaints, []);
    assert.match((await send("GET /blast-radius/{symbol}", "pay", "many")).status, /^422/);

    const background = async (colorScheme) => {
      await page.emulateMedia({ colorScheme });
      return page.evaluate("getComputedStyle(document.documentElement).backgroundColor");
    };
    assert.notEqual(await background("dark"), await background("light"));
    await page.setViewportSize({ width: 360, height: 640 });
    assert.ok(await page.evaluate("document.documentElement.scrollWidth <= innerWidth"));
  },
});

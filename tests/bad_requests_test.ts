/** Every route of the served OpenAPI document, with bad and with odd input, over real HTTP. */
import * as fc from "fast-check";
import assert from "node:assert/strict";
import { join } from "node:path";
import { MAX_NESTING } from "../src/operations/operation.ts";
import { testOnBoth } from "./support/backends.ts";
import { CART } from "./support/cart.ts";
import {
  canSend,
  requestOf,
  routesIn,
  sampleOf,
  variantsOf,
} from "./support/generated_requests.ts";
import { assertOutput } from "./support/outputs.ts";
import { folder, server } from "./support/project.ts";

/** Every bad value is sent. Of the odd ones, so many are drawn for a route; `all` sends each. */
const DRAWS = Deno.env.get("ODD_REQUESTS") ?? "8";
const SEED = Number(Deno.env.get("ODD_SEED") ?? 20270102);

/** Optional fields without which a route would refuse most requests, or run every slow check. */
const USUAL = ["repo_path", "diff", "steps"];

const nested = (levels) => JSON.parse(`${'{"a":'.repeat(levels)}1${"}".repeat(levels)}`);

/** No path among them leads out of the test's own folder. */
const oddValues = (root) => ({
  string: [
    ...["", " ", "\0", "a\0b", "\ud800", "a\udc00b", "a\r\nb", "é😀\u202e", "é".repeat(1500)],
    ...["a b ".repeat(20_000), "__proto__", "constructor", "-x", "'\"%_\\(*[", "a:99999999999"],
    ...[".", "..", "../beside", "src/../src/cart.py", "src\\cart.py", "src/cart.py/x", "src/"],
    ...[".git/HEAD", join(root, "src/cart.py")],
  ],
  number: [0, -1, 0.1, 2 ** 31, Number.MAX_SAFE_INTEGER, Number.MIN_SAFE_INTEGER],
  object: [
    nested(MAX_NESTING - 2),
    JSON.parse('{"__proto__": {"a": 1}, "constructor": null, "toString": 1, "\\u0000": "\\ud800"}'),
  ],
});

testOnBoth("generated requests", async (t, { env }) => {
  using project = folder({ ...CART, ".gitignore": ".repograph\n" });
  project.git("add", ".");
  project.git("commit", "--quiet", "--message=First");
  project.write({ "src/billing.py": CART["src/billing.py"].replace("return 0", "return 1") });
  await using api = await server({
    cwd: project.root,
    env: { ...env, REPOGRAPH_ALLOWED_ROOTS: project.root, REPOGRAPH_ENABLE_WRITE_TOOLS: "1" },
  });
  await api.post("/index", { repo_path: project.root });
  const routes = routesIn((await api.get("/openapi.json")).body);
  const odd = oddValues(project.root);
  const known = {
    ...Object.fromEntries(
      ["file", "files", "filepath", "path"].map((name) => [name, "src/cart.py"]),
    ),
    repo_path: project.root,
    query: "how does pay work",
    symbol: "pay",
    symbols: "pay",
    name: "bug_localization",
    task_family: "bug_localization",
    service: "api",
    level: "low",
    content: "NEW = 1\n",
    diff: "--- /dev/null\n+++ b/new.py\n@@ -0,0 +1 @@\n+NEW = 1\n",
  };

  const plainOf = ({ fields }) =>
    fields.filter(({ required, name, place }) =>
      required || place === "body" && USUAL.includes(name)
    ).map((
      field,
    ) => [field, sampleOf(field.name, field.forms, known)]);
  const changed = (route, ...changes) => {
    // A patch is a diff or files, not both.
    const replaced = changes.flatMap(([{ name }]) => name === "files" ? [name, "diff"] : name);
    const kept = plainOf(route).filter(([{ name }]) => !replaced.includes(name));
    return requestOf(route, new Map([...kept, ...changes]));
  };
  const variants = (field, isValid) =>
    variantsOf(field.name, field.forms, known, odd)
      .filter((value) => canSend(field, value) && field.accepts(value) === isValid);

  /** Runs `check` on each route, and reports all that its `send` finds wrong. */
  const step = (title, check) =>
    t.step(title, async () => {
      const faults = new Map();
      let sent = 0;
      for (const route of routes) {
        await check(route, async ({ url, ...init }, judge) => {
          const reply = await api.request(url, init);
          sent++;
          try {
            judge(reply, route);
          } catch ({ message }) {
            const answer = `${reply.status} ${JSON.stringify(reply.body).slice(0, 200)}`;
            const asked = `${init.method} ${url} ${init.body ?? ""}`.replaceAll(project.root, "…");
            const key = `${route.method} ${route.path} ${message.slice(0, 80)}`;
            faults.set(key, `${asked.slice(0, 300)}\n  ${answer}\n  ${message.slice(0, 600)}`);
          }
          return reply;
        });
      }
      assert.ok(sent >= routes.length / 2, `only ${sent} requests were sent`);
      assert.ok(faults.size === 0, `of ${sent} requests:\n${[...faults.values()].join("\n")}`);
    });

  const refusing = (name) => ({ status, body }) => {
    assert.ok(status >= 400 && status < 500, `${name} is not refused`);
    const named = status === 422 ? body.detail.flatMap(({ loc }) => loc) : body.detail;
    assert.ok(named.includes(name), `${name} is not named`);
  };
  const answering = ({ status, body }, { method, path }) => {
    if (status === 200) return assertOutput(`${method} ${path}`, body);
    const mayFail = path === "/postgres/migrate" && !env.REPOGRAPH_POSTGRES_DSN;
    assert.ok(status < 500 || mayFail, `it fails: ${body.detail}`);
    assert.ok(status === 422 ? body.detail[0].loc : typeof body.detail === "string", "detail");
  };

  // The ids that one route gives out are those that others take, whichever comes first.
  await step("plain requests are answered", async (route, send) => {
    const { status, body } = await send(changed(route), answering);
    const ids = Object.entries(body).filter(([name, id]) => /_id$/.test(name) && id);
    for (const [name, id] of status === 200 && route.hasBody ? ids : []) known[name] = id;
  });

  await step("a missing, mistyped or out-of-range field is named", async (route, send) => {
    for (const field of route.fields) {
      for (const value of variants(field, false)) {
        await send(changed(route, [field, value]), refusing(field.name));
      }
    }
  });

  await step("so are bad bodies, encodings and tenants", async (route, send) => {
    const plain = changed(route);
    const notUtf8 = new Uint8Array([...new TextEncoder().encode('{"a":"'), 0xff, 0x22, 0x7d]);
    for (const body of route.hasBody ? ["{", "[]", "null", "1", '"a"', " ", notUtf8] : []) {
      await send({ ...plain, body }, refusing("body"));
    }
    for (const field of route.fields) {
      if (field.place !== "body") {
        await send(changed(route, [field, () => "a%E0%A4%A"]), refusing(field.name));
      } else {
        const deep = `${"[".repeat(10_000)}${"]".repeat(10_000)}`;
        const body = changed(route, [field, "DEEP"]).body.replace('"DEEP"', deep);
        await send({ ...plain, body }, refusing(field.name));
      }
    }
    await send({ ...plain, headers: { "X-Tenant-ID": "" } }, refusing("X-Tenant-ID"));
    await send({ ...plain, url: `${plain.url}&tenant_id=a%20b` }, refusing("tenant_id"));
  });

  await step("odd values are answered or refused, and never fail", async (route, send) => {
    const changes = route.fields.filter(({ name }) => name !== "tenant_id").flatMap((field) =>
      variants(field, true).map((value) => [field, value])
    );
    if (changes.length === 0) return;
    // A text of the greatest length takes seconds to rank.
    const quick = changes.filter(([, value]) => !(value?.length > 100_000));
    const mixes = fc.array(fc.constantFrom(...quick), { minLength: 1, maxLength: 2 });
    const seed = SEED + routes.indexOf(route);
    const drawn = DRAWS === "all"
      ? changes.map((change) => [change])
      : await fc.sample(mixes, { seed, numRuns: Number(DRAWS), unbiased: true });
    for (const mix of [[], ...drawn]) await send(changed(route, ...mix), answering);
  });
});

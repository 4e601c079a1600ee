/** Times what an agent waits for over MCP: the first answer, warm ones, and one right after an edit. */
import { cpSync } from "node:fs";
import { basename, extname, join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { residentMegabytes } from "./resources.ts";
import { type Server, startMcp } from "./servers.ts";
import { questionAbout, type Subject, subjectsIn } from "./subjects.ts";
import {
  codegraph,
  compared,
  median,
  milliseconds,
  options,
  repograph,
  row,
  run,
  tableHead,
  type Tool,
  withEmptyIndexes,
} from "./tools.ts";

const WARM_QUESTIONS = 30;
const SETTLE_MS = 2000;
const POLL_MS = 20;
const GIVE_UP_MS = 60_000;

/** A definition to append, by file ending. An answer is correct once it shows VALUE. */
const DEFINITIONS: Record<string, string> = {
  ".py": "def NAME():\n    return VALUE",
  ".rs": "fn NAME() -> u32 { VALUE }",
  ".go": "func NAME() int { return VALUE }",
  ".java": "class NAME { int get() { return VALUE; } }",
  ".c": "int NAME(void) { return VALUE; }",
};
const SCRIPT_DEFINITION = "function NAME() { return VALUE; }";

const { repos, runs, alone } = options("bench:session", 7);
const peer = alone ? undefined : await codegraph();
tableHead(["Repository", "Measure"], ["RepoGraph", "CodeGraph", "Ratio"]);
for (const original of repos) {
  const repo = join(await Deno.makeTempDir({ prefix: "repograph-bench-" }), basename(original));
  cpSync(original, repo, { recursive: true, verbatimSymlinks: true });
  await withEmptyIndexes(repo, async (store) => {
    const ours = repograph(store);
    await delay(SETTLE_MS);
    const [asked, edited] = [
      await subjectsIn(repo, ours, WARM_QUESTIONS),
      await subjectsIn(repo, ours, runs),
    ];
    if (peer) await run(peer, ["init", "--yes", repo], repo);
    const own = await session(ours, repo, asked, edited);
    const other = peer && await session(peer, repo, asked, edited);
    for (const [measure, value] of Object.entries(own)) {
      const [cell, ratio] = compared(value, other?.[measure]);
      row([
        basename(repo),
        measure,
        cell,
        other ? compared(other[measure])[0] : "",
        value ? ratio : "",
      ]);
    }
  }).finally(() => Deno.remove(join(repo, ".."), { recursive: true }));
}

async function session(
  tool: Tool,
  repo: string,
  asked: Subject[],
  edited: Subject[],
): Promise<Record<string, number>> {
  const first = [];
  for (let i = 0; i < runs; i++) {
    const started = performance.now();
    await using server = await startMcp(tool, repo);
    await server.ask("explore", { query: questionAbout(edited[i], i) });
    first.push(performance.now() - started);
  }
  await using server = await startMcp(tool, repo);
  await server.ask("explore", { query: "warm up" });
  await delay(SETTLE_MS);
  const warm = [];
  for (const [i, subject] of asked.entries()) {
    warm.push(
      await milliseconds(() => server.ask("explore", { query: questionAbout(subject, i) })),
    );
  }
  const originals = new Map(
    edited.map(({ file }) => [join(repo, file), Deno.readFileSync(join(repo, file))]),
  );
  const edits = [];
  for (const [i, path] of [...originals.keys()].entries()) {
    edits.push(await edit(server, path, i));
    await delay(SETTLE_MS);
  }
  const memory = residentMegabytes(server.pid);
  for (const [path, bytes] of originals) Deno.writeFileSync(path, bytes);
  return {
    "Start to first answer, ms": median(first),
    "Warm `explore`, ms": median(warm),
    "Edit to correct answer, ms": median(edits.map(({ ms }) => ms)),
    "Slowest such edit, ms": Math.max(...edits.map(({ ms }) => ms)),
    "Edits with a stale answer": edits.filter(({ wasStale }) => wasStale).length,
    "Resident memory, MB": memory,
  };
}

async function edit(
  server: Server,
  path: string,
  i: number,
): Promise<{ ms: number; wasStale: boolean }> {
  const [name, value] = [
    `Appended${"abcdefghijklmnopqrstuvwxyz"[i % 26].repeat(5)}`,
    String(987650 + i),
  ];
  const definition = (DEFINITIONS[extname(path)] ?? SCRIPT_DEFINITION).replace("NAME", name)
    .replace("VALUE", value);
  Deno.writeTextFileSync(path, `\n${definition}\n`, { append: true });
  const started = performance.now();
  let wasStale = false;
  while (!(await server.ask("explore", { query: name })).includes(value)) {
    if (performance.now() - started > GIVE_UP_MS) {
      throw new Error(`The edit of ${path} never showed`);
    }
    wasStale = true;
    await delay(POLL_MS);
  }
  return { ms: performance.now() - started, wasStale };
}

/** Times queries on an existing index through each interface, beside CodeGraph where it has them. */
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { basename, resolve } from "node:path";
import {
  codegraph,
  median,
  milliseconds,
  repograph,
  report,
  reportHeader,
  run,
  type Tool,
  withEmptyIndexes,
} from "./tools.ts";

const SAMPLES = 7;
const QUERIES = ["explore", "callers", "impact"] as const;

type Query = typeof QUERIES[number];
type Ask = (query: Query, subject: string) => Promise<unknown>;

if (Deno.args.length === 0) {
  console.error("usage: deno task bench:queries REPO...");
  Deno.exit(2);
}

const peer = await codegraph();
reportHeader(["Repository", "Interface", "Query"]);
for (const repo of Deno.args.map((path) => resolve(Deno.env.get("INIT_CWD") ?? ".", path))) {
  await withEmptyIndexes(repo, async (store) => {
    const ours = repograph(store);
    const names = sampleNames(await run(ours, ["export", "--repo", repo], repo));
    await run(peer, ["init", "--yes", repo], repo);

    async function compare(label: string, askOurs: Ask, askTheirs?: Ask): Promise<void> {
      for (const query of QUERIES) {
        const time = async (ask: Ask) => {
          const times = [];
          for (const name of names) {
            times.push(
              await milliseconds(() =>
                ask(query, query === "explore" ? `how does ${name} work` : name)
              ),
            );
          }
          return median(times);
        };
        report(
          [basename(repo), label, query],
          await time(askOurs),
          askTheirs && await time(askTheirs),
        );
      }
    }

    await compare(
      "command",
      (query, subject) => run(ours, [query, subject, "--repo", repo], repo),
      (query, subject) => run(peer, [query, subject], repo),
    );
    {
      await using first = await connect(ours, ["mcp", "--repo", repo], repo, "");
      await using second = await connect(
        peer,
        ["serve", "--mcp", "--path", repo],
        repo,
        "codegraph_",
      );
      await compare("MCP", first.ask, second.ask);
    }
    await using rest = await listen(ours, repo);
    await compare("REST", rest.ask);
  });
}

/** Evenly spaced among the functions that are called and whose name is unique. */
function sampleNames(exported: string): string[] {
  const records = exported.trim().split("\n").map((line) => JSON.parse(line));
  const called = new Set(records.filter(({ kind }) => kind === "CALLS").map(({ to }) => to));
  const unique = [
    ...Map.groupBy(records.filter(({ type }) => type === "symbol"), ({ name }) => name).values(),
  ]
    .filter(([first, second]) =>
      !second && called.has(first.id) && /function|method/.test(first.kind)
    );
  return Array.from(
    { length: SAMPLES },
    (_, i) => unique[Math.floor((i + 0.5) * unique.length / SAMPLES)][0].name,
  );
}

function inputOf(query: Query, subject: string): Record<string, string> {
  return query === "explore" ? { query: subject } : { symbol: subject };
}

async function connect(
  tool: Tool,
  args: string[],
  cwd: string,
  prefix: string,
): Promise<AsyncDisposable & { ask: Ask }> {
  const client = new Client({ name: "bench", version: "1" });
  const env = {
    ...Deno.env.toObject(),
    ...tool.env,
    REPOGRAPH_MCP_TOOLS: "all",
    CODEGRAPH_MCP_TOOLS: QUERIES.join(),
  };
  await client.connect(
    new StdioClientTransport({
      command: tool.command,
      args: [...tool.args, ...args],
      env,
      cwd,
      stderr: "ignore",
    }),
  );
  const ask: Ask = async (query, subject) => {
    const { isError, content } = await client.callTool({
      name: prefix + query,
      arguments: inputOf(query, subject),
    });
    if (isError) throw new Error(JSON.stringify(content));
  };
  await ask("explore", "warm up");
  return { ask, [Symbol.asyncDispose]: () => client.close() };
}

async function listen(
  { command, args, env }: Tool,
  repo: string,
): Promise<AsyncDisposable & { ask: Ask }> {
  const child = new Deno.Command(command, {
    args: [...args, "serve"],
    env: { ...env, REPOGRAPH_PORT: "0" },
    cwd: repo,
    stderr: "piped",
  }).spawn();
  let url: string | undefined;
  for await (const text of child.stderr.pipeThrough(new TextDecoderStream())) {
    if ((url = /listens on (\S+)/.exec(text)?.[1])) break;
  }
  const ask: Ask = async (query, subject) => {
    const response = await fetch(`${url}/${query}`, {
      method: "POST",
      body: JSON.stringify({ ...inputOf(query, subject), repo_path: repo }),
    });
    const body = await response.text();
    if (!response.ok) throw new Error(body);
  };
  await ask("explore", "warm up");
  return { ask, [Symbol.asyncDispose]: () => Promise.resolve(child.kill()) };
}

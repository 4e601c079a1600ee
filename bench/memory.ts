/** Times packs, summaries, tasks and knowledge on each kind of store, beside a warm `explore`. */
import { basename } from "node:path";
import { startBackends } from "../tests/support/backends.ts";
import { mcpClient, server } from "../tests/support/project.ts";
import { questionAbout, type Subject, subjectsIn } from "./subjects.ts";
import {
  median,
  milliseconds,
  options,
  repograph,
  row,
  tableHead,
  withEmptyIndexes,
} from "./tools.ts";

type Input = Record<string, unknown>;

interface Measure {
  /** With `{name}` for an input that stands in the path. */
  route: string;
  tool?: string;
  input(subject: Subject, i: number): Input;
}

/** So many of each are stored before the timing starts. */
const STORED = 2000;

const question = (subject: Subject, i: number) => ({
  query: questionAbout(subject, i),
  task_id: `task:${i}`,
  target_context: 4096,
});
const prepare = {
  route: "POST /shared-retrieval/prepare",
  tool: "prepare_task_context",
  input: question,
};
const MEASURES: Record<string, Measure> = {
  "`explore`": { route: "POST /explore", tool: "explore", input: question },
  "Prepare": prepare,
  "Prepare, cached": prepare,
  "Write a summary": {
    route: "PUT /summary/symbol/{symbol}",
    tool: "put_symbol_summary",
    input: ({ name }) => ({ symbol: name, text: `About ${name}.` }),
  },
  "Read a summary": {
    route: "GET /summary/symbol/{symbol}",
    tool: "get_symbol_summary",
    input: ({ name }) => ({ symbol: name }),
  },
  "Update a task": {
    route: "POST /memory/task/update",
    tool: "update_task_memory",
    input: (_, i) => ({ task_id: `task:${i}`, notes: "n", patch: { notes: "n" } }),
  },
  "Usage totals": { route: "GET /usage/stats", input: () => ({}) },
  "A file's documents": { route: "GET /knowledge/docs/{file}", input: ({ file }) => ({ file }) },
};

const { repos, runs } = options("bench:memory", 21);
tableHead(["Repository", "Store", "Call"], ["REST, ms", "To `explore`", "MCP, ms", "To `explore`"]);
for (const repo_path of repos) {
  for (const kind of ["KV", "Redis, Postgres"]) {
    await withEmptyIndexes(repo_path, async (store) => {
      await using backends = kind === "KV" ? undefined : await startBackends();
      const env = { ...backends?.env, REPOGRAPH_DB_PATH: store, REPOGRAPH_MCP_TOOLS: "all" };
      const subjects = await subjectsIn(repo_path, repograph(store), STORED);
      const asked = Array.from({ length: runs }, (_, i) => subjects[Math.floor(i * STORED / runs)]);
      await using rest = await server({ cwd: repo_path, env });
      await using mcp = await mcpClient({ cwd: repo_path, env });

      async function overRest({ route }: Pick<Measure, "route">, input: Input): Promise<void> {
        const [method, path] = route.replace(/\{(\w+)\}/, (_, name) => String(input[name])).split(
          " ",
        );
        const { status, body } = await rest.request(
          `${path}?${new URLSearchParams({ repo_path })}`,
          {
            method,
            body: method === "GET" ? undefined : JSON.stringify(input),
          },
        );
        if (status !== 200) throw new Error(JSON.stringify(body));
      }
      async function overMcp({ tool }: Measure, input: Input): Promise<void> {
        const { isError, content } = await mcp.call(tool, { ...input, repo_path });
        if (isError) throw new Error(JSON.stringify(content));
      }
      for (const [i, subject] of subjects.entries()) {
        await overRest(MEASURES["Write a summary"], { symbol: subject.name, text: "Earlier." });
        await overRest({ route: "POST /usage/log" }, {
          model_id: "m",
          capability: "c",
          task_id: `${i}`,
          verified_success: true,
        });
        await overRest({ route: "POST /memory/task" }, { query: "q", task_family: "f" });
        // Other questions than the timed ones warm both servers up.
        if (i % 100 === 50) {
          for (const ask of [overRest, overMcp]) {
            await ask(prepare, { query: questionAbout(subject, i / 50 >> 1) });
          }
        }
      }

      const times: Record<string, number[]> = {};
      for (const ask of [overRest, overMcp]) {
        for (const [name, measure] of Object.entries(MEASURES)) {
          if (ask === overMcp && !measure.tool) continue;
          const each = [];
          for (const [i, subject] of asked.entries()) {
            each.push(await milliseconds(() => ask(measure, measure.input(subject, i))));
          }
          (times[name] ??= []).push(median(each));
        }
      }
      for (const [name, own] of Object.entries(times)) {
        const cells = [0, 1].flatMap((i) =>
          own[i] ? [own[i].toFixed(1), (own[i] / times["`explore`"][i]).toFixed(2)] : ["", ""]
        );
        row([basename(repo_path), kind, name, ...cells]);
      }
    });
  }
}

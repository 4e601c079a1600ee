/** How the benchmarks start RepoGraph and its peer, and how they time and report. */
import { existsSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";

const PEER = "@colbymchenry/codegraph@1.6.1";

/** A program with the arguments and variables that come before any command. */
export interface Tool {
  command: string;
  args: string[];
  env: Record<string, string>;
  isPeer?: boolean;
}

/** Through the launcher, as users run it, with its store in `store`. */
export function repograph(store: string): Tool {
  const launcher = join(import.meta.dirname!, "../src/sandbox/launch.ts");
  const args = ["run", "--no-code-cache", "--allow-read", "--allow-env", "--allow-run", launcher];
  return { command: Deno.execPath(), args, env: { REPOGRAPH_DB_PATH: store } };
}

/** Installs the peer outside the project, once. */
export async function codegraph(): Promise<Tool> {
  const prefix = join(tmpdir(), "repograph-bench-peer");
  const command = join(prefix, "node_modules/.bin/codegraph");
  if (!existsSync(command)) {
    await run(
      { command: "npm", args: [], env: {} },
      ["install", "--prefix", prefix, PEER],
      tmpdir(),
    );
  }
  const env = {
    CODEGRAPH_TELEMETRY: "0",
    CODEGRAPH_NO_UPDATE_CHECK: "1",
    CODEGRAPH_NO_DAEMON: "1",
  };
  return { command, args: [], env, isPeer: true };
}

/** Gives `use` a place for each tool's index, and removes both afterwards. */
export async function withEmptyIndexes<T>(
  repo: string,
  use: (store: string) => Promise<T>,
): Promise<T> {
  const peerIndex = join(repo, ".codegraph");
  if (existsSync(peerIndex)) {
    throw new Error(`${peerIndex} exists, and the benchmark would delete it`);
  }
  const store = await Deno.makeTempDir({ prefix: "repograph-bench-" });
  try {
    return await use(store);
  } finally {
    for (const path of [store, peerIndex].filter(existsSync)) {
      await Deno.remove(path, { recursive: true });
    }
  }
}

export async function run(
  { command, args, env }: Tool,
  more: string[],
  cwd: string,
): Promise<string> {
  const { success, stdout, stderr } = await new Deno.Command(command, {
    args: [...args, ...more],
    env,
    cwd,
  }).output();
  if (!success) {
    throw new Error(`${command} ${more.join(" ")}: ${new TextDecoder().decode(stderr)}`);
  }
  return new TextDecoder().decode(stdout);
}

export async function milliseconds(action: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await action();
  return performance.now() - started;
}

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}

/** RepoGraph's figure, and how many times larger CodeGraph's is. */
export function compared(ours: number, theirs?: number): string[] {
  const figure = ours.toFixed(ours < 10 && !Number.isInteger(ours) ? 1 : 0);
  return [figure, theirs === undefined ? "" : `${(theirs / ours).toFixed(1)}x`];
}

/** Of a Markdown table. */
export function row(cells: string[]): void {
  console.log(`| ${cells.join(" | ")} |`);
}

export function tableHead(labels: string[], figures: string[]): void {
  row([...labels, ...figures]);
  row([...labels.map(() => "---"), ...figures.map(() => "--:")]);
}

/** The command line of a benchmark. `--alone` leaves CodeGraph out, where it is not needed. */
export function options(
  task: string,
  runs: number,
): { repos: string[]; runs: number; alone: boolean } {
  const { values, positionals } = parseArgs({
    options: {
      runs: { type: "string", default: String(runs) },
      alone: { type: "boolean", default: false },
    },
    allowPositionals: true,
  });
  if (positionals.length === 0 || !/^[1-9]\d*$/.test(values.runs)) {
    console.error(`usage: deno task ${task} [--runs N] [--alone] REPO...`);
    Deno.exit(2);
  }
  const repos = positionals.map((path) => resolve(Deno.env.get("INIT_CWD") ?? ".", path));
  return { repos, runs: Number(values.runs), alone: values.alone };
}

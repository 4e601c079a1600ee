/**
 * Times `changes` beside a warm `explore`, through each interface. Each of the latest commits that
 * modify source and a test is left uncommitted on its parent, and is asked about once, so nothing
 * about it is remembered. As in an agent's work, the index has seen the parent, and it is
 * up to date for both questions.
 */
import { basename, join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { readBlobs, readCheckout, resolve } from "../src/changes/git.ts";
import { recentCommits } from "../src/indexing/git.ts";
import { Replay } from "./replay.ts";
import { startMcp, startRest } from "./servers.ts";
import { questionAbout, subjectsIn } from "./subjects.ts";
import { median, milliseconds, options, repograph, row, run, tableHead } from "./tools.ts";

/** Until then, the index reads a written file again at every call. */
const SETTLE_MS = 2200;
const WARM_UP_COMMITS = 2;

type Ask = (query: "explore" | "changes", input: Record<string, string>) => Promise<unknown>;

/** The git commands that `changes` adds to a call, on their own. A server keeps the history. */
async function askGit(root: string, readsHistory: boolean): Promise<void> {
  const history = readsHistory && recentCommits(root);
  const [[head], checkout] = await Promise.all([resolve(root, ["HEAD"]), readCheckout(root)]);
  const differences = await checkout.against(head!.id);
  await readBlobs(root, differences.flatMap(({ before }) => before?.id ?? []), Infinity);
  await history;
}

const { repos, runs } = options("bench:changes", 15);
tableHead(["Repository", "Interface"], [
  "explore, ms",
  "changes, ms",
  "of which git",
  "Ratio without git",
]);
for (const original of repos) {
  using replay = new Replay(original);
  const { root } = replay;
  const cases = replay.cases(runs + WARM_UP_COMMITS).reverse();
  const stage = ({ id, applied, tests }: typeof cases[number]) =>
    replay.stage(id, [...applied, ...tests]);
  stage(cases[0]);
  const tool = repograph(join(root, "../store"));
  const questions = (await subjectsIn(root, tool, 2 * cases.length)).map(questionAbout);

  const measure = async (name: string, ask: Ask) => {
    const times: number[][] = [];
    for (const [i, one] of cases.entries()) {
      replay.git("checkout", "--quiet", "--force", "--detach", `${one.id}^`);
      await ask("changes", {});
      stage(one);
      await delay(SETTLE_MS);
      await ask("explore", { query: questions.at(-1 - i)! });
      await delay(SETTLE_MS / 4);
      times.push([
        await milliseconds(() => ask("explore", { query: questions[i] })),
        await milliseconds(() => ask("changes", {})),
        await milliseconds(() => askGit(root, name === "command")),
      ]);
    }
    const [explore, changes, git] = [0, 1, 2].map((at) =>
      median(times.slice(WARM_UP_COMMITS).map((own) => own[at]))
    );
    row([
      basename(root),
      name,
      ...[explore, changes, git].map((ms) => ms.toFixed(1)),
      ((changes - git) / explore).toFixed(2),
    ]);
  };
  for (const [name, start] of [["MCP", startMcp], ["REST", startRest]] as const) {
    await using server = await start(tool, root);
    await measure(name, server.ask);
  }
  await measure("command", (query, input) => run(tool, [query, ...Object.values(input)], root));
}

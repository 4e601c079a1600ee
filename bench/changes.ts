/**
 * Times `changes` beside a warm `explore`, through each interface. Each of the latest commits that
 * modify source and a test is left uncommitted on its parent, and is asked about once, so nothing
 * about it is remembered. As in an agent's work, the index has seen the parent, and it is
 * up to date for both questions. Then the commit is checked out, and `HEAD` and an earlier commit
 * are asked about, once each.
 */
import { basename, join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { betweenTrees, readBlobs, readCheckout, resolve } from "../src/changes/git.ts";
import { recentCommits } from "../src/indexing/git.ts";
import { Replay } from "./replay.ts";
import { startMcp, startRest } from "./servers.ts";
import { questionAbout, subjectsIn } from "./subjects.ts";
import { median, milliseconds, options, repograph, row, run, tableHead } from "./tools.ts";

/** Until then, the index reads a written file again at every call. */
const SETTLE_MS = 2200;
const WARM_UP_COMMITS = 2;
const REPORT_LINES = 12;
/** Undefined is the uncommitted change. */
const ASKED = [undefined, "HEAD", "HEAD~5"];

type Ask = (query: "explore" | "changes", input: Record<string, string>) => Promise<unknown>;

/** The git commands that `changes` adds to a call, on their own. A server keeps the history. */
async function askGit(root: string, readsHistory: boolean, commit?: string): Promise<void> {
  const history = readsHistory && recentCommits(root);
  const [[end], checkout] = await Promise.all([
    resolve(root, [commit ?? "HEAD"]),
    readCheckout(root),
  ]);
  const differences = await Promise.all([
    checkout.against(end!.id),
    commit ? betweenTrees(root, end!.parent!, end!.id) : [],
  ]);
  await readBlobs(root, differences.flat().flatMap(({ before }) => before?.id ?? []), Infinity);
  await history;
}

const { repos, runs } = options("bench:changes", 15);
tableHead(["Repository", "Interface", "Change"], [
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
  const questions = (await subjectsIn(root, tool, (ASKED.length + 1) * cases.length)).map(
    questionAbout,
  );

  const report = questions.slice(-REPORT_LINES).join("\n");

  const measure = async (name: string, ask: Ask) => {
    const times = ASKED.map((): number[][] => []);
    for (const [i, one] of cases.entries()) {
      replay.git("checkout", "--quiet", "--force", "--detach", `${one.id}^`);
      await ask("changes", {});
      stage(one);
      for (const [at, commit] of ASKED.entries()) {
        if (commit === "HEAD") replay.git("checkout", "--quiet", "--force", "--detach", one.id);
        await delay(SETTLE_MS);
        // A long report makes a server read the new checkout's history, which is git's time.
        await ask("explore", { query: `${questions.at(-1 - i)}\n${report}` });
        await delay(SETTLE_MS / 4);
        times[at].push([
          await milliseconds(() => ask("explore", { query: questions[at * cases.length + i] })),
          await milliseconds(() => ask("changes", commit ? { commit } : {})),
          await milliseconds(() => askGit(root, name === "command", commit)),
        ]);
      }
    }
    for (const [asked, commit] of ASKED.entries()) {
      const [explore, changes, git] = [0, 1, 2].map((at) =>
        median(times[asked].slice(WARM_UP_COMMITS).map((own) => own[at]))
      );
      row([
        basename(root),
        name,
        commit ?? "uncommitted",
        ...[explore, changes, git].map((ms) => ms.toFixed(1)),
        ((changes - git) / explore).toFixed(2),
      ]);
    }
  };
  for (const [name, start] of [["MCP", startMcp], ["REST", startRest]] as const) {
    await using server = await start(tool, root);
    await measure(name, server.ask);
  }
  await measure("command", (query, input) => run(tool, [query, ...Object.values(input)], root));
}

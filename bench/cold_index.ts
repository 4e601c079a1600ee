/** Times a cold index of each repository, whole process, in turns with CodeGraph. */
import { basename, resolve } from "node:path";
import { parseArgs } from "node:util";
import {
  codegraph,
  median,
  milliseconds,
  repograph,
  report,
  reportHeader,
  run,
  withEmptyIndexes,
} from "./tools.ts";

const { values, positionals } = parseArgs({
  options: { runs: { type: "string", default: "3" } },
  allowPositionals: true,
});
if (positionals.length === 0 || !/^[1-9]\d*$/.test(values.runs)) {
  console.error("usage: deno task bench [--runs N] REPO...");
  Deno.exit(2);
}

const peer = await codegraph();
reportHeader(["Repository"]);
for (const repo of positionals.map((path) => resolve(Deno.env.get("INIT_CWD") ?? ".", path))) {
  const ours: number[] = [];
  const theirs: number[] = [];
  for (let i = 0; i < Number(values.runs); i++) {
    await withEmptyIndexes(repo, async (store) => {
      ours.push(await milliseconds(() => run(repograph(store), ["index", "--repo", repo], repo)));
      theirs.push(await milliseconds(() => run(peer, ["init", "--yes", repo], repo)));
    });
  }
  report([basename(repo)], median(ours), median(theirs));
}

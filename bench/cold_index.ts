/** Times a cold index of each repository, whole process, in turns with CodeGraph. */
import { basename, join } from "node:path";
import { parseFloor } from "./parse_floor.ts";
import { diskMegabytes, peakMegabytes } from "./resources.ts";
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
  withEmptyIndexes,
} from "./tools.ts";

const { repos, runs, alone } = options("bench", 3);
const peer = alone ? undefined : await codegraph();
tableHead(["Repository"], [
  "Source, MB",
  "Time, ms",
  "Ratio",
  "Over the floor",
  "Peak, MB",
  "Ratio",
  "Disk, MB",
  "Ratio",
]);
for (const repo of repos) {
  const [index, init] = [["index", "--repo", repo], ["init", "--yes", repo]];
  const ours: number[] = [];
  const theirs: number[] = [];
  for (let i = 0; i < runs; i++) {
    await withEmptyIndexes(repo, async (store) => {
      ours.push(await milliseconds(() => run(repograph(store), index, repo)));
      if (peer) theirs.push(await milliseconds(() => run(peer, init, repo)));
    });
  }
  // Sampling the memory takes time from the processes, so it has a run of its own.
  const resources = await withEmptyIndexes(repo, async (store) => [
    ...compared(
      await peakMegabytes(repograph(store), index, repo),
      peer && await peakMegabytes(peer, init, repo),
    ),
    ...compared(diskMegabytes(store), peer && diskMegabytes(join(repo, ".codegraph"))),
  ]);
  const { sourceBytes, wallMs } = await parseFloor(repo);
  const floor = wallMs / navigator.hardwareConcurrency;
  row([
    basename(repo),
    (sourceBytes / 1e6).toFixed(1),
    ...compared(median(ours), peer && median(theirs)),
    `${(median(ours) / floor).toFixed(1)}x`,
    ...resources,
  ]);
}

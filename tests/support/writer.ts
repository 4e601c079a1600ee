/** A process that edits a repository of modules `m0.py`, `m1.py`… and indexes it, over and over. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { inProcess } from "./project.ts";

const [job, root, own] = Deno.args;

function append(module, text) {
  const path = join(root, `m${module}.py`);
  const draft = join(root, "..", `draft-${Deno.pid}`);
  Deno.writeTextFileSync(draft, `${text}\n${Deno.readTextFileSync(path)}`);
  Deno.renameSync(draft, path);
}

if (job === "churn") {
  // Small edits make a layer, and those of every file a new base.
  await using api = inProcess(root);
  for (let round = 0;; round++) {
    for (let module = 0; module < (round % 2 ? 30 : 1); module++) {
      append(module, `x${Deno.pid} = ${round}`);
    }
    await api.ask("index", { force: round % 5 === 4 });
    if (round === 0) console.log("under way");
  }
}

for (let round = 0; round < 12; round++) {
  append(own, `def new_${own}_${round}(): f${own}()`);
  await using api = inProcess(root);
  await api.ask("index");
  const { graph } = await api.view();
  assert.equal(graph.named(`new_${own}_${round}`).length, 1);
  // Parts of different generations would make an edge end at another symbol.
  for (const { to, name, kind } of graph.edges()) {
    if (kind === "CALLS") assert.equal(graph.nameOf(to), name);
  }
}

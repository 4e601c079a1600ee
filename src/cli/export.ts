/** The `export` command. */
import { exportRecords } from "../graph/export.ts";
import type { Call } from "../operations/service.ts";
import { printLines } from "./terminal.ts";

export function printGraph(call: Call, _format: "jsonl" | "graphify"): Promise<void> {
  return call.read(
    undefined,
    ({ graph }) => printLines(exportRecords(graph).map((record) => JSON.stringify(record))),
  );
}

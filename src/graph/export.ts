/** The graph as JSON Lines. Nothing in it depends on time, or on how the graph was reached. */
import { type Edge, NO_TARGET } from "./edges.ts";
import { Guesser } from "./guesses.ts";
import type { Snapshot } from "./snapshot.ts";

/** A call that more definitions than this could answer is no edge at all. */
const MAX_GUESSES = 3;

export function* exportRecords(graph: Snapshot): Generator<object> {
  const { paths, tables } = graph;
  for (const [file, path] of paths.entries()) {
    yield { type: "file", path, language: tables.files.language.all[file] || "text" };
  }
  for (const number of graph.select(() => true)) {
    const { id, name, kind, path, startLine, endLine } = graph.symbol(number);
    yield { type: "symbol", id, name, kind, file: path, start_line: startLine, end_line: endLine };
  }
  const record = ({ kind, from, file, line }: Edge, to: number, confidence: string) => (
    {
      type: "edge",
      kind,
      from: graph.idOf(from),
      to: graph.idOf(to),
      file: paths[file],
      line,
      confidence,
    }
  );
  const guesser = new Guesser(graph);
  for (const edge of graph.edges()) {
    if (edge.to !== NO_TARGET) yield record(edge, edge.to, edge.outcome);
    const guesses = edge.kind === "CALLS" ? guesser.candidates(edge) : [];
    if (guesses.length <= MAX_GUESSES) {
      for (const to of guesses) yield record(edge, to, "guess");
    }
  }
}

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
  for (const { kind, from, to, file, line, outcome: confidence } of targetedEdges(graph)) {
    yield {
      type: "edge",
      kind,
      from: graph.idOf(from),
      to: graph.idOf(to),
      file: paths[file],
      line,
      confidence,
    };
  }
}

/** The edges with a target, and one for each definition that an unresolved call may mean. */
export function* targetedEdges(graph: Snapshot): Generator<Edge> {
  const guesser = new Guesser(graph);
  for (const edge of graph.edges()) {
    if (edge.to !== NO_TARGET) yield edge;
    const guesses = edge.kind === "CALLS" ? guesser.candidates(edge) : [];
    if (guesses.length <= MAX_GUESSES) {
      for (const to of guesses) yield { ...edge, to, outcome: "guess" };
    }
  }
}

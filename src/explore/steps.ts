/** The ways in which control passes from one function to another, read on demand. */
import { categoryOf, Flag } from "../extraction/facts.ts";
import { type Edge, isSure, NO_TARGET } from "../graph/edges.ts";
import { Guesser } from "../graph/guesses.ts";
import type { Snapshot } from "../graph/snapshot.ts";
import { isAside, isFunction, lengthOf } from "../retrieval/symbols.ts";

/** An unresolved call with more candidates than this leads nowhere. */
const MAX_CANDIDATES = 3;
/** The users of a function with more uses than this are estimated from a sample. */
const MAX_SAMPLED = 48;

export interface Step {
  from: number;
  to: number;
  /**
   * - `call`: a resolved call.
   * - `reference`: the function is named without a call, as a callback is.
   * - `override`: a call of `from` may run `to` instead.
   * - `inner`: `from` defines `to` and does not name it again.
   * - `guess`: a call that matches by name alone.
   */
  kind: "call" | "reference" | "override" | "inner" | "guess";
  /** In `from`. An override has none. */
  line?: number;
}

export class Steps {
  #guesser: Guesser;
  #out = new Map<number, Step[]>();
  #into = new Map<number, Step[]>();
  #users = new Map<number, { own: number; aside: number }>();

  /** `keepsAside`: steps may lead through tests and examples. */
  constructor(readonly graph: Snapshot, readonly keepsAside: boolean) {
    this.#guesser = new Guesser(graph);
  }

  /**
   * Whether a path can pass through it: a function, or a value that holds one or a table of them.
   */
  runs(symbol: number): boolean {
    const { graph } = this;
    if (!this.keepsAside && isAside(graph, symbol)) return false;
    if (isFunction(graph, symbol)) return true;
    return categoryOf(graph.kindOf(symbol)) === "value" && lengthOf(graph, symbol) > 2 &&
      graph.edgesFrom(symbol).some((edge) => isSure(edge) && isFunction(graph, edge.to));
  }

  /** One step to each function, the surest. */
  out(from: number): Step[] {
    if (!this.#out.has(from)) {
      const { graph } = this;
      const steps = graph.edgesFrom(from).flatMap((edge) =>
        edge.to === NO_TARGET ? this.#guesses(edge) : edge.kind === "OVERRIDES" ? [] : stepOf(edge)
      );
      for (const edge of graph.edgesTo(from, "OVERRIDES")) steps.push(...stepOf(edge));
      const { parent, file, line, endLine } = graph.tables.symbols;
      for (let to = from + 1; file[to] === file[from] && line[to] <= endLine[from]; to++) {
        if (parent[to] === from) steps.push({ from, to, kind: "inner", line: line[to] });
      }
      this.#out.set(from, this.#distinct(steps, "to"));
    }
    return this.#out.get(from)!;
  }

  /**
   * One step from each function. Guesses are left out, since finding them takes a search by name.
   */
  into(to: number): Step[] {
    if (!this.#into.has(to)) {
      const { graph } = this;
      const steps = [
        ...graph.edgesTo(to).filter(({ kind }) => kind !== "OVERRIDES"),
        ...graph.edgesFrom(to).filter(({ kind }) => kind === "OVERRIDES"),
      ].flatMap(stepOf).filter(({ from, kind }) =>
        kind === "override" || !graph.has(from, Flag.Declaration)
      );
      const { parent, line } = graph.tables.symbols;
      steps.push({ from: parent[to], to, kind: "inner", line: line[to] });
      this.#into.set(to, this.#distinct(steps, "from"));
    }
    return this.#into.get(to)!;
  }

  /** How many symbols use it: of the product, and of tests and examples. */
  usersOf(to: number): { own: number; aside: number } {
    if (!this.#users.has(to)) {
      const { graph } = this;
      const rows = graph.rowsTo(to);
      const stride = Math.ceil(rows.length / MAX_SAMPLED);
      const users = new Set<number>();
      for (let i = 0; i < rows.length; i += stride) {
        const { kind, from } = graph.edge(rows[i]);
        if (kind === "CALLS" || kind === "REFERENCES") users.add(from);
      }
      const aside = [...users].filter((user) => isAside(graph, user)).length;
      this.#users.set(to, { own: (users.size - aside) * stride, aside: aside * stride });
    }
    return this.#users.get(to)!;
  }

  guessedInto(to: number): Step[] {
    const steps = this.graph.edgesNamed(this.graph.nameOf(to)).flatMap((edge) =>
      this.#guesses(edge)
    );
    return this.#distinct(steps.filter((step) => step.to === to), "from");
  }

  #guesses(edge: Edge): Step[] {
    const candidates = edge.kind === "CALLS" ? this.#guesser.candidates(edge) : [];
    if (candidates.length > MAX_CANDIDATES) return [];
    return candidates.map((to) => ({ from: edge.from, to, kind: "guess", line: edge.line }));
  }

  #distinct(steps: Step[], end: "from" | "to"): Step[] {
    const best = new Map<number, Step>();
    for (const step of steps) {
      const other = best.get(step[end]);
      if (step.from !== step.to && (!other || TRUST[step.kind] > TRUST[other.kind])) {
        best.set(step[end], step);
      }
    }
    const isRead = ({ kind, to }: Step) =>
      kind === "reference" && /^(field|property)$/.test(this.graph.kindOf(to));
    return [...best.values()].filter((step) => !isRead(step) && this.runs(step[end]));
  }
}

/** How surely a step is taken, from 0 to 1. */
export const TRUST: Record<Step["kind"], number> = {
  call: 1,
  override: 0.9,
  reference: 0.7,
  inner: 0.65,
  guess: 0.5,
};

function stepOf(edge: Edge): Step[] {
  const { from, to, line, kind } = edge;
  if (to === NO_TARGET) return [];
  if (kind === "OVERRIDES") return [{ from: to, to: from, kind: "override" }];
  if (kind !== "CALLS" && kind !== "REFERENCES") return [];
  return [{
    from,
    to,
    line,
    kind: !isSure(edge) ? "guess" : kind === "CALLS" ? "call" : "reference",
  }];
}

/** The vocabulary of edges. */

export const EDGE_KINDS = [
  "CALLS",
  "REFERENCES",
  "IMPORTS",
  "INHERITS",
  "IMPLEMENTS",
  "OVERRIDES",
  /** To the definition that takes its place in a usual build. */
  "VARIANT_OF",
] as const;
export type EdgeKind = typeof EDGE_KINDS[number];

/**
 * What became of a use of a name. The first three have a target and are its confidence.
 *
 * - `exact`: found through scopes and imports.
 * - `inferred`: found through the type of a value.
 * - `guess`: one of several definitions that nothing tells apart.
 * - `imported`: a name from a module outside the repository.
 * - `outside`: a member of a value from a dependency or the standard library.
 * - `unbound`: nothing in the repository defines it there.
 * - `missing`: its module or type is in the repository and has no such member.
 * - `unknown`: the receiver's type is not known, so any member of that name may be meant.
 * - `local`: a call of a local variable or parameter.
 */
export const OUTCOMES = [
  "exact",
  "inferred",
  "guess",
  "imported",
  "outside",
  "unbound",
  "missing",
  "unknown",
  "local",
] as const;
export type Outcome = typeof OUTCOMES[number];

export const NO_TARGET = -1;

/** The label of a call through `super`. */
export const SUPER = "super";

export interface Edge {
  kind: EdgeKind;
  outcome: Outcome;
  file: number;
  line: number;
  from: number;
  to: number;
  /** The name as it is written. */
  name: string;
  /** For a call or import without a target: the imported name, or the callee's text. */
  label: string;
}

/** The line of an edge that stands at the definition of its source, in whichever file that is. */
export const AT_SOURCE = 0;

/** Takes an edge from the file that is being linked. */
export type Emit = (edge: Omit<Edge, "file">) => void;

/** Identifies a line, for sets of lines. */
export function lineKey({ file, line }: Pick<Edge, "file" | "line">): string {
  return `${file}:${line}`;
}

/** Whether an edge says that a call of its target may run its source instead. */
export function isStandIn({ kind }: Pick<Edge, "kind">): boolean {
  return kind === "OVERRIDES" || kind === "VARIANT_OF";
}

/** Whether an edge is certain enough to feed reach and risk. */
export function isSure({ outcome }: Pick<Edge, "outcome">): boolean {
  return outcome === "exact" || outcome === "inferred";
}

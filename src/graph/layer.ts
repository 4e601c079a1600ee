/**
 * The stored form of a graph. A layer covers some files, or all. An edit makes a layer of the files
 * that it touches, which is laid over the one before.
 */
import { type ByFile, concatenate, withStarts } from "../by_file.ts";
import type { Ints, Tables } from "../columns.ts";
import type { Answers } from "../linking/layout.ts";
import { mergeIndexes } from "../retrieval/postings.ts";

const TEXT = { text: "text" } as const;

/** What answers are made from. Numbers count from the start of their file, unless stated. */
export const FILE_TABLES = {
  path: TEXT,
  /** Empty for plain text. */
  language: TEXT,
  family: TEXT,
  factsKey: TEXT,
  problem: TEXT,
  /** A file's first symbol is its module. */
  symbols: {
    nameKey: "int",
    kind: "int",
    flags: "int",
    parent: "int",
    docLine: "int",
    startLine: "int",
    line: "int",
    endLine: "int",
  },
  /** For each symbol its name, then its qualifier. */
  names: TEXT,
  signatures: TEXT,
  docs: TEXT,
  chunks: { symbol: "int", startLine: "int", endLine: "int", length: "int" },
  /** `from` and `to` are a number in the whole graph plus one, or 0. `name` and `label` are words. */
  edges: {
    kind: "int",
    outcome: "int",
    line: "int",
    from: "int",
    to: "int",
    name: "int",
    label: "int",
  },
  words: TEXT,
  wordKeys: { key: "int" },
} as const;

const TERMS = { hash: "int", end: "int" } as const;
const POSTINGS = { document: "int", frequency: "int" } as const;

export const GRAPH = {
  ...withStarts(FILE_TABLES),
  terms: TERMS,
  postings: POSTINGS,
  pathTerms: TERMS,
  pathPostings: POSTINGS,
} as const;
export type GraphLayer = Tables<typeof GRAPH>;

/** What only an update needs: the keys that each file's edges rest on, and what it offers others. */
export const LINK_TABLES = {
  consulted: { key: "int" },
  offers: { table: "int", name: "int", kind: "int", row: "int", round: "int" },
} as const;
export const LINKS = withStarts(LINK_TABLES);
export type LinkLayer = ByFile<typeof LINK_TABLES>;

/** By a symbol's number plus one: the same for its number in a later generation, or 0. */
export type Renumbering = Uint32Array;

/** What a layer's edges rest on. */
export interface Groundwork {
  links: LinkLayer;
  answers: Answers;
}

export interface Linked extends Groundwork {
  graph: GraphLayer;
}

/** A layer, and how the symbols of the one below it are numbered in it. */
export interface Step extends Linked {
  numbers: Renumbering;
}

/** `paths` are those of the upper layer's generation. */
export function overlay(paths: readonly string[], lower: Linked, upper: Step): Linked {
  const plan = planOverlay(paths, lower.graph, upper.graph);
  return {
    graph: overlayGraphs(plan, lower.graph, upper.graph, upper.numbers),
    ...overlayLinks(plan, lower, upper),
  };
}

/** For each file of the result: whether it comes from the upper layer, and its number there. */
export type Plan = { isUpper: boolean; file: number }[];

/** Of the sorted `paths` of a generation, those that either layer has. */
export function planOverlay(paths: readonly string[], lower: GraphLayer, upper: GraphLayer): Plan {
  const [below, above] = [lower, upper].map(({ path }) => path.text.all);
  const plan: Plan = [];
  let [i, j] = [0, 0];
  for (const path of paths) {
    while (i < below.length && below[i] < path) i++;
    while (j < above.length && above[j] < path) j++;
    if (above[j] === path) plan.push({ isUpper: true, file: j });
    else if (below[i] === path) plan.push({ isUpper: false, file: i });
  }
  return plan;
}

/** `numbers` leads from the generation of `lower` to that of `upper`. */
export function overlayGraphs(
  plan: Plan,
  lower: GraphLayer,
  upper: GraphLayer,
  numbers: Renumbering,
): GraphLayer {
  const { edges } = lower;
  const renumbered = numbers.every((to, from) => to === from) ? lower : {
    ...lower,
    edges: { ...edges, from: renumber(edges.from, numbers), to: renumber(edges.to, numbers) },
  };
  const tables = concatenate(FILE_TABLES, piecesOf(plan, renumbered, upper));
  const [chunks, files] = [
    (layer: GraphLayer) => layer.chunks.symbol.length,
    (layer: GraphLayer) => layer.starts.path.length - 1,
  ]
    .map((count) => [lower, upper].map((layer) => new Int32Array(count(layer)).fill(-1)));
  plan.forEach(({ isUpper, file }, number) => {
    const own = (isUpper ? upper : lower).starts.chunks;
    const shift = tables.starts.chunks[number] - own[file];
    for (let chunk = own[file]; chunk < own[file + 1]; chunk++) {
      chunks[+isUpper][chunk] = chunk + shift;
    }
    files[+isUpper][file] = number;
  });
  const text = mergeIndexes(lower, chunks[0], upper, chunks[1]);
  const [below, above] = [lower, upper].map((one) => ({
    terms: one.pathTerms,
    postings: one.pathPostings,
  }));
  const paths = mergeIndexes(below, files[0], above, files[1]);
  return { ...tables, ...text, pathTerms: paths.terms, pathPostings: paths.postings };
}

export function overlayLinks(plan: Plan, lower: Groundwork, upper: Groundwork): Groundwork {
  return {
    links: concatenate(LINK_TABLES, piecesOf(plan, lower.links, upper.links)),
    answers: upper.answers.size ? new Map([...lower.answers, ...upper.answers]) : lower.answers,
  };
}

function piecesOf<T>(plan: Plan, lower: T, upper: T): { tables: T; file: number }[] {
  return plan.map(({ isUpper, file }) => ({ tables: isUpper ? upper : lower, file }));
}

export function renumber(values: Ints, numbers: Renumbering): Uint32Array {
  const result = new Uint32Array(values.length);
  for (let i = 0; i < values.length; i++) result[i] = numbers[values[i]];
  return result;
}

/** The blocks of a pack, and the account of what they cost. */
import { categoryOf } from "../extraction/facts.ts";
import { type Edge, isSure } from "../graph/edges.ts";
import type { Snapshot } from "../graph/snapshot.ts";
import { type Excerpt, type Pack, packHits, type Passage } from "./pack.ts";
import type { Engine } from "./prompt_pack.ts";
import { type Candidate, distinct, type Wanted } from "./stages.ts";
import { type CountTokens, truncate } from "./tokens.ts";

/** The most of the room for source that one symbol's summary takes. */
const SUMMARY_SHARE = 0.05;
/** The best files that have no source in a pack have the first claim to a signature. */
const LEADING_FILES = 5;
/** Of a symbol that does not itself match the query. */
const MAX_CHUNKS = 3;

export interface Block {
  role: "context" | "retry";
  label: string;
  content: string;
  token_estimate: number;
  why_included: string;
  file: string | null;
  /** Null in a block that shows no source. */
  start_line: number | null;
  end_line: number | null;
}

export interface Entry {
  /** The symbol of its label. */
  symbol: number;
  score: number;
  block: Block;
  shows: Wanted[];
}

/** Source that may take a share of the room that is left when its turn comes. */
export interface Round {
  hits: readonly Wanted[];
  share: number;
  /** The order in which files should first appear, if not that of the hits. */
  files?: readonly number[];
}

export function blockHeading(label: string): string {
  return `### ${label}`;
}

export function textBlock(
  role: Block["role"],
  label: string,
  content: string,
  why_included: string,
  count: CountTokens,
): Block {
  const place = { file: null, start_line: null, end_line: null };
  return { role, label, content, token_estimate: count(content), why_included, ...place };
}

/**
 * The source of a symbol that is wanted for its place in the graph: where it uses its neighbour,
 * else the start of a function or type, or where a module runs code.
 */
export function hitsOf(graph: Snapshot, candidate: Candidate): Wanted[] {
  const { symbol, via } = candidate;
  const { files: { firstChunk }, symbols, chunks } = graph.tables;
  const file = symbols.file[symbol];
  const own: Wanted[] = [];
  for (let chunk = firstChunk[file]; chunk < firstChunk[file + 1]; chunk++) {
    if (chunks.symbol[chunk] !== symbol) continue;
    own.push({
      ...candidate,
      file,
      startLine: chunks.startLine[chunk],
      endLine: chunks.endLine[chunk],
    });
  }
  const holding = (edges: Edge[]) =>
    own.flatMap((hit) => {
      const edge = edges.find(({ line }) => hit.startLine <= line && line <= hit.endLine);
      return edge ? [{ ...hit, focusLine: edge.line }] : [];
    });
  const uses = graph.edgesFrom(symbol).filter((edge) => isSure(edge) && edge.kind !== "IMPORTS");
  const ofNeighbour = holding(uses.filter(({ to }) => to === via));
  if (ofNeighbour.length) return ofNeighbour.slice(0, MAX_CHUNKS);
  const kind = graph.kindOf(symbol);
  if (kind === "module") return via === undefined ? holding(uses).slice(-1) : [];
  return own.slice(0, categoryOf(kind) === "function" ? MAX_CHUNKS : 1);
}

/** Blocks that show no line twice, each list best first. */
export class SourceBlocks {
  readonly source: Entry[] = [];
  /** They stand in for source that is not shown. */
  readonly signatures: Entry[] = [];
  #maxSummaryTokens: number;

  /** `left` is the tokens that remain. `framing` is what the layout adds around a block. */
  constructor(
    readonly engine: Engine,
    public left: number,
    readonly framing: (label: string) => number,
  ) {
    this.#maxSummaryTokens = Math.max(0, Math.floor(left * SUMMARY_SHARE));
  }

  /** Packs a round into its share of what is left. Returns what did not fit, most missed first. */
  addSource({ hits, share, files = [] }: Round): Wanted[] {
    const { excerpts, omitted } = this.#pack(hits, Math.floor(this.left * share));
    // The order of packing weighs size too. Blocks stand in the order of relevance alone.
    excerpts.sort((a, b) => scoreOf(b) - scoreOf(a));
    for (const excerpt of ledByFiles(excerpts, files)) this.#add(excerpt, this.source);
    const shown = new Set(excerpts.map(({ hit }) => hit.file));
    const byFile = Map.groupBy(omitted.toSorted((a, b) => b.score - a.score), ({ file }) => file);
    const ofUnshown = files.slice(0, LEADING_FILES).filter((file) => !shown.has(file))
      .flatMap((file) => byFile.get(file)?.slice(0, 1) ?? []);
    return [...ofUnshown, ...omitted];
  }

  /** The line that declares each symbol that is not shown yet, until one does not fit. */
  addSignatures(candidates: readonly Candidate[]): void {
    const { graph } = this.engine;
    for (const candidate of distinct(candidates)) {
      const { file, line, kind } = graph.symbol(candidate.symbol);
      const reason = `signature only; ${candidate.reason}`;
      const hit = { ...candidate, file, startLine: line, endLine: line, focusLine: line, reason };
      const isShown = this.source.some(({ shows }) =>
        shows.some(({ symbol }) => symbol === hit.symbol)
      );
      if (kind === "module" || isShown || this.#overlaps(hit)) continue;
      const [excerpt] = this.#pack([hit], this.left).excerpts;
      if (!excerpt) return;
      this.#add(excerpt, this.signatures);
    }
  }

  #pack(hits: readonly Wanted[], maxTokens: number): Pack<Wanted> {
    const { count } = this.engine;
    const pack = packHits(hits.filter((hit) => !this.#overlaps(hit)), {
      ...this.engine,
      maxTokens: Math.max(0, maxTokens),
      framing: (label) => this.framing(label) + count(this.#summaryOf(label)),
      outlineShare: 0,
    });
    // The packer closes small gaps, which an earlier block may have filled.
    const isNew = ({ hit, startLine, endLine }: Excerpt) =>
      !this.#overlaps({ ...hit, startLine, endLine });
    return { ...pack, excerpts: pack.excerpts.filter(isNew) };
  }

  #overlaps({ file, startLine, endLine }: Passage): boolean {
    const path = this.engine.graph.paths[file];
    return this.#some((block) =>
      block.file === path && block.start_line! <= endLine && startLine <= block.end_line!
    );
  }

  #some(test: (block: Block) => boolean): boolean {
    return [this.source, this.signatures].some((list) => list.some(({ block }) => test(block)));
  }

  /** As a line to append, once for a symbol. */
  #summaryOf(label: string): string {
    const { summaries, count } = this.engine;
    const summary = summaries("symbol", label);
    if (!summary || this.#some((block) => block.label === label)) return "";
    const line = `\nSummary: ${summary}`;
    const cut = truncate(line, this.#maxSummaryTokens, count);
    return cut.length > line.length - summary.length ? cut : "";
  }

  #add(excerpt: Excerpt<Wanted>, list: Entry[]): void {
    const { hit, hits, label, text, tokens } = excerpt;
    const summary = this.#summaryOf(label);
    const content = text + summary;
    const block: Block = {
      role: "context",
      label,
      content,
      token_estimate: summary ? this.engine.count(content) : tokens,
      why_included: hit.reason,
      file: excerpt.path,
      start_line: excerpt.startLine,
      end_line: excerpt.endLine,
    };
    const cost = block.token_estimate + this.framing(label);
    if (cost > this.left) return;
    this.left -= cost;
    // What is added later never outranks what was added before.
    const score = Math.min(scoreOf(excerpt), list.at(-1)?.score ?? Infinity);
    list.push({ symbol: hit.symbol, score, block, shows: hits });
  }
}

function scoreOf({ hits }: Excerpt<Wanted>): number {
  return Math.max(...hits.map(({ score }) => score));
}

/** Moves each file's best excerpt up just far enough that files first appear in the order given. */
function ledByFiles<T extends Excerpt>(excerpts: readonly T[], files: readonly number[]): T[] {
  const byFile = Map.groupBy(excerpts, ({ hit }) => hit.file);
  const leaders = files.flatMap((file) => byFile.get(file)?.[0] ?? []);
  return [
    ...new Set(excerpts.flatMap((one) => [...leaders.slice(0, leaders.indexOf(one) + 1), one])),
  ];
}

/** A prompt's parts: a preamble, the objective, and blocks of source, all within a budget. */
import type { Snapshot } from "../graph/snapshot.ts";
import type { Sources } from "../indexing/sources.ts";
import type { TaskFamily } from "./families.ts";
import { packHits } from "./pack.ts";
import { explain, type Hit } from "./rank.ts";
import { type CountTokens, truncate } from "./tokens.ts";

/** Neither the preamble nor the objective takes more of the budget, however long the query is. */
const TEXT_SHARE = 0.15;

export interface Block {
  role: "context";
  label: string;
  content: string;
  token_estimate: number;
  why_included: string;
  file: string;
  start_line: number;
  end_line: number;
}

export interface PromptPack {
  preamble: string;
  objective: string;
  context_blocks: Block[];
  total_tokens: number;
  strategy: string;
  target_context: number;
}

export function buildPromptPack(
  task: {
    query: string;
    family: TaskFamily;
    strategy: string;
    hits: readonly Hit[];
    maxTokens: number;
  },
  { graph, sources, count }: { graph: Snapshot; sources: Sources; count: CountTokens },
): PromptPack {
  const { family, hits, maxTokens } = task;
  const share = Math.floor(maxTokens * TEXT_SHARE);
  const preamble = truncate(family.preamble, share, count);
  const objective = truncate(`Task (${family.name}): ${task.query}`, share, count);
  const fixed = count(preamble) + count(objective);
  // Room is kept for the headings and blank lines of an assembled prompt.
  const framing = (label: string) => count(blockHeading(label)) + 3;
  const { excerpts } = packHits(hits, {
    graph,
    sources,
    count,
    maxTokens: maxTokens - fixed - 2,
    framing,
    outlineShare: 0,
  });
  const blocks = excerpts.map(({ hit, label, text, tokens, path, startLine, endLine }): Block => ({
    role: "context",
    label,
    content: text,
    token_estimate: tokens,
    why_included: explain(hit),
    file: path,
    start_line: startLine,
    end_line: endLine,
  }));
  return {
    preamble,
    objective,
    context_blocks: blocks,
    total_tokens: blocks.reduce((sum, block) => sum + block.token_estimate, fixed),
    strategy: task.strategy,
    target_context: maxTokens,
  };
}

export function blockHeading(label: string): string {
  return `### ${label}`;
}

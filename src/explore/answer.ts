/** Fits what a shape has to say into the budget, and says what was cut. */
import type { View } from "../operations/service.ts";
import { plural } from "../operations/text.ts";
import { packHits, type Passage, placeOf } from "../retrieval/pack.ts";
import { type CountTokens, truncate } from "../retrieval/tokens.ts";

const MAX_MENTIONED = 6;
/** The share of the budget that is kept for saying what did not fit, and the least that it takes. */
const FOOTER_SHARE = 0.03;
const MIN_FOOTER_TOKENS = 16;
/** Where source follows, the lines before it may take this share of the budget. */
const LEAD_SHARE = 0.5;
const LEAD_CUT_TOKENS = 12;

export type Context = View & { count: CountTokens };

/** An answer before the budget applies. Every list is cut from its end. */
export interface Draft {
  /** Lines before the source. */
  lead?: string[];
  /** The source, best first. */
  passages?: readonly Passage[];
  /** Lines after the source. */
  trail?: string[];
  /** The files that the lines name, best first. */
  files?: number[];
}

export interface Span {
  file: string;
  start_line: number;
  end_line: number;
}

export interface Fitted {
  spans: Span[];
  text: string;
  tokens: number;
  /** How many of the lead's lines the text holds. */
  leadLines: number;
}

export function fit(draft: Draft, maxTokens: number, context: Context): Fitted {
  const { heading, count } = context;
  // The parts are counted apart, and may come to a little more when they are joined.
  for (let room = maxTokens; room > 0;) {
    const fitted = compose(draft, room, context);
    if (fitted.tokens <= maxTokens) return fitted;
    if (fitted.spans.length === 0 && fitted.leadLines === 0 && room < maxTokens) break;
    room -= fitted.tokens - maxTokens;
  }
  const text = truncate(`${heading}\nRaise the budget.`, maxTokens, count);
  return { spans: [], text, tokens: count(text), leadLines: 0 };
}

function compose(draft: Draft, maxTokens: number, context: Context): Fitted {
  const { lead = [], passages = [], trail = [] } = draft;
  const { graph, sources, heading, count } = context;
  let left = maxTokens - count(heading) - 1;
  /** The first of the lines, with a note if that is not all. */
  const take = (lines: readonly string[], room: number) => {
    const costs: number[] = [];
    let total = 0;
    for (const line of lines) {
      if (total > room) break;
      total += costs[costs.push(count(`${line}\n`)) - 1];
    }
    if (total > room) {
      for (total += LEAD_CUT_TOKENS; total > room && costs.length;) total -= costs.pop()!;
    }
    left -= total;
    const cut = lines.length - costs.length;
    const note = cut ? [`${plural(cut, "more line")} did not fit; raise the budget`] : [];
    return { lines: [...lines.slice(0, costs.length), ...note], kept: costs.length };
  };

  const before = take(lead, passages.length ? left * LEAD_SHARE : left);
  const footerRoom = Math.max(MIN_FOOTER_TOKENS, Math.floor(maxTokens * FOOTER_SHARE));
  const { excerpts, omitted, tokens } = packHits(passages, {
    graph,
    sources,
    count,
    maxTokens: left - footerRoom,
    framing: () => 1,
    outlineShare: 0,
  });
  left -= tokens;
  const missed = [...Map.groupBy(omitted, ({ symbol }) => symbol).values()].map(([first]) => first);
  const after = take(trail, left - (omitted.length ? MIN_FOOTER_TOKENS : 0));
  const footer = omitted.length
    ? [`${missed.length} more did not fit; raise the budget or use read`]
    : [];
  left -= MIN_FOOTER_TOKENS;
  for (const { symbol, startLine, endLine } of missed.slice(0, MAX_MENTIONED)) {
    const line = `  ${placeOf(graph, symbol, startLine, endLine)}`;
    if ((left -= count(line) + 1) >= 0) footer.push(line);
  }

  const text = [
    [heading, ...before.lines].join("\n"),
    ...excerpts.map(({ text }) => text),
    [...after.lines, ...footer].join("\n"),
  ].filter(Boolean).join("\n\n");
  const spans = excerpts.map(({ path, startLine, endLine }) => (
    { file: path, start_line: startLine, end_line: endLine }
  ));
  return { spans, text, tokens: count(text), leadLines: before.kept };
}

/** Answers that list places: the callers of a symbol, and the lines that hold a text. */
import type { Edge } from "../graph/edges.ts";
import { distinctLines, usesOf } from "../graph/uses.ts";
import { renderUnsearched, unsearchedFor } from "../operations/occurrences.ts";
import { lineAt } from "../operations/text.ts";
import type { Passage } from "../retrieval/pack.ts";
import type { Context, Draft } from "./answer.ts";
import { whereIs } from "./definitions.ts";
import { grep, renderCount, renderMatches, renderRest } from "./grep.ts";
import { candidateFiles, phrasePattern } from "./patterns.ts";
import {
  isAside,
  isFunction,
  lengthOf,
  listed,
  passageOf,
  symbolAt,
  titleOf,
} from "../retrieval/symbols.ts";

const MAX_LISTED = 30;
const MAX_NAMESAKES = 4;
/** With no more matches in the product's source than this, the code around each is shown. */
const MAX_SHOWN = 3;
/** Words that stand together in more files than this are a topic, and no message. */
const MAX_MESSAGE_FILES = 6;
const MAX_WHOLE_LINES = 30;
const AROUND_LINES = 5;

/** `found` holds the definitions of one name. The answer is about the first and its overloads. */
export function callersDraft(context: Context, found: readonly number[]): Draft {
  const { graph } = context;
  const { file } = graph.tables.symbols;
  const { true: overloads = [], false: others = [] } = Object.groupBy(
    found,
    (one) => `${file[one] === file[found[0]] && titleOf(graph, one) === titleOf(graph, found[0])}`,
  );
  const uses = overloads.map((symbol) => usesOf(graph, symbol));
  const sure = uses.flatMap(({ sure }) => sure);
  const groups = Object.entries({
    "calls": sure.filter(({ kind }) => kind === "CALLS"),
    "calls of what it overrides or replaces": uses.flatMap(({ indirect }) => indirect),
    "other uses": sure.filter(({ kind }) => kind !== "CALLS" && kind !== "IMPORTS"),
    "guesses, by name alone": uses.flatMap(({ guessed }) => guessed),
  }).map(([title, edges]): [string, Edge[]] => [
    title,
    distinctLines(edges).sort((a, b) => +isAside(graph, a.from) - +isAside(graph, b.from)),
  ]);
  const lines = groups.flatMap(([title, edges], i) => {
    const matches = edges.slice(0, MAX_LISTED).map(({ file, line, from }) => (
      { ...lineAt(context, file, line), symbol: titleOf(graph, from) }
    ));
    const cut = edges.length > MAX_LISTED ? `, of which ${MAX_LISTED} here; callers lists all` : "";
    return edges.length || i === 0
      ? [`${title}: ${edges.length}${cut}`, ...renderMatches(matches)]
      : [];
  });
  const namesakes = others.slice(0, MAX_NAMESAKES).map((other) => whereIs(graph, other));
  return {
    lead: [
      `${whereIs(graph, found[0])}${overloads.length > 1 ? " and its overloads" : ""}`,
      ...others.length ? [`not about: ${listed(namesakes, MAX_NAMESAKES, others.length)}`] : [],
      ...lines,
      ...renderUnsearched(unsearchedFor(context, graph.nameOf(found[0]), MAX_NAMESAKES)),
    ],
    files: [...groups.flatMap(([, edges]) => edges.map(({ file }) => file)), file[found[0]]],
  };
}

/** Whether a string, or a line of a long one, in the product's source starts with the text. */
export function isMessage({ graph, sources }: Context, text: string): boolean {
  const { firstSymbol } = graph.tables.files;
  const files = candidateFiles(graph, phrasePattern(text))
    .filter((file) => graph.isSource(file) && !isAside(graph, firstSymbol[file]));
  return files.length <= MAX_MESSAGE_FILES &&
    files.some((file) =>
      [...`"'\`\n`].some((quote) => sources(file).source.includes(quote + text))
    );
}

/** Undefined if no line holds the text. */
export async function occurrencesDraft(context: Context, text: string): Promise<Draft | undefined> {
  const { graph, sources } = context;
  const found = await grep(context, phrasePattern(text), { within: "", limit: MAX_LISTED });
  if (found.matches.total === 0) return undefined;
  const sites = found.matches.items.map((match) => {
    const file = graph.fileNumber(match.file)!;
    return { match, file, symbol: symbolAt(graph, file, match.line) };
  });
  const own = sites.filter(({ file, symbol }) => graph.isSource(file) && !isAside(graph, symbol));
  const shown = own.length <= MAX_SHOWN ? own : [];
  const passages = shown.map(({ match: { line }, file, symbol }): Passage => {
    const whole = passageOf(graph, symbol);
    const isWhole = isFunction(graph, symbol) && lengthOf(graph, symbol) <= MAX_WHOLE_LINES &&
      whole.startLine <= line;
    const [startLine, endLine] = [
      Math.max(1, line - AROUND_LINES),
      Math.min(sources(file).count, line + AROUND_LINES),
    ];
    return { ...whole, ...isWhole ? {} : { startLine, endLine }, focusLine: line };
  });
  return {
    lead: [
      `${JSON.stringify(text)} is on ${renderCount(found)}`,
      ...renderMatches(found.matches.items),
      ...renderRest(found, "grep lists all"),
    ],
    passages,
    files: found.files.map(({ file }) => graph.fileNumber(file)!),
  };
}

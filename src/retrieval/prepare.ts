/** Shared retrieval: from a task to its pack, its working set and its verification plan. */
import type { Snapshot } from "../graph/snapshot.ts";
import { type AnalysisStep, focusOf, subjectOf } from "./analysis_plan.ts";
import { hitsOf, type Round } from "./blocks.ts";
import type { Profile } from "./budget.ts";
import { compress, SHARED_SCALE } from "./compression.ts";
import { isQuestion, isReport, requestIn, type TaskFamily, topicOf } from "./families.ts";
import type { Relation } from "./neighbours.ts";
import {
  buildPromptPack,
  type Engine,
  type Overview,
  type PackTask,
  type PromptPack,
  type Retry,
} from "./prompt_pack.ts";
import { hasContentWords } from "./query.ts";
import { rank, type Ranking, type Searched } from "./rank.ts";
import {
  bestFirst,
  type Candidate,
  distinct,
  expand,
  fileMapOf,
  matchesOf,
  neighbourhoodOf,
  tiersOf,
  type Wanted,
  wantedOf,
} from "./stages.ts";
import type { Strategy } from "./strategies.ts";
import type { Summaries } from "./summaries.ts";
import { type VerificationPlan, verificationPlan } from "./verification_plan.ts";
import { fileSummariesOf, membersOf, type Selection } from "./working_set.ts";

/** The share of the room that source takes. Signatures stand in for what does not fit. */
const SHARES = {
  source: 0.98,
  /** For the matches, when a step's focus or the neighbours that were asked for come next. */
  subject: 0.5,
  neighbours: 0.85,
  /** Where breadth matters as much as depth: a file's map, or a step's focus. */
  survey: 0.65,
} as const;
/** The budget is a ceiling: no more neighbours than this are shown unless the task asks for them. */
const MAX_SPARE = 6;
/** Each symbol of a step's focus scores this share of the one before. */
const FOCUS_DECAY = 0.985;
/** A symbol that scores below this share of the best does not get even its signature into a pack. */
const SIGNATURE_FLOOR = 0.6;

export interface Task {
  query: string;
  family: TaskFamily;
  profile: Profile;
  strategy: Strategy;
  maxTokens: number;
  hasHeadings: boolean;
  /** The step of an analysis plan that the pack is for. */
  step?: AnalysisStep;
  retry?: Retry;
  /** The functions on the call path that the query asks for, in order. */
  path?: readonly number[];
}

export interface Retrieved {
  pack: PromptPack;
  selection: Selection;
  plan: VerificationPlan;
  ranking: Ranking;
}

/** What is wanted for a task: source in the order of its claim on the budget, and symbols best first. */
interface Wants extends Pick<PackTask, "rounds" | "spare"> {
  symbols: Candidate[];
}

/** `summariesOf` fetches the summaries of symbols, and of their files and services. */
export async function prepareTask(
  task: Task,
  searched: Omit<Engine, "summaries">,
  summariesOf: (symbols: number[]) => Promise<Summaries>,
): Promise<Retrieved> {
  const { graph, count } = searched;
  const { query, profile, maxTokens, step } = task;
  const ranking = await rankingFor(task, searched);
  const { rounds, spare, symbols } = step
    ? wantsOfStep(graph, task, step, ranking)
    : wantsOf(graph, task, ranking);
  const wanted = [...symbols, ...rounds.flatMap(({ hits }) => hits), ...spare];
  const engine = { ...searched, summaries: await summariesOf(wanted.map(({ symbol }) => symbol)) };
  const { pack, shown } = buildPromptPack({
    ...task,
    query: step?.step_query ?? query,
    headline: requestIn(query) + (step?.step_query.slice(query.length) ?? ""),
    overviews: overviewsOf(engine, symbols, profile.maxFileSummaries),
    rounds,
    spare,
    symbols: symbols.filter(({ score }) => score >= symbols[0].score * SIGNATURE_FLOOR)
      .slice(0, profile.maxSymbols),
  }, engine);
  // The set starts with what the pack shows, so a family's limits do not make the two disagree.
  const candidates = distinct([...shown.filter(({ symbol }) => graph.idOf(symbol)), ...symbols]);
  const members = membersOf(candidates.slice(0, profile.maxSymbols), engine, profile);
  const selection = compress(members, SHARED_SCALE, maxTokens, count);
  const plan = verificationPlan(graph, ranking.hits, selection.members.map(({ number }) => number));
  if (!step) return { pack, selection, plan, ranking };
  const { lint, static_analysis } = step.verification_plan;
  return { pack, selection, ranking, plan: { ...plan, lint: plan.lint || lint, static_analysis } };
}

/** The summaries of the symbols' files, then those of the best one's service and of the repository. */
function overviewsOf(
  { graph, summaries }: Engine,
  symbols: readonly Candidate[],
  maxFiles: number,
): Overview[] {
  const services = symbols.slice(0, 1).map(({ symbol }) =>
    graph.services[graph.tables.symbols.file[symbol]]
  );
  const wider = [...services.map((target) => ({ level: "service" as const, target })), {
    level: "repo" as const,
    target: "",
  }];
  return [
    ...Array.from(
      fileSummariesOf(graph, symbols, summaries, maxFiles),
      ([target, summary]) => ({ level: "file" as const, target, summary }),
    ),
    ...wider.map((one) => ({ ...one, summary: summaries(one.level, one.target) ?? "" })).filter((
      { summary },
    ) => summary),
  ];
}

/** A failure and the diff that led to it say where to look, as the body of a report does. */
function rankingFor({ query, step, retry }: Task, engine: Searched): Promise<Ranking> {
  const subject = step && !isReport(query) ? subjectOf(query) : topicOf(query);
  const text = [subject, retry?.failure, retry?.clues, retry?.diff].filter(Boolean).join("\n");
  return rank(engine, step && !hasContentWords(text) ? "" : text);
}

/** The source that `explore` would show. A report's files first appear in the order of their rank. */
function roundOf(query: string, { relevant, files }: Ranking, share: number): Round {
  return { hits: relevant.map(wantedOf), share, files: isQuestion(query) ? [] : files };
}

/**
 * Neighbours take only the room that matches leave, so the family that a report's words suggest
 * cannot push a match out. The exception is a question that asks for a path or for neighbours.
 */
function wantsOf(graph: Snapshot, task: Task, ranking: Ranking): Wants {
  const { query, family, strategy } = task;
  const { coarse_limit, expand_limit } = family.limits;
  const isForTests = strategy === "test_first";
  const relations: readonly Relation[] = isForTests
    ? [...new Set(["covering test" as const, ...family.adds])]
    : family.adds;
  const matches = matchesOf(graph, task, ranking.hits, coarse_limit);
  const symbols = bestFirst(expand(graph, matches, relations, expand_limit));
  const mapped = fileMapOf(graph, query, family).filter(({ symbol }) =>
    graph.kindOf(symbol) !== "module"
  );
  if (mapped.length) {
    return {
      rounds: [{ hits: sourceOf(graph, mapped), share: SHARES.survey }],
      spare: [],
      symbols,
    };
  }
  const round = roundOf(query, ranking, SHARES.source);
  const path = (task.path ?? []).map((symbol, i, all) => ({
    symbol,
    score: symbols[0]?.score ?? 1,
    isNamed: false,
    reason: "on the call path",
    via: all[i + 1],
  }));
  if (path.length) {
    const ofPath = { hits: sourceOf(graph, path), share: SHARES.neighbours };
    return { rounds: [ofPath, round], spare: [], symbols: distinct([...path, ...symbols]) };
  }
  const neighbours = (limit: number) =>
    sourceOf(
      graph,
      neighbourhoodOf(graph, tiersOf(matches)[0] ?? [], relations, limit).slice(0, limit),
    );
  const isAsked = family.asksForNeighbours && !isReport(query);
  if (isForTests || isAsked && isQuestion(query) && matches[0]?.isNamed) {
    const ofNeighbours = { hits: neighbours(expand_limit), share: SHARES.neighbours };
    return {
      rounds: [{ ...round, share: SHARES.subject }, ofNeighbours, round],
      spare: [],
      symbols,
    };
  }
  return { rounds: [round], spare: neighbours(isAsked ? expand_limit : MAX_SPARE), symbols };
}

/** What the query is about, if anything, comes before the step's own focus. */
function wantsOfStep(graph: Snapshot, task: Task, step: AnalysisStep, ranking: Ranking): Wants {
  const { query, family: { adds, limits } } = task;
  const matches = matchesOf(graph, task, ranking.relevant, limits.coarse_limit);
  const focus = focusOf(graph, step.step_id).map((symbol, i) => ({
    symbol,
    score: (matches[0]?.score ?? 1) * FOCUS_DECAY ** (i + 1),
    isNamed: false,
    reason: `the focus of ${step.step_id}`,
  }));
  const seeds = bestFirst([...matches, ...focus.slice(0, limits.coarse_limit)]);
  const symbols = bestFirst(expand(graph, seeds, adds, limits.expand_limit));
  const rounds = [
    roundOf(query, ranking, isReport(query) ? SHARES.source : SHARES.subject),
    { hits: sourceOf(graph, symbols), share: SHARES.survey },
  ];
  return { rounds, spare: [], symbols };
}

function sourceOf(graph: Snapshot, candidates: readonly Candidate[]): Wanted[] {
  return candidates.flatMap((candidate) => hitsOf(graph, candidate));
}

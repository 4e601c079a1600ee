/**
 * Chooses the functions that tell how something works: the chain of calls that gathers the most of
 * the question, the way in to it from an entry point, and the branches that do its work.
 */
import { Flag } from "../extraction/facts.ts";
import { standsInFor } from "../graph/uses.ts";
import type { Hit } from "../retrieval/rank.ts";
import { termsOf, wordsOf } from "../retrieval/terms.ts";
import { type Step, type Steps, TRUST } from "./steps.ts";
import type { Part } from "../retrieval/signals.ts";
import { lengthOf, titleOf } from "../retrieval/symbols.ts";

const WEIGHTS = {
  /**
   * What a function adds to a chain is its relevance squared, by the work that it does, less this.
   */
  hop: 0.1,
  /** For a chain that starts at an entry point. */
  entry: 0.35,
  /** A factor on such a chain while none has been chosen. */
  firstEntry: 2,
  /** For a chain whose names hold every word of the question. */
  coverage: 1,
  /** The pull of a callee that matches nothing, beside a relevance from 0 to 1. */
  unmatched: 0.25,
  /** The share of its best callee's relevance that counts for a function. */
  lookahead: 0.4,
  /** What is left of a function's worth for its best callee, and for its caller. */
  decay: 0.7,
  relay: 0.95,
  /** A callee with this pull or more keeps all of that. */
  fullPull: 0.6,
  /** A second chain is told if it is worth this share of the first. */
  otherChain: 0.3,
  /** A branch that is worth less is left out. */
  floor: 0.12,
} as const;

/** Of this many best matches, the `MAX_SEEDS` that do the most work start a chain each. */
const MAX_WEIGHED = 40;
const MAX_SEEDS = 12;
/** The place among the matching functions that counts half as much as the first. */
const HALF_PLACE = 8;
const MAX_CHAINS = 3;
/** How far a chain is searched from its seed either way, and how many are kept at each step. */
const MAX_DEPTH = 4;
const BEAM = 4;
const MAX_STEPS_UP = 3;
const MAX_IMPLEMENTATIONS = 2;
/**
 * The signals that come from a chunk's own words and its path. The others lift its neighbours
 * alike.
 */
const OWN_SIGNALS = new Set<Part["signal"]>([
  "text",
  "title",
  "name",
  "fileName",

  "named",
  "quoted",
]);
/**
 * With more callers it is a helper, and only one that matches well is the way in. A hub has none.
 */
const MAX_CALLERS = 12;
const HUB_CALLERS = 60;
const MAX_OTHER_CALLERS = 3;
/** What tests and examples use this often, and more than the product does, is its interface. */
const MIN_PUBLIC_USES = 5;
const MAX_RELAY_LINES = 5;
/** A function of this size does as much work as any; a call counts as three lines. */
const FULL_WORK_LINES = 50;

export interface Topic {
  /** The definitions of each name in the question. */
  named: number[][];
  /** Functions that it may mean by a plain word. */
  hinted: number[];
  words: string[];
  hits: readonly Hit[];
}

export interface Trace {
  /** By function, in the order of choosing: how much its source is worth showing. */
  worth: Map<number, number>;
  steps: Step[];
}

interface Chain {
  symbols: number[];
  steps: Step[];
  value: number;
}

export class Tracer {
  #relevance = new Map<number, number>();
  #terms: Set<number>;
  #termsByName = new Map<number, number[]>();
  #namesUsed = new Map<number, Set<string>>();
  /** Of the chains that were chosen. */
  #names = new Set<string>();
  #trace: Trace = { worth: new Map(), steps: [] };

  constructor(readonly steps: Steps, { hits, words, hinted }: Topic) {
    this.#terms = new Set(words.flatMap(termsOf));
    for (const symbol of hinted) if (steps.runs(symbol)) this.#relevance.set(symbol, 1);
    let best = 0;
    const matches = hits.map((hit) => ({ symbol: hit.symbol, score: ownScoreOf(hit) }))
      .filter(({ score }) => score > 0).sort((a, b) => b.score - a.score);
    for (const { symbol, score } of matches) {
      if (this.#relevance.has(symbol) || !steps.runs(symbol)) continue;
      best ||= score;
      // Half by score and half by place, so that neither one outlier nor a flat tail decides.
      const place = HALF_PLACE / (HALF_PLACE + this.#relevance.size);
      this.#relevance.set(symbol, (score / best + place) / 2);
    }
  }

  /** Starts from the functions that the question names, or else from its best matches. */
  trace(named: readonly (readonly number[])[], maxFunctions: number): Trace {
    for (const symbol of named.flat()) this.#relevance.set(symbol, 1);
    if (named.length) {
      for (const namesakes of named) {
        const chains = namesakes.map((seed) => this.#grow(this.#chainOf([seed], []), "to"));
        this.#add(chains.reduce((a, b) => b.value > a.value ? b : a), 1);
      }
    } else this.#addBestChains();
    const { worth, steps } = this.#trace;
    const tops = [...worth.keys()].filter((symbol) => !steps.some(({ to }) => to === symbol));
    const reserved = tops.length * MAX_STEPS_UP;
    this.#branch(maxFunctions - Math.min(reserved, maxFunctions / 4));
    for (const top of tops) this.#climb(top);
    this.#addOtherWayIn();
    return this.#trace;
  }

  #addBestChains(): void {
    const promise = (symbol: number) => this.#relevanceOf(symbol) * this.#workOf(symbol) ** 2;
    let chains = [...this.#relevance.keys().take(MAX_WEIGHED)].sort((a, b) =>
      promise(b) - promise(a)
    ).slice(0, MAX_SEEDS)
      .map((seed) => this.#grow(this.#grow(this.#chainOf([seed], []), "to"), "from"));
    let first = 0;
    for (let n = 0; n < MAX_CHAINS && chains.length; n++) {
      // Set-up code often matches best, so the run from an entry point is sought after it.
      const wantsEntry = n > 0 && !this.#trace.worth.keys().some((one) => this.#isEntry(one));
      const appeal = ({ symbols, value }: Chain) =>
        value * (wantsEntry && this.#isEntry(symbols[0]) ? WEIGHTS.firstEntry : 1);
      const [best, ...others] = chains.sort((a, b) => appeal(b) - appeal(a));
      if (n > 0 && best.value < first * WEIGHTS.otherChain) break;
      first ||= best.value;
      this.#add(best, n === 0 ? 1 : WEIGHTS.decay * Math.sqrt(best.value / first));
      chains = others.map(({ symbols, steps }) => this.#chainOf(symbols, steps));
    }
  }

  /** Functions that are already in the trace add nothing to the value. */
  #chainOf(symbols: number[], steps: Step[]): Chain {
    const fresh = symbols.filter((symbol) => !this.#trace.worth.has(symbol));
    const covered = new Set(fresh.flatMap((symbol) => this.#termsInName(symbol)));
    const names = new Set(this.#names);
    let value = WEIGHTS.coverage * covered.size / (this.#terms.size || 1);
    for (const symbol of fresh) {
      // Overloads and overrides match alike, and together say no more than one.
      const name = this.steps.graph.nameOf(symbol);
      const relevance = this.#relevanceOf(symbol);
      const gain = (relevance && relevance ** 2 * this.#workOf(symbol)) - WEIGHTS.hop;
      value += names.has(name) ? Math.min(0, gain) : gain;
      names.add(name);
    }
    if (fresh[0] === symbols[0] && this.#isEntry(symbols[0])) {
      value += WEIGHTS.entry;
    }
    for (const { kind } of steps) value -= (1 - TRUST[kind]) / 2;
    return { symbols, steps, value };
  }

  /** The best chain that continues this one down (`to`) or up (`from`), by beam search. */
  #grow(start: Chain, end: "from" | "to"): Chain {
    let best = start;
    let beam = [start];
    for (let depth = 0; depth < MAX_DEPTH && beam.length; depth++) {
      beam = beam.flatMap(({ symbols, steps }) => {
        if (end === "from" && this.#registers(symbols[0], steps)) return [];
        const onward = end === "to" ? this.steps.out(symbols.at(-1)!) : this.#callers(symbols[0]);
        // An override that passes its call on is reached through that same method.
        const isLoop = (step: Step) =>
          symbols.includes(step[end]) ||
          end === "to" && depth === 0 && standsInFor(this.steps.graph, step.from).includes(step.to);
        return onward.filter((step) => !isLoop(step))
          .sort((a, b) => this.#relevanceOf(b[end]) - this.#relevanceOf(a[end])).slice(0, 2 * BEAM)
          .map((step) =>
            this.#chainOf(
              end === "to" ? [...symbols, step.to] : [step.from, ...symbols],
              [...steps, step],
            )
          );
      }).sort((a, b) => b.value - a.value).slice(0, BEAM);
      if (beam[0]?.value > best.value) best = beam[0];
    }
    return best;
  }

  #add({ symbols, steps }: Chain, share: number): void {
    const { worth, steps: all } = this.#trace;
    const best = Math.max(...symbols.map((symbol) => this.#relevanceOf(symbol)));
    for (const symbol of symbols) {
      if (!worth.has(symbol)) worth.set(symbol, share * (1 + this.#relevanceOf(symbol) / best) / 2);
      this.#names.add(this.steps.graph.nameOf(symbol));
    }
    for (const step of steps) {
      if (!all.some(({ from, to }) => from === step.from && to === step.to)) all.push(step);
    }
  }

  /** Adds callees, the worthiest first. */
  #branch(maxFunctions: number): void {
    const { worth, steps } = this.#trace;
    const offers = [...worth].flatMap(([symbol, own]) => this.#offers(symbol, own));
    while (worth.size < maxFunctions) {
      const offer = offers.sort((a, b) => a.worth - b.worth).pop();
      if (!offer || offer.worth < WEIGHTS.floor) return;
      if (worth.has(offer.step.to)) continue;
      worth.set(offer.step.to, offer.worth);
      steps.push(offer.step);
      offers.push(...this.#offers(offer.step.to, offer.worth));
    }
  }

  #offers(from: number, worth: number): { step: Step; worth: number }[] {
    const pulls = this.steps.out(from).map((step) => ({ step, pull: this.#pullOf(step) }))
      .sort((a, b) => b.pull - a.pull);
    const overrides = pulls.filter(({ step }) => step.kind === "override");
    // A function that only delegates, or is only declared, hands its worth on.
    const isRelay = lengthOf(this.steps.graph, from) <= MAX_RELAY_LINES;
    const shareOf = (step: Step, pull: number) => {
      if (step.kind !== "override") {
        return isRelay
          ? WEIGHTS.relay * Math.sqrt(pull && pull / pulls[0].pull)
          : WEIGHTS.decay * Math.sqrt(Math.min(1, pull / WEIGHTS.fullPull));
      }
      // Among many overrides, one is told only as far as it stands out.
      const next = overrides[MAX_IMPLEMENTATIONS]?.pull ?? 0;
      return WEIGHTS.relay * Math.max(0, pull - next) / overrides[0].pull *
        (isRelay ? 1 : WEIGHTS.decay);
    };
    return pulls.map(({ step, pull }) => ({ step, worth: worth * shareOf(step, pull) }));
  }

  /** High for a callee that matches the question, does real work, and serves few others. */
  #pullOf({ to, kind }: Step): number {
    const below = this.steps.out(to).reduce(
      (most, step) => Math.max(most, this.#relevanceOf(step.to)),
      0,
    );
    // A guess is worth following only for what it matches.
    const match = (kind === "guess" ? 0 : WEIGHTS.unmatched) + this.#relevanceOf(to) +
      WEIGHTS.lookahead * below;
    if (kind === "override") return match + +this.#isOwnerUsed(to);
    const spread = Math.max(1, Math.log2(this.steps.usersOf(to).own) / 2.5);
    return match * TRUST[kind] ** 2 * this.#workOf(to) ** 2 / spread;
  }

  /** From 0 to 1, by its length and its calls. */
  #workOf(symbol: number): number {
    const size = lengthOf(this.steps.graph, symbol) + 3 * this.steps.out(symbol).length;
    return Math.min(1, Math.log1p(size) / Math.log(FULL_WORK_LINES));
  }

  /** Whether a function of the trace names a method's type, which makes that the one to run. */
  #isOwnerUsed(method: number): boolean {
    const { graph } = this.steps;
    const owner = titleOf(graph, method).split(".").at(-2);
    return this.#trace.worth.keys().some((symbol) => {
      if (!this.#namesUsed.has(symbol)) {
        this.#namesUsed.set(symbol, new Set(graph.edgesFrom(symbol).map(({ name }) => name)));
      }
      return this.#namesUsed.get(symbol)!.has(owner!);
    });
  }

  /** Adds callers above a function, up to an entry point, a public interface or a registration. */
  #climb(top: number): void {
    const { worth, steps } = this.#trace;
    for (let n = 0; n < MAX_STEPS_UP && !this.#isEntry(top); n++) {
      const { own, aside } = this.steps.usersOf(top);
      if (aside >= MIN_PUBLIC_USES && aside > own || steps.some(({ to }) => to === top)) return;
      if (this.#registers(top, steps)) return;
      const isCalled = own > 0 || this.steps.into(top).length > 0;
      const callers = isCalled || n > 0 ? this.#callers(top) : this.steps.guessedInto(top);
      const below = new Set([top]);
      for (const one of below) for (const { from, to } of steps) if (from === one) below.add(to);
      const appeal = ({ from, kind }: Step) =>
        TRUST[kind] * (WEIGHTS.unmatched + this.#relevanceOf(from) + +worth.has(from) +
          (this.#isEntry(from) ? WEIGHTS.entry : 0));
      const [step] = callers.filter(({ from }) => !below.has(from))
        .sort((a, b) => appeal(b) - appeal(a));
      if (!step) return;
      steps.push(step);
      if (worth.has(step.from)) return;
      const kept = WEIGHTS.decay * (1 + this.#relevanceOf(step.from)) / 2;
      worth.set(step.from, worth.get(top)! * kept);

      top = step.from;
    }
  }

  /** The best function may be called from elsewhere too, itself or through what it overrides. */
  #addOtherWayIn(): void {
    const { worth, steps } = this.#trace;
    if (worth.size === 0) return;
    const [best] = [...worth].reduce((a, b) => b[1] > a[1] ? b : a);
    const called = steps.find(({ to, kind }) => to === best && kind === "override")?.from ?? best;
    if (!steps.some(({ to }) => to === called)) return;
    const others = this.#callers(called).filter(({ from, kind }) =>
      kind === "call" && !worth.has(from)
    );
    if (others.length === 0 || others.length > MAX_OTHER_CALLERS) return;
    const [step] = others.sort((a, b) => this.#relevanceOf(b.from) - this.#relevanceOf(a.from));
    steps.push(step);
    worth.set(step.from, worth.get(called)! * WEIGHTS.decay / 2);
    this.#climb(step.from);
  }

  #callers(symbol: number): Step[] {
    if (this.steps.usersOf(symbol).own > HUB_CALLERS) return [];
    const all = this.steps.into(symbol);
    const { graph } = this.steps;
    // The overrides of a method often pass the call on to it. They are not where it starts.
    const others = all.filter(({ from, kind }) =>
      kind === "override" || graph.nameOf(from) !== graph.nameOf(symbol)
    );
    const isBase = this.steps.out(symbol).some(({ kind }) => kind === "override");
    return (isBase && others.length ? others : all).filter(({ from }) =>
      all.length <= MAX_CALLERS || this.#relevanceOf(from) > 0.5
    );
  }

  /**
   * Whether a function is there only for passing on a callback. How it is reached is another
   * story.
   */
  #registers(symbol: number, steps: readonly Step[]): boolean {
    const step = steps.find(({ from }) => from === symbol);
    return step?.kind === "reference" && this.#relevanceOf(symbol) <= this.#relevanceOf(step.to);
  }

  #isEntry(symbol: number): boolean {
    return this.steps.graph.has(symbol, Flag.Entry);
  }

  #relevanceOf(symbol: number): number {
    return this.#relevance.get(symbol) ?? 0;
  }

  /** Those of the question. */
  #termsInName(symbol: number): number[] {
    if (!this.#termsByName.has(symbol)) {
      const terms = wordsOf(this.steps.graph.localName(symbol)).flatMap(termsOf);
      this.#termsByName.set(symbol, terms.filter((term) => this.#terms.has(term)));
    }
    return this.#termsByName.get(symbol)!;
  }
}

function ownScoreOf({ score, parts }: Hit): number {
  let [own, all] = [0, 0];
  for (const { signal, points } of parts) {
    if (signal !== "prior") all += points;
    if (OWN_SIGNALS.has(signal)) own += points;
  }
  return own * score / all;
}

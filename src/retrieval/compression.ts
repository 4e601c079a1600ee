/** Makes a working set fit a budget, by passes that each give up more than the one before. */
import { RISKS } from "../graph/risk.ts";
import { type CountTokens, largestFitting } from "./tokens.ts";
import { markdownOf, type Member, type Selection } from "./working_set.ts";

type Fits = (members: Member[]) => boolean;
/** Passes by name, in order. The last one makes any set fit. */
type Scale = Record<string, (members: Member[], fits: Fits) => Member[]>;

const isLow = (member: Member) => member.risk_level === "low";

/** For shared retrieval. */
export const SHARED_SCALE: Scale = {
  none: (members) => members,
  drop_calls: (members) => members.map((one) => isLow(one) ? { ...one, calls: [] } : one),
  drop_low_summaries: (members) =>
    members.map((one) => isLow(one) ? { ...one, summary: null } : one),
  drop_low_risk(members, fits) {
    const important = members.toSorted((a, b) =>
      +b.isLeading - +a.isLeading || +(b.isLeading && b.isNamed) - +(a.isLeading && a.isNamed) ||
      byImportance(a, b)
    );
    const kept = new Set(longestStart(important, (some) => fits(inOrder(members, new Set(some)))));
    return inOrder(members, kept);
  },
};

/** For `POST /working-set`. */
export const WORKING_SET_SCALE: Scale = {
  none: (members) => members,
  drop_low_risk: (members) =>
    members.filter((one) => !isLow(one) || one.callers > 0 || one.isLeading && one.isNamed),
  signatures_only: (members) =>
    members.map((one) => ({ ...one, summary: null, fileSummary: null, calls: [] })),
  symbols_only: (members, fits) =>
    longestStart(members.map((one) => ({ ...one, signature: null })), fits),
};

/** For `POST /retrieve`, which keeps the best symbols whole. */
export const BEST_FIRST_SCALE: Scale = { cut: longestStart };

/** Applies passes until the set fits, and names the last. */
export function compress(
  members: Member[],
  scale: Scale,
  maxTokens: number,
  count: CountTokens,
): Selection {
  const cost = (some: Member[]) => count(markdownOf(some));
  const tokensBefore = cost(members);
  const selection = { members, compression: "", tokens: tokensBefore, tokensBefore };
  for (const [name, pass] of Object.entries(scale)) {
    const before = selection.members;
    selection.members = pass(before, (some) => cost(some) <= maxTokens);
    selection.compression = name;
    if (selection.members !== before) selection.tokens = cost(selection.members);
    if (selection.tokens <= maxTokens) break;
  }
  return selection;
}

/** Higher risk first, then more callers. */
export function byImportance(
  a: Pick<Member, "risk_level" | "callers">,
  b: Pick<Member, "risk_level" | "callers">,
): number {
  const level = (risk: string) => RISKS.findIndex((one) => one === risk);
  return level(b.risk_level) - level(a.risk_level) || b.callers - a.callers;
}

function longestStart(members: Member[], fits: Fits): Member[] {
  return fits(members)
    ? members
    : members.slice(0, largestFitting(members.length, (n) => fits(members.slice(0, n))));
}

function inOrder(members: Member[], kept: Set<Member>): Member[] {
  return members.filter((member) => kept.has(member));
}

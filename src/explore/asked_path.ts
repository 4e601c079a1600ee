/** The call path that a question asks for, for answers that take no guesses. */
import type { View } from "../operations/service.ts";
import { definitionsOf } from "./names.ts";
import { pathsBetween } from "./paths.ts";
import { readQuestion } from "./question.ts";
import { Steps } from "./steps.ts";

/** The functions from A to B in "how does A reach B". Empty for any other query. */
export function askedPath(view: View, query: string): number[] {
  const question = readQuestion(query);
  if (question.kind !== "flow" || !question.ends) return [];
  const [starts, ends] = question.ends.map((name) => definitionsOf(view, name));
  if (ends.length === 0) return [];
  const { steps } = pathsBetween(new Steps(view.graph, false), starts, ends);
  if (steps.some(({ kind }) => kind === "guess")) return [];
  return [...new Set(steps.flatMap(({ from, to }) => [from, to]))];
}

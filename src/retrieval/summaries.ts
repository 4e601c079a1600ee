/** What consumers have written about the code, as retrieval reads it. */
import type { SummaryLevel } from "../store/records/rows.ts";

/** By a symbol's id, a file's path or a service's name; the repository's target is empty. */
export type Summaries = (level: SummaryLevel, target: string) => string | undefined;

export const NO_SUMMARIES: Summaries = () => undefined;

/** The verifier's steps, and what passes between the program and the process that runs them. */
import { ServiceError } from "../errors.ts";
import type { Failure } from "./failures.ts";

export const STEPS = [
  "dependency",
  "lint",
  "type_check",
  "test",
  "static_analysis",
  "smoke",
] as const;
export const STATUSES = ["pass", "fail", "skip", "error"] as const;
export const MAX_FILES = 10_000;

export type Step = typeof STEPS[number];
export type Status = typeof STATUSES[number];

/** All that the sandboxed program can ask for. Paths are relative to `root`. */
export interface CheckRequest {
  root: string;
  steps: Step[];
  files: string[];
  /** Files that a change has deleted. They tell which projects to check. */
  removed: string[];
  tests: string[];
  /** Files that a change may have broken without touching them. Their types are checked too. */
  users: string[];
}

/** One start of one tool, or the reason why there was none. */
export interface Run {
  step: Step;
  tool: string;
  status: Status;
  isMissing: boolean;
  output: string;
  milliseconds: number;
  /** Where the paths in the output may start from, the likeliest first. */
  folders: string[];
  /** If they are known without reading the output. */
  failures?: Failure[];
}

const STEP_SECONDS = 120;
const SMOKE_SECONDS = 30;

export function secondsFor(step: Step): number {
  const text = Deno.env.get("REPOGRAPH_VERIFY_TIMEOUT") || String(STEP_SECONDS);
  if (!/^\d{1,6}(\.\d+)?$/.test(text) || Number(text) === 0) {
    throw new ServiceError(
      "bad_request",
      `REPOGRAPH_VERIFY_TIMEOUT is "${text}". It must be a number of seconds above 0`,
    );
  }
  return Math.min(Number(text), step === "smoke" ? SMOKE_SECONDS : Infinity);
}

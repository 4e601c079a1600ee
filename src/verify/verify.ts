/** Has a repository's own tools check some of its files, and records what came of it. */
import { recordVerification } from "../memory/tasks.ts";
import type { Call } from "../operations/service.ts";
import { requestChecks, requireChecks } from "../sandbox/checks.ts";
import { inSeconds, now } from "../time.ts";
import { overallStatus, stepResult } from "./results.ts";
import { describeFailures, isBad, type Verification } from "./schema.ts";
import { secondsFor, type Step, STEPS } from "./steps.ts";
import { refuseTooMany, type Targets, testsFor, usersLeftBehind } from "./targets.ts";

export interface VerifyOptions {
  steps?: readonly Step[] | null;
  symbols?: string[];
  task_id?: string | null;
}

/** Throws what would keep any check from running, so that a patch learns of it before it writes. */
export function requireVerifier(): void {
  requireChecks();
  secondsFor("test");
}

export async function verify(
  call: Call,
  root: string,
  targets: Targets,
  { steps: wanted, symbols = [], task_id }: VerifyOptions,
): Promise<Verification> {
  const started = performance.now();
  requireVerifier();
  refuseTooMany(targets);
  await call.service.store();
  const { files, removed } = targets;
  const names = STEPS.filter((name) => !wanted?.length || wanted.includes(name));
  const hasSubject = files.length + removed.length + symbols.length > 0;
  const tests = names.includes("test") && hasSubject
    ? await testsFor(call, root, targets, symbols)
    : [];
  const runs = await requestChecks(
    { root, steps: names, files, removed, tests, users: usersLeftBehind(targets) },
    call.service,
    call.options.signal,
  );
  const steps = names.map((name) => stepResult(name, runs, root));
  return {
    verification_id: `verify:${crypto.randomUUID()}`,
    task_id: task_id ?? null,
    repo_path: root,
    symbols_verified: symbols,
    files_verified: [...files, ...removed],
    overall_status: overallStatus(steps),
    duration_ms: Math.round(performance.now() - started),
    verified_at: inSeconds(now()),
    steps,
  };
}

/** The result is of use even if the records fail, and then says that it was not stored. */
export async function record(call: Call, verification: Verification): Promise<void> {
  const failures = verification.steps.filter(isBad).map((step) => ({
    step: step.name,
    message: describeFailures(step),
    file: step.failures[0]?.file,
  }));
  await call.ifRecordsWork(async () =>
    recordVerification(await call.records(), verification, failures)
  );
}

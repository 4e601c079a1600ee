/** Which programs a step starts for a request. */
import type { Step } from "../steps.ts";
import { go } from "./go.ts";
import { javascript } from "./javascript.ts";
import { python } from "./python.ts";
import { rust } from "./rust.ts";
import { has, type Job, type Work } from "./toolchain.ts";

const TOOLCHAINS = [python, javascript, go, rust];

/** A listed file that is not there is the `dependency` step's failure, and no other's. */
export function jobsFor(step: Step, work: Work): Job[] {
  const exists = (file: string) => has(work.root, file);
  const listed = [...new Set([...work.files, ...step === "type_check" ? work.users : []])];
  return TOOLCHAINS.flatMap(({ files: pattern, steps }) => {
    const own = (files: string[]) => files.filter((file) => pattern.test(file));
    return steps[step]?.({
      ...work,
      files: own(listed).filter(exists),
      removed: own(work.removed),
      tests: own(work.tests).filter(exists),
    }) ?? [];
  });
}

export function missingFiles({ root, files }: Work): string[] {
  return files.filter((file) =>
    TOOLCHAINS.some(({ files: pattern }) => pattern.test(file)) && !has(root, file)
  );
}

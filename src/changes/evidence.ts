/** What speaks for each test file, for one changed file. */
import type { Suite } from "./suite.ts";
import type { Signal } from "./weights.ts";

/** A reason is put into words only for the few tests that are listed. */
export interface Finding {
  value: number;
  reason?: () => string;
}

export type Findings = Partial<Record<Signal, Finding>>;

export class Evidence {
  /** By test file. */
  readonly findings = new Map<number, Findings>();

  constructor(readonly suite: Suite) {}

  add(signal: Signal, file: number, value: number, reason?: () => string): void {
    if (!this.suite.holds[file] || !value) return;
    if (!this.findings.has(file)) this.findings.set(file, {});
    this.findings.get(file)![signal] = { value, reason };
  }
}

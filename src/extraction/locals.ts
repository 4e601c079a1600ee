/**
 * Local variables, followed in source order. A use of a local is replaced by the expression that it
 * holds at that point, so locals never reach the linker and shadowing needs no further thought.
 */
import type { Expr, Expressions } from "./expressions.ts";

export interface Local {
  value: Expr;
  /** It has a declared type, which assignments do not change. */
  typed: boolean;
  /** It names a definition or an import, so using it is a reference to that. */
  alias: boolean;
}

interface Frame {
  locals: Map<string, Local> | undefined;
  /** Outer locals are out of reach. */
  closed: boolean;
}

export class Locals {
  #expr: Expressions;
  #frames: Frame[] = [{ locals: undefined, closed: true }];
  /** For each open branch, the values that the locals assigned in it had before. */
  #branches: Map<Local, Expr>[] = [];

  constructor(expr: Expressions, readonly onDeclare: (name: string) => void) {
    this.#expr = expr;
  }

  get inBlock(): boolean {
    return this.#frames.length > 1;
  }

  /** Runs `body` in a new block. */
  block<T>(body: () => T, closed = false): T {
    this.#frames.push({ locals: undefined, closed });
    try {
      return body();
    } finally {
      this.#frames.pop();
    }
  }

  /** Runs code that may not run: afterwards a local that it assigned holds either value. */
  branch<T>(body: () => T): T {
    const earlier = new Map<Local, Expr>();
    this.#branches.push(earlier);
    try {
      return body();
    } finally {
      this.#branches.pop();
      const outer = this.#branches.at(-1);
      for (const [local, value] of earlier) {
        local.value = this.#expr.either(value, local.value);
        if (outer && !outer.has(local)) outer.set(local, value);
      }
    }
  }

  /** Runs `body` with a local known to have a narrower type. */
  narrowed<T>(name: string, type: Expr, body: () => T): T {
    const local = this.find(name);
    if (!local || local.alias || !type) return body();
    const { value } = local;
    local.value = type;
    const result = body();
    if (local.value === type) local.value = value;
    return result;
  }

  declare(name: string, value: Expr, { typed = false, alias = false } = {}): void {
    if (!alias) this.onDeclare(name);
    (this.#frames.at(-1)!.locals ??= new Map()).set(name, { value, typed, alias });
  }

  assign(local: Local, value: Expr): void {
    if (local.typed) return;
    const earlier = this.#branches.at(-1);
    if (earlier && !earlier.has(local)) earlier.set(local, local.value);
    local.value = value;
  }

  find(name: string): Local | undefined {
    for (let i = this.#frames.length - 1;; i--) {
      const { locals, closed } = this.#frames[i];
      const local = locals?.get(name);
      if (local || closed) return local;
    }
  }

  /** As `find`, but in the innermost block only. */
  findHere(name: string): Local | undefined {
    return this.#frames.at(-1)!.locals?.get(name);
  }
}

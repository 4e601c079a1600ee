/**
 * A file is linked in an inquiry of its own, which remembers values for itself alone and notes the
 * tables and names that it consults. So its edges do not depend on what was linked before it, and
 * an edit can change them only through one of those tables and names.
 */
import { keyOf } from "./keys.ts";
import type { Program, Unit } from "./program.ts";
import type { Value } from "./values.ts";

/** Bases and imports that nest deeper are cut off. */
const MAX_NESTING = 60;
/** An inquiry's id leaves room for a role. */
export const ROLE_BITS = 7;

/** What a finished inquiry consulted, itself and through others. */
export interface Trail {
  keys: readonly number[];
  parts: readonly Trail[];
}

export class Inquiry {
  readonly keys = new Set<number>();
  readonly parts = new Set<Trail>();
  /** How many expressions are under way. */
  depth = 0;
  /** The outermost unfinished conclusion that it has leaned on, by its nesting. */
  leansOn = Infinity;
  /** The conclusions below it that hold only while that one is unfinished. */
  readonly ring: Conclusion<unknown>[] = [];
  height = 0;
  #names = new Set<string>();
  #lastName = "";
  #undo: { unit: Unit; expr: number; value: Value | undefined; stamp: number }[] = [];

  /** In one that `isProvisional`, tables are incomplete, so what is not found is not remembered. */
  constructor(readonly id: number, readonly nesting: number, readonly isProvisional: boolean) {}

  name(name: string): void {
    if (name !== this.#lastName) this.#names.add(this.#lastName = name);
  }

  /** Notes a remembered value that it replaces, for the inquiry around it to get back. */
  displace(unit: Unit, expr: number, value: Value | undefined, stamp: number): void {
    this.#undo.push({ unit, expr, value, stamp });
  }

  finish(): Trail {
    for (const { unit, expr, value, stamp } of this.#undo.reverse()) {
      unit.values[expr] = value;
      unit.stamps[expr] = stamp;
    }
    const keys = [...this.keys];
    for (const name of this.#names) keys.push(keyOf(name));
    return { keys, parts: [...this.parts] };
  }
}

/** Every key on a trail, sorted. */
export function keysOn(trail: Trail): Uint32Array {
  const keys = new Set<number>();
  const trails = new Set([trail]);
  for (const one of trails) {
    for (const key of one.keys) keys.add(key);
    for (const part of one.parts) trails.add(part);
  }
  return new Uint32Array(keys).sort();
}

/**
 * Something that all files share, such as a type's ancestors. It is worked out in an inquiry of its
 * own, so it is the same whoever asks first. In a ring, each member is kept only as it comes out
 * when the ring is entered through that member.
 */
export class Conclusion<T> {
  #value: T | undefined;
  #trail: Trail | undefined;
  #ring: readonly Conclusion<unknown>[] = [];
  #height = 0;
  /** While it or its ring is unfinished: its value so far, and the nesting of the ring's entry. */
  #draft: { value: T; nesting: number } | undefined;

  /** Undefined if it has to be worked out. */
  known({ inquiry }: Program): T | undefined {
    if (this.#draft) {
      inquiry.leansOn = Math.min(inquiry.leansOn, this.#draft.nesting);
      return this.#draft.value;
    }
    if (!this.#trail) return undefined;
    if (inquiry.nesting) {
      const isTooDeep = inquiry.nesting + this.#height > MAX_NESTING;
      if (isTooDeep || this.#ring.some((other) => other.#draft)) return undefined;
      inquiry.height = Math.max(inquiry.height, this.#height);
    }
    inquiry.parts.add(this.#trail);
    return this.#value;
  }

  /** `draft` is what those get who ask while `work` is under way. */
  reach(program: Program, draft: T, work: () => T): T {
    const outer = program.inquiry;
    if (outer.nesting >= MAX_NESTING) {
      outer.leansOn = 1;
      return draft;
    }
    const inner = program.begin(outer.nesting + 1, true);
    this.#draft = { value: draft, nesting: inner.nesting };
    let value: T | undefined;
    let trail: Trail;
    try {
      value = work();
    } finally {
      program.inquiry = outer;
      outer.parts.add(trail = inner.finish());
      outer.height = Math.max(outer.height, inner.height + 1);
      if (value === undefined || inner.leansOn >= inner.nesting) {
        for (const member of [this, ...inner.ring]) member.#draft = undefined;
      }
    }
    if (inner.leansOn < inner.nesting) {
      outer.leansOn = Math.min(outer.leansOn, inner.leansOn);
      this.#draft = { value, nesting: inner.leansOn };
      for (const member of [this, ...inner.ring]) {
        member.#draft!.nesting = inner.leansOn;
        outer.ring.push(member);
      }
    } else {
      this.#value = value;
      this.#trail = trail;
      this.#ring = inner.ring;
      this.#height = inner.height + 1;
    }
    return value;
  }
}

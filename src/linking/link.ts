/** Links the files of one family: each use of a name becomes an edge, resolved or not. */
import type { Emit } from "../graph/edges.ts";
import { withinStack } from "./evaluate.ts";
import { linkHierarchy } from "./hierarchy.ts";
import { keysOn } from "./inquiry.ts";
import { type Offer, offersOf } from "./offers.ts";
import { FINAL_ROUND } from "./placement.ts";
import { PRELUDE, type Program, type Unit } from "./program.ts";
import { linkDeclarations, linkSites } from "./sites.ts";
import { linkVariants } from "./variants.ts";

/**
 * Enters the offers of some files and of the prelude in the program's index, which must have those
 * of all other files. Yields after each step, so that the caller can let other work run.
 */
export function* declareFiles(program: Program, files: readonly number[]): Generator<void> {
  let pending = [PRELUDE, ...files];
  for (let round = 0; round < FINAL_ROUND; round++) {
    for (const file of pending) {
      for (const offer of offersIn(program.unit(file), round)) program.offers.add(offer);
      yield;
    }
    pending = pending.filter((file) =>
      program.unit(file).scopes.some(({ placement }) => placement && placement.round > round)
    );
  }
}

/** All that a file offers, by round. */
export function allOffers(unit: Unit): Offer[] {
  const rounds = unit.scopes.some(({ placement }) => placement) ? FINAL_ROUND : 1;
  return Array.from({ length: rounds }, (_, round) => offersIn(unit, round)).flat();
}

function offersIn(unit: Unit, round: number): Offer[] {
  unit.program.round = round + 1;
  const offers = offersOf(unit, round);
  unit.program.round = FINAL_ROUND;
  return offers;
}

/** Emits a file's edges, which are the same whatever was linked before. Returns what they rest on. */
export function linkFile(unit: Unit, emit: Emit): Uint32Array {
  const inquiry = unit.program.begin(0, false);
  linkSites(unit, emit);
  for (const link of [linkDeclarations, linkHierarchy, linkVariants]) {
    withinStack(unit, () => link(unit, emit));
  }
  // Its offers must be looked at again if an extension may belong elsewhere.
  for (const { placement } of unit.scopes) placement?.holds();
  return keysOn(inquiry.finish());
}

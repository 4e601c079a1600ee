/** Which symbols differ between two versions of a file. */
import { categoryOf } from "../extraction/facts.ts";
import type { Outline } from "./outline.ts";
import { compareSignatures, type SignatureChange } from "./signatures.ts";

export interface SymbolChange {
  /** Its numbers in the two outlines. It lacks one if it was added or removed. */
  before: number | undefined;
  after: number | undefined;
  /** Only comments or blank space differ. */
  isCosmetic: boolean;
  signatures?: SignatureChange;
  /** The lines that only one version has, trimmed. */
  newLines: string[];
  oldLines: string[];
}

/**
 * A symbol is compared by its own lines, so a class has not changed because a method has, and
 * nothing has changed because it has moved. The module stands for the lines outside definitions.
 */
export function compareSymbols(
  before: Outline | undefined,
  after: Outline | undefined,
): SymbolChange[] {
  const [olds, news] = [before, after].map(byName);
  return [...new Set([...news.keys(), ...olds.keys()])].flatMap((name) =>
    pairNamesakes(before, olds.get(name) ?? [], after, news.get(name) ?? [])
  ).map(([old, fresh]) => {
    const oldCode = old === undefined ? [] : before!.codeOf(old);
    const newCode = fresh === undefined ? [] : after!.codeOf(fresh);
    const isKept = old !== undefined && fresh !== undefined;
    return {
      before: old,
      after: fresh,
      isCosmetic: isKept && oldCode.join("\n") === newCode.join("\n"),
      signatures: isKept
        ? compareSignatures(before!.signatureOf(old), after!.signatureOf(fresh))
        : undefined,
      newLines: without(newCode, oldCode),
      oldLines: without(oldCode, newCode),
    };
  }).sort((a, b) => (a.after ?? Infinity) - (b.after ?? Infinity) || a.before! - b.before!);
}

function byName(outline: Outline | undefined): Map<string, number[]> {
  return Map.groupBy(outline?.names.keys() ?? [], (symbol) => outline!.names[symbol]);
}

type Pair = [before: number | undefined, after: number | undefined];

/** Overloads pair by their text, then by their signature, then in order. Equal ones are left out. */
function pairNamesakes(
  before: Outline | undefined,
  olds: number[],
  after: Outline | undefined,
  news: number[],
): Pair[] {
  const likenesses = [
    (outline: Outline, symbol: number) => outline.textOf(symbol).join("\n"),
    (outline: Outline, symbol: number) =>
      outline.signatureOf(symbol)?.parts[1] ?? outline.kindOf(symbol),
    (outline: Outline, symbol: number) => categoryOf(outline.kindOf(symbol)),
    () => "",
  ];
  const pairs: Pair[] = [];
  for (const keyOf of likenesses) {
    if (olds.length === 0 || news.length === 0) break;
    const waiting = Map.groupBy(olds.toReversed(), (symbol) => keyOf(before!, symbol));
    news = news.filter((fresh) => {
      const old = waiting.get(keyOf(after!, fresh))?.pop();
      if (old !== undefined && keyOf !== likenesses[0]) pairs.push([old, fresh]);
      return old === undefined;
    });
    olds = [...waiting.values()].flat().sort((a, b) => a - b);
  }
  return [
    ...pairs,
    ...olds.map((old): Pair => [old, undefined]),
    ...news.map((fresh): Pair => [undefined, fresh]),
  ];
}

function without(lines: readonly string[], others: readonly string[]): string[] {
  const counts = new Map<string, number>();
  for (const line of others) counts.set(line.trim(), (counts.get(line.trim()) ?? 0) + 1);
  return lines.map((line) => line.trim()).filter((line) => {
    const count = counts.get(line) ?? 0;
    if (count) counts.set(line, count - 1);
    return !count;
  });
}

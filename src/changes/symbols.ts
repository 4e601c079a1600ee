/** Which symbols differ between two versions of a file. */
import { categoryOf, Special } from "../extraction/facts.ts";
import type { Outline, Signature } from "./outline.ts";
import { compareSignatures, type SignatureChange } from "./signatures.ts";

type Side = "before" | "after";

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
  // The order of fields and variants is that of arguments, of memory, or of values.
  const isReordered = (old: number, fresh: number) => {
    const [was, is] = [new Set(before!.fields.get(old)), new Set(after!.fields.get(fresh))];
    return [...was].filter((name) => is.has(name)).join() !==
      [...is].filter((name) => was.has(name)).join();
  };
  return [...new Set([...news.keys(), ...olds.keys()])].flatMap((name): Pair[] => {
    const [was = [], is = []] = [olds.get(name), news.get(name)];
    return was.length === 1 && is.length === 1 && isReordered(was[0], is[0])
      ? [[was[0], is[0]]]
      : pairNamesakes(before, was, after, is);
  }).map(([old, fresh]) => {
    const oldCode = old === undefined ? [] : before!.codeOf(old);
    const newCode = fresh === undefined ? [] : after!.codeOf(fresh);
    const isKept = old !== undefined && fresh !== undefined;
    return {
      before: old,
      after: fresh,
      isCosmetic: isKept && oldCode.join("\n") === newCode.join("\n") && !isReordered(old, fresh),
      signatures: isKept ? signaturesOf(before!, old, after!, fresh) : undefined,
      newLines: without(newCode, oldCode),
      oldLines: without(oldCode, newCode),
    };
  }).sort((a, b) => (a.after ?? Infinity) - (b.after ?? Infinity) || a.before! - b.before!);
}

/** Gives a function that has gone to another file the change of its signature. */
export function followMoves(
  files: readonly { outlines: Record<Side, Outline | undefined>; symbols: SymbolChange[] }[],
): void {
  const [removed, added] = (["before", "after"] as const).map((side) =>
    Map.groupBy(
      files.flatMap(({ outlines, symbols }) =>
        symbols.filter((one) =>
          one[side] && one[side === "after" ? "before" : "after"] === undefined
        )
          .map((change) => ({ change, outline: outlines[side]!, symbol: change[side]! }))
      ),
      ({ outline, symbol }) => outline.names[symbol],
    )
  );
  for (const [name, [fresh, ...namesakes]] of added) {
    const [old, ...others] = removed.get(name) ?? [];
    if (!old || namesakes.length + others.length) continue;
    fresh.change.signatures = signaturesOf(old.outline, old.symbol, fresh.outline, fresh.symbol);
  }
}

/** A method that becomes a property is used in another way, and so is the reverse. */
function signaturesOf(
  before: Outline,
  old: number,
  after: Outline,
  fresh: number,
): SignatureChange | undefined {
  const [was, is] = [before.signatureOf(old), after.signatureOf(fresh)];
  if (!was && !is) return undefined;
  const asProperty = (outline: Outline, symbol: number): Signature | undefined =>
    outline.kindOf(symbol) === "property"
      ? { text: `property ${outline.nameOf(symbol)}`, parts: ["property", "", ""], parameters: [] }
      : undefined;
  return compareSignatures(was ?? asProperty(before, old), is ?? asProperty(after, fresh));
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

/** The names that a file binds no more, or not as openly. Its imports are among them. */
export function namesLost(before: Outline | undefined, after: Outline | undefined): string[] {
  if (!before || !after) return [];
  const [olds, news] = [before, after].map(({ facts: { bindings, strings } }) =>
    Array.from(
      bindings.name,
      (name, row) => `${strings.text.all[name]} ${bindings.visibility[row]} ${bindings.flags[row]}`,
    )
  );
  return without(olds, news).map((binding) => binding.split(" ")[0].replace(Special.Listed, ""));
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

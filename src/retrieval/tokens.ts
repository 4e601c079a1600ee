/** Counts o200k tokens. Only what needs the vocabulary loads it. */

export type CountTokens = (text: string) => number;

/** Merging is quadratic in the length of an unbroken run, so longer runs are counted in pieces. */
const PIECE = /[^]{1,1000}/gu;

export async function loadTokenCounter(): Promise<CountTokens> {
  const { countTokens: count } = await import("./o200k.ts");
  return (text) => {
    const hasLongRun = text.length > 1000 &&
      text.split(/(\s+)/).some(({ length }) => length > 1000);
    return hasLongRun
      ? text.match(PIECE)!.reduce((sum, piece) => sum + count(piece) + 1, 0)
      : count(text);
  };
}

/** The longest start of the text that fits. */
export function truncate(text: string, maxTokens: number, count: CountTokens): string {
  if (text.length <= maxTokens * 20 && count(text) <= maxTokens) return text;
  const characters = [...text.slice(0, maxTokens * 20)];
  const length = largestFitting(
    characters.length,
    (n) => count(characters.slice(0, n).join("")) <= maxTokens,
  );
  return characters.slice(0, length).join("");
}

/** The largest n up to `limit` that fits, by bisection; 0 if none does. */
export function largestFitting(limit: number, fits: (n: number) => boolean): number {
  let [low, high] = [0, limit];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (fits(middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}

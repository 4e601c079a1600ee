/**
 * Path patterns with `*`, `?` and `**`. They come from the repository, so they are not turned into
 * regular expressions, which a few stars would make backtrack for hours.
 */

/** A pattern's parts between slashes. A backslash makes the next character plain. */
export type Glob = readonly string[];

export function hasWildcard(part: string): boolean {
  return /[*?\\]/.test(part);
}

export function matchesGlob(glob: Glob, names: readonly string[]): boolean {
  return matches(glob, names, "**", matchesName);
}

function matchesName(part: string, name: string): boolean {
  if (!hasWildcard(part)) return part === name;
  return matches(
    part.match(/\\?./gsu)!,
    [...name],
    "*",
    (wanted, character) => wanted === "?" || wanted.replace(/^\\/, "") === character,
  );
}

/** On a mismatch only the last `star` takes one more item, which is enough. */
function matches(
  pattern: readonly string[],
  items: readonly string[],
  star: string,
  fits: (wanted: string, item: string) => boolean,
): boolean {
  let [at, lastStar, afterStar] = [0, -1, 0];
  for (let item = 0; item < items.length;) {
    if (pattern[at] === star) [lastStar, afterStar] = [at++, item];
    else if (at < pattern.length && fits(pattern[at], items[item])) [at, item] = [at + 1, item + 1];
    else if (lastStar >= 0) [at, item] = [lastStar + 1, ++afterStar];
    else return false;
  }
  return pattern.slice(at).every((rest) => rest === star);
}

/** Symbol ids: the module's dotted path, then each enclosing definition. */
import { Flag } from "../extraction/facts.ts";
import { withoutExtension } from "../paths.ts";
import type { SnapshotDraft } from "./build.ts";

export function moduleId(path: string): string {
  return withoutExtension(path).replace(/\/__init__$/, "").replaceAll("/", ".");
}

/**
 * Gives `~2`, `~3`… to ids that collide. Definitions come before prototypes, and otherwise the
 * order is that of the source, so only adding or removing a namesake can change a suffix.
 */
export function assignIds({ symbols: { id, flags } }: SnapshotDraft): void {
  const counts = new Map<string, number>();
  for (const wanted of [0, Flag.Declaration]) {
    for (let symbol = 0; symbol < id.length; symbol++) {
      if (!id[symbol] || (flags[symbol] & Flag.Declaration) !== wanted) continue;
      const count = (counts.get(id[symbol]) ?? 0) + 1;
      counts.set(id[symbol], count);
      if (count > 1) id[symbol] += `~${count}`;
    }
  }
}

export function withoutSuffix(id: string): string {
  return id.replace(/~\d+$/, "");
}

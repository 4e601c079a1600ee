/** Who owns a file, by GitHub's rules for CODEOWNERS. */
import { entryAt } from "../indexing/manifest.ts";
import type { View } from "../operations/service.ts";
import { type Glob, hasWildcard, matchesGlob } from "./globs.ts";
import { perGraph } from "./memo.ts";

/** Only the first that exists counts. */
const PLACES = [".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"];
const OWNER = /^(@[\w.-]+(\/[\w.-]+)?|[^@\s]+@[^@\s]+)$/;
/** Negation, character ranges and an escaped `#`, which GitHub rejects. */
const UNSUPPORTED = /^!|^\\#|(?<!\\)[[\]]/;

export interface OwnerRule {
  line: number;
  pattern: string;
  owners: string[];
}

/** As they are written. The file need not exist. */
export function ownersOf(view: View, path: string): string[] {
  return ownershipOf(view).ruleFor(path)?.owners ?? [];
}

export const ownershipOf: (view: View) => Ownership = perGraph(({ graph, manifest, sources }) => {
  const path = PLACES.find((place) => entryAt(manifest, place));
  const file = path === undefined ? undefined : graph.fileNumber(path);
  return new Ownership(file === undefined ? "" : sources(file).source, path);
});

export class Ownership {
  readonly invalidLines: number[] = [];
  /** By a name that every path of the rule holds, so that a path is not tried against all rules. */
  #rules = new Map<string, { rule: OwnerRule; glob: Glob }[]>();

  constructor(text: string, readonly path?: string) {
    for (const [index, line] of text.normalize().split("\n").entries()) {
      const words: string[] = line.match(/(?:\\.|\S)+/g) ?? [];
      const comment = words.findIndex((word) => word.startsWith("#"));
      const [pattern, ...owners] = comment < 0 ? words : words.slice(0, comment);
      if (pattern === undefined) continue;
      if (UNSUPPORTED.test(pattern) || !owners.every((owner) => OWNER.test(owner))) {
        this.invalidLines.push(index + 1);
      } else this.#add({ line: index + 1, pattern, owners: [...new Set(owners)] });
    }
  }

  /** The last that matches. */
  ruleFor(path: string): OwnerRule | undefined {
    const names = path.normalize().split("/");
    let last: OwnerRule | undefined;
    for (const key of new Set([...names, ""])) {
      last = this.#rules.get(key)?.findLast(({ rule, glob }) =>
        rule.line > (last?.line ?? 0) && matchesGlob(glob, names)
      )?.rule ?? last;
    }
    return last;
  }

  #add(rule: OwnerRule): void {
    const glob = globOf(rule.pattern);
    const key = glob.findLast((part) => !hasWildcard(part)) ?? "";
    if (!this.#rules.has(key)) this.#rules.set(key, []);
    this.#rules.get(key)!.push({ rule, glob });
  }
}

function globOf(pattern: string): Glob {
  const parts = pattern.split("/").filter(Boolean);
  // A slash alone names no file or folder.
  if (parts.length === 0) return [];
  const isAnchored = pattern.slice(0, -1).includes("/");
  const isFolder = pattern.endsWith("/") || parts.at(-1) === "**";
  // Unlike in .gitignore, `docs/*` stops at the files that are directly in the folder.
  const below = isFolder ? ["*", "**"] : parts.at(-1) === "*" ? [] : ["**"];
  return [...isAnchored ? [] : ["**"], ...parts, ...below];
}

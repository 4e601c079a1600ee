/** Compares the disk with a manifest. */
import { join } from "node:path";
import { type FoundFile, lookAt } from "./discovery.ts";
import { type Entry, type Manifest, trustedStamp } from "./manifest.ts";
import { bytesAt } from "./sources.ts";
import { hashOf } from "./text.ts";

/** Sorted by path: for each file its entry if that still holds, or else what was found. */
export type Survey = readonly (Entry | FoundFile)[];

export function isEntry(item: Entry | FoundFile): item is Entry {
  return !("changedAt" in item);
}

/** `suspects` are read even if their timestamps say that they are unchanged. */
export function surveyAll(
  root: string,
  found: readonly FoundFile[],
  manifest: Manifest,
  suspects: ReadonlySet<string>,
): Survey {
  let at = 0;
  return found.map((file) => {
    while (at < manifest.length && manifest[at].path < file.path) at++;
    const entry = manifest[at];
    if (entry?.path !== file.path) return file;
    const isTrusted = entry.stamp && entry.stamp === file.stamp && !suspects.has(file.path);
    return isTrusted ? entry : byContent(root, file, entry);
  });
}

/** Looks only at some files of the manifest. Undefined if one is gone, which takes a listing. */
export function surveySome(
  root: string,
  manifest: Manifest,
  written: ReadonlySet<string>,
  isInDoubt: (path: string) => boolean,
): Survey | undefined {
  const survey = [];
  for (const entry of manifest) {
    const isWritten = written.has(entry.path);
    if (!isWritten && !isInDoubt(entry.path)) {
      survey.push(entry);
      continue;
    }
    const file = lookAt(root, entry.path);
    if (!file) return undefined;
    survey.push(!isWritten && entry.stamp === file.stamp ? entry : byContent(root, file, entry));
  }
  return survey;
}

function byContent(root: string, file: FoundFile, entry: Entry): Entry | FoundFile {
  const stamp = trustedStamp(file, Date.now());
  const bytes = file.skipped || entry.hash === undefined
    ? undefined
    : bytesAt(join(root, file.path));
  const isSame = file.skipped
    ? file.skipped === entry.skipped
    : bytes && entry.hash === hashOf(bytes);
  return !isSame ? file : stamp === entry.stamp ? entry : { ...entry, stamp };
}

/** How many files differ. Each that is new, changed or gone counts once. */
export function countChanges(survey: Survey, manifest: Manifest): number {
  const changed = survey.filter((item) => !isEntry(item));
  if (changed.length === 0) return manifest.length - survey.length;
  const present = new Set(survey.map(({ path }) => path));
  return changed.length + manifest.filter(({ path }) => !present.has(path)).length;
}

/**
 * Reads a unified diff as git, diff and models write it. Models miscount lines, leave out numbers,
 * drop the space of an empty line and put prose around it, so the counts only settle doubts.
 */
import { Buffer } from "node:buffer";
import { ServiceError } from "../errors.ts";
import type { Edit, Hunk } from "./edit.ts";

const NO_FILE = /^(\/dev\/null|nul)$/i;
const HUNK = /^@@+ *-(\d+)(?:,(\d+))? +\+\d+(?:,(\d+))?/;
const QUOTED = String.raw`"(?:[^"\\]|\\.)*"`;
const ESCAPES: Record<string, string> = {
  a: "\x07",
  b: "\b",
  t: "\t",
  n: "\n",
  v: "\v",
  f: "\f",
  r: "\r",
};

/** A file's part of the diff. */
interface Section extends Pick<Edit, "action" | "isExecutable"> {
  old?: string;
  new?: string;
  isFromGit?: boolean;
  hunks: Hunk[];
}

/** `exists` tells whether `a/` and `b/` are folders of the repository, where a diff leaves it open. */
export function parseDiff(text: string, exists: (path: string) => boolean): Edit[] {
  // If the headers end in CR, the whole diff has been converted, and its CRs say nothing.
  const isConverted = /^(@@.*@@|\+\+\+ .*|diff --git .*)\r\n/m.test(text);
  const lines = text.replace(/^\uFEFF/, "").split(isConverted ? /\r?\n/ : "\n");
  const sections: Section[] = [];
  let [isAfterHunk, isFenced] = [false, false];
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at].trimEnd();
    let section = sections.at(-1);
    if (line.startsWith("diff --git ")) {
      sections.push({ ...gitNames(line.slice("diff --git ".length)), isFromGit: true, hunks: [] });
    } else if (isFileHeader(lines, at)) {
      const written = [lines[at], lines[++at]].map((one) => nameIn(one.slice(4)));
      const names = withoutPrefixes(written[0], written[1], exists);
      const isSameFile = section?.isFromGit && !section.hunks.length &&
        (!section.new ||
          [names.old, names.new, written[1]].some((name) =>
            name && section!.new!.endsWith(name) || name?.endsWith(section!.new!)
          ));
      if (!isSameFile) sections.push(section = { hunks: [] });
      if (!section!.new) Object.assign(section!, names);
      if (!names.old || !names.new) section!.action = names.old ? "delete" : "create";
      const next = lines.slice(at + 1, at + 4).find((one) => one.trim()) ?? "";
      const needsHunk = !section!.action || /^(\+|-(?!-- ))/.test(next);
      if (needsHunk && !next.startsWith("@@")) throw malformed(at, "no @@ line follows it");
    } else if (line.startsWith("@@")) {
      if (!section) throw malformed(at, "a hunk comes before any --- and +++ lines");
      const { hunk, end, isShort } = readHunk(lines, at);
      if (section.isFromGit && isShort && end === lines.length) {
        throw malformed(
          at,
          "the diff ends before this hunk has the lines that it counts. Is it cut off?",
        );
      }
      section.hunks.push(hunk);
      [at, isAfterHunk] = [end - 1, true];
      continue;
    } else if (/^(Binary files .* differ|GIT binary patch|diff --(cc|combined) .*)$/.test(line)) {
      throw malformed(at, "binary and combined diffs cannot be applied");
    } else if (/^(```|~~~)/.test(line) && (isFenced || !isAfterHunk)) isFenced = !isFenced;
    else if (isAfterHunk && line !== "--") {
      // Passing over it would apply half of a hunk.
      if (/^[+-]/.test(line)) {
        throw malformed(at, "a line above it lacks its leading space, + or -");
      }
      continue;
    } else if (section?.isFromGit && !section.hunks.length) readGitHeader(line, section, at);
    isAfterHunk = false;
  }
  if (sections.length) return merged(sections.map(editOf));
  throw new ServiceError(
    "bad_request",
    "The diff names no file. Each needs its lines --- a/PATH and +++ b/PATH, then @@ hunks",
  );
}

function malformed(at: number, reason: string): ServiceError {
  return new ServiceError("bad_request", `Cannot read line ${at + 1} of the diff: ${reason}`);
}

function isFileHeader(lines: string[], at: number): boolean {
  return lines[at].startsWith("--- ") && lines[at + 1]?.startsWith("+++ ");
}

function readGitHeader(line: string, section: Section, at: number): void {
  const [, key, value] =
    /^((?:rename|copy) (?:from|to)|(?:new file|deleted file|new) mode|index \S+) (.+)$/.exec(
      line,
    ) ?? [];
  if (!key) return;
  if (/ (from|to)$/.test(key)) {
    section.action = key.startsWith("rename") ? "rename" : "copy";
    section[key.endsWith("from") ? "old" : "new"] = nameIn(value);
    return;
  }
  if (!value.startsWith("100")) throw malformed(at, "links and submodules cannot be patched");
  if (key.includes("file")) section.action = key.startsWith("new") ? "create" : "delete";
  if (key.startsWith("new")) section.isExecutable = value === "100755";
}

/** Unquoted names may hold spaces, so they can be told apart only if they are the same. */
function gitNames(text: string): Pick<Section, "old" | "new"> {
  const middle = (text.length - 1) / 2;
  const halves = [text.slice(0, middle), text.slice(middle + 1)].map(nameIn);
  const [old, name] = halves[0] === halves[1]
    ? halves
    : halves.map((half) => half.replace(/^[^/]*\//, ""));
  return old === name ? { old, new: name } : {};
}

/** Without a date after it, or git's quoting. */
function nameIn(text: string): string {
  const quoted = new RegExp(`^${QUOTED}`).exec(text)?.[0];
  if (!quoted) return text.replace(/\t.*| \d{4}-\d\d-\d\d \d\d:\d\d.*/s, "").trim();
  const bytes = Buffer.from(quoted.slice(1, -1)).toString("latin1").replace(
    /\\(?:([0-7]{3})|(.))/g,
    (_, octal, letter) =>
      octal ? String.fromCharCode(parseInt(octal, 8)) : ESCAPES[letter] ?? letter,
  );
  return Buffer.from(bytes, "latin1").toString("utf8");
}

function withoutPrefixes(
  first: string,
  second: string,
  exists: (path: string) => boolean,
): Pick<Section, "old" | "new"> {
  const [old, name] = [first, second].map((one) => NO_FILE.test(one) ? undefined : one);
  const bare = (one: string | undefined) => one?.replace(/^[ab][\\/]/, "");
  const isPair = /^a[\\/]/.test(first) && /^b[\\/]/.test(second);
  // As `diff f f.new` writes them.
  if (old && name?.startsWith(`${old}.`) && exists(old)) return { old, new: old };
  if (!isPair && exists(name ?? old ?? "")) return { old: old && (name ?? old), new: name };
  // As `diff -r old new` writes them.
  const [below, other] = [old, name].map((one) => one?.replace(/^[^/]*\//, ""));
  if (below && below === other && !exists(old!) && exists(below)) return { old: below, new: below };
  // Two names without git's headers are a rename only if the first is there. Else it is a backup.
  const isBackup = old && name && (!exists(bare(old)!) || exists(bare(name)!));
  return { old: bare(isBackup ? name : old), new: bare(name) };
}

function readHunk(lines: string[], header: number): { hunk: Hunk; end: number; isShort: boolean } {
  const [, start, oldCount = "1", newCount = "1"] = HUNK.exec(lines[header]) ?? [];
  const left = { old: start ? Number(oldCount) : NaN, new: Number(newCount) };
  const hunk: Hunk = { start: undefined, lines: [], oldLacksEnd: false, newLacksEnd: false };
  let [end, certain] = [header + 1, 0];
  for (; end < lines.length && /^([ +\\-]|\r?$)/.test(lines[end]); end++) {
    const line = lines[end];
    const isCounted = left.old === 0 && left.new === 0;
    // Removing "-- x" and adding "++ y" looks like the next file's header.
    const isHeader = isFileHeader(lines, end) &&
      (lines[end + 2]?.startsWith("@@") ? left.old !== 1 || left.new !== 1 : !(left.old > 0));
    // A mail's signature.
    if (isHeader || isCounted && line === "-- ") break;
    if (line.startsWith("\\")) {
      const kind = hunk.lines.at(-1)?.[0];
      hunk.oldLacksEnd ||= kind !== "+";
      hunk.newLacksEnd ||= kind !== "-";
      continue;
    }
    const isBare = /^\r?$/.test(line);
    hunk.lines.push(isBare ? ` ${line}` : line);
    if (!isBare) certain = hunk.lines.length;
    if (line[0] !== "+") left.old--;
    if (line[0] !== "-") left.new--;
  }
  // Empty lines at the end only set the hunk apart from what follows.
  const blanks = hunk.lines.splice(certain).length;
  if (certain === 0) {
    throw malformed(header, "the hunk has no lines that start with a space, + or -");
  }
  // A hunk without old lines names the line before it.
  if (start) hunk.start = Math.max(0, Number(start) - (oldCount === "0" ? 0 : 1));
  // It stops in the middle of a change, and what it lacks is not just context.
  const isShort = hunk.lines.at(-1)![0] !== " " && left.old !== left.new &&
    Math.min(left.old, left.new) + blanks >= 0;
  return { hunk, end, isShort };
}

function editOf({ old, new: name, action, isExecutable, hunks }: Section): Edit {
  const path = name ?? old;
  if (!path) throw new ServiceError("bad_request", "A part of the diff does not name its file");
  const isMoved = old && name && old !== name;
  const isFromNothing = hunks.length === 1 && hunks[0].lines.every((line) => line[0] === "+") &&
    !hunks[0].start;
  return {
    path,
    action: action ?? (isMoved ? "rename" : isFromNothing ? undefined : "modify"),
    from: isMoved ? old : undefined,
    hunks,
    isExecutable,
  };
}

/** Models repeat a file's header before each of its hunks. */
function merged(edits: Edit[]): Edit[] {
  return [...Map.groupBy(edits, ({ path }) => path).values()].flatMap((same) =>
    same.every(({ action = "modify" }) => action === "modify")
      ? [{ ...same[0], hunks: same.flatMap(({ hunks }) => hunks!) }]
      : same
  );
}

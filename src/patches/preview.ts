/** The diff that a plan comes to, in git's form. */
import { skipReasonAt } from "../indexing/content.ts";
import { hideKeys, LIKELY_SECRET } from "../indexing/reading.ts";
import type { Content } from "./files.ts";
import { type Splice, splicesBetween } from "./hunks.ts";
import type { FileChange } from "./plan.ts";
import { readText, splitLines, type TextLine } from "./text_file.ts";

const CONTEXT = 3;

export interface Preview {
  diff: string;
  added: number;
  removed: number;
}

export function previewOf({ path, from = path, action, before, after }: FileChange): Preview {
  const [oldName, newName] = [quoted(`a/${from}`), quoted(`b/${path}`)];
  const [oldMode, newMode] = [before, after].map((one) =>
    (one?.mode ?? 0) & 0o100 ? "100755" : "100644"
  );
  const header = [
    `diff --git ${oldName} ${newName}`,
    ...!before ? [`new file mode ${newMode}`] : [],
    ...!after ? [`deleted file mode ${oldMode}`] : [],
    ...before && after && oldMode !== newMode ? [`old mode ${oldMode}`, `new mode ${newMode}`] : [],
    ...from !== path ? [`${action} from ${quoted(from)}`, `${action} to ${quoted(path)}`] : [],
  ];
  const [old, wanted] = [before, after].map(shownLines);
  const isText = old && wanted;
  const splices = isText
    ? splicesBetween(old, wanted, (a, b) => a.text === b.text && a.end === b.end)
    : [];
  const body = !isText || [from, path].some((name) => skipReasonAt(name, 0) === LIKELY_SECRET)
    ? [`Not shown: ${isText ? LIKELY_SECRET : "binary"}`]
    : splices.length
    ? [
      `--- ${before ? oldName : "/dev/null"}`,
      `+++ ${after ? newName : "/dev/null"}`,
      ...hunksOf(old, splices),
    ]
    : [];
  return {
    diff: `${[...header, ...body].join("\n")}\n`,
    added: splices.reduce((sum, { added }) => sum + added.length, 0),
    removed: splices.reduce((sum, { start, end }) => sum + end - start, 0),
  };
}

function shownLines(content: Content | undefined): TextLine[] | undefined {
  const file = readText(content?.bytes ?? new Uint8Array());
  if (!file) return undefined;
  const bom = file.encoding === "utf8" ? file.bom.toString() : "";
  return splitLines(hideKeys(bom + file.lines.map(({ text, end }) => text + end).join("")));
}

function quoted(name: string): string {
  return /["\\\t\n]/.test(name) ? JSON.stringify(name) : name;
}

function hunksOf(old: TextLine[], splices: Splice[]): string[] {
  const groups: Splice[][] = [];
  for (const [i, splice] of splices.entries()) {
    if (i === 0 || splice.start - splices[i - 1].end > 2 * CONTEXT) groups.push([]);
    groups.at(-1)!.push(splice);
  }
  const marked = (mark: string, lines: TextLine[]) =>
    lines.map(({ text, end }) =>
      mark + text + (end ? end === "\r\n" ? "\r" : "" : "\n\\ No newline at end of file")
    );
  const range = (start: number, count: number) => `${count ? start + 1 : start},${count}`;
  let shift = 0;
  return groups.flatMap((group) => {
    const first = Math.max(0, group[0].start - CONTEXT);
    const last = Math.min(old.length, group.at(-1)!.end + CONTEXT);
    const growth = group.reduce(
      (sum, { start, end, added }) => sum + added.length - (end - start),
      0,
    );
    const header = `@@ -${range(first, last - first)} +${
      range(first + shift, last - first + growth)
    } @@`;
    shift += growth;
    return [
      header,
      ...marked(" ", old.slice(first, group[0].start)),
      ...group.flatMap(({ start, end, added }, i) => [
        ...marked("-", old.slice(start, end)),
        ...marked("+", added),
        ...marked(" ", old.slice(end, group[i + 1]?.start ?? last)),
      ]),
    ];
  });
}

/** A file as lines that remember their bytes, so that an edit rewrites only the lines it touches. */
import { Buffer, isUtf8 } from "node:buffer";
import { ServiceError } from "../errors.ts";

type Encoding = "utf8" | "latin1" | "utf16le" | "utf16be";

export interface TextLine {
  text: string;
  /** Empty for a last line that has none. */
  end: string;
  /** Without the end. Undefined for a line that an edit adds. */
  bytes?: Buffer;
}

export interface TextFile {
  encoding: Encoding;
  bom: Buffer;
  lines: TextLine[];
}

const BOMS: [Encoding, Buffer][] = [
  ["utf8", Buffer.of(0xef, 0xbb, 0xbf)],
  ["utf16le", Buffer.of(0xff, 0xfe)],
  ["utf16be", Buffer.of(0xfe, 0xff)],
];

/** Undefined for a binary file. Lines are counted as the graph counts them. */
export function readText(content: Uint8Array): TextFile | undefined {
  const all = Buffer.from(content.buffer, content.byteOffset, content.length);
  const [marked, bom] = BOMS.find(([, mark]) => mark.equals(all.subarray(0, mark.length))) ??
    [undefined, Buffer.of()];
  const body = all.subarray(bom.length);
  const width = marked?.startsWith("utf16") ? 2 : 1;
  if (body.length % width) return undefined;
  // One character for each code unit, so that places in this text are places in the bytes.
  const units = decode(body, width === 2 ? marked! : "latin1");
  if (units.includes("\0")) return undefined;
  let at = 0;
  const lines = splitLines(units).map(({ text, end }) => {
    const bytes = body.subarray(at * width, (at + text.length) * width);
    at += text.length + end.length;
    return { text, end, bytes };
  });
  const encoding = marked ?? (isUtf8(body) || isMostlyUtf8(lines) ? "utf8" : "latin1");
  if (encoding === "utf8") { for (const line of lines) line.text = decode(line.bytes, encoding); }
  return { encoding, bom, lines };
}

/** A stray byte does not make a UTF-8 file a Latin-1 one. */
function isMostlyUtf8(lines: Required<TextLine>[]): boolean {
  const telling = lines.filter(({ text }) => /[^\0-\x7f]/.test(text));
  return telling.filter(({ bytes }) => isUtf8(bytes)).length * 2 > telling.length;
}

/** A diff from a pipe has each line in the encoding of the file that it comes from. */
export function readDiff(content: Uint8Array): string {
  const file = readText(content);
  if (!file) throw new ServiceError("bad_request", "The diff is not text");
  const textOf = ({ text, bytes }: TextLine) =>
    file.encoding.startsWith("utf16") ? text : decode(bytes!, isUtf8(bytes!) ? "utf8" : "latin1");
  return file.lines.map((line) => textOf(line) + line.end).join("");
}

export function splitLines(text: string): TextLine[] {
  const parts = text.split(text.includes("\n") ? /(\r?\n)/ : /(\r)/);
  const lines = [];
  for (let i = 0; i < parts.length; i += 2) lines.push({ text: parts[i], end: parts[i + 1] ?? "" });
  return lines.at(-1)!.text ? lines : lines.slice(0, -1);
}

/** Whether a caller's text is this line. Callers are shown U+FFFD for bytes that are not UTF-8. */
export function isSameLine(line: TextLine, text: string): boolean {
  return line.text === text || text.includes("\uFFFD") && line.bytes?.toString("utf8") === text;
}

/** `path` is for the error, if a new line has characters that the file's encoding lacks. */
export function writeText({ encoding, bom, lines }: TextFile, path: string): Uint8Array {
  const unfit = encoding === "latin1" &&
    lines.find(({ text, bytes }) => !bytes && /[^\0-\xff]/.test(text));
  if (unfit) {
    const character = /[^\0-\xff]/u.exec(unfit.text)![0];
    throw new ServiceError(
      "bad_request",
      `${path} is not UTF-8, so new lines are written as Latin-1, which has no "${character}". ` +
        "Use the real character or an escape",
    );
  }
  return Buffer.concat([
    bom,
    ...lines.flatMap((
      { text, end, bytes },
    ) => [bytes ?? encode(text, encoding), encode(end, encoding)]),
  ]);
}

function decode(bytes: Buffer, encoding: Encoding): string {
  return encoding === "utf16be"
    ? Buffer.from(bytes).swap16().toString("utf16le")
    : bytes.toString(encoding);
}

function encode(text: string, encoding: Encoding): Buffer {
  return encoding === "utf16be"
    ? Buffer.from(text, "utf16le").swap16()
    : Buffer.from(text, encoding);
}

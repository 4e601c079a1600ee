/** What the index makes of a file's bytes, wherever they come from. */
import { languageOf } from "../languages/mod.ts";
import { NEVER } from "./discovery.ts";
import { hideKeys, skipReasonFor, skipReasonForText } from "./reading.ts";
import { factsKey } from "./shelf.ts";
import { decode, hashOf, upToNul } from "./text.ts";

export interface Content {
  /** With `\n` line ends, and without private keys. */
  text: string;
  factsKey: string;
}

export interface Skipped {
  skipped: string;
}

export function readContent(
  path: string,
  bytes: Uint8Array,
): { hash: string } & (Content | Skipped) {
  const text = decode(upToNul(bytes));
  const language = languageOf(path, text);
  const skipped = skipReasonForText(path, text, language !== undefined);
  const hash = hashOf(bytes);
  return skipped
    ? { hash, skipped }
    : { hash, factsKey: factsKey(language, hash), text: hideKeys(text) };
}

/** Why a regular file of this name and size would be left out. */
export function skipReasonAt(path: string, size: number): string | undefined {
  return NEVER.test(path)
    ? "never indexed"
    : skipReasonFor(path, { isFile: true, size } as Deno.FileInfo);
}

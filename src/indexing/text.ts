import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { createHash } from "node:crypto";

/** UTF-8, or what a BOM says; with `\n` line ends. */
export function decode(bytes: Uint8Array): string {
  const text = legacyHookDecode(bytes, "utf-8");
  // A stray CR among LFs ends no line, for git and for compilers' line numbers alike.
  return text.replaceAll(text.includes("\n") ? "\r\n" : "\r", "\n");
}

/** A file with a NUL character is left out, so what follows the first need not be decoded. */
export function upToNul(bytes: Uint8Array): Uint8Array {
  const mayBeUtf16 = bytes[0] >= 0xfe;
  const nul = mayBeUtf16 ? -1 : bytes.indexOf(0);
  return nul < 0 ? bytes : bytes.subarray(0, nul + 1);
}

export function hashOf(content: Uint8Array | string): string {
  return createHash("sha256").update(content).digest("base64url").slice(0, 27);
}

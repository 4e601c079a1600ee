import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { createHash } from "node:crypto";

/** UTF-8, or what a BOM says; with `\n` line ends. */
export function decode(bytes: Uint8Array): string {
  const text = legacyHookDecode(bytes, "utf-8");
  // A stray CR among LFs ends no line, for git and for compilers' line numbers alike.
  return text.replaceAll(text.includes("\n") ? "\r\n" : "\r", "\n");
}

export function readText(path: string): string {
  return decode(Deno.readFileSync(path));
}

export function hashOf(content: Uint8Array | string): string {
  return createHash("sha256").update(content).digest("base64url").slice(0, 27);
}

import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { createHash } from "node:crypto";

/** UTF-8, or what a BOM says; with `\n` line ends. */
export function decode(bytes: Uint8Array): string {
  return legacyHookDecode(bytes, "utf-8").replaceAll("\r\n", "\n");
}

export function readText(path: string): string {
  return decode(Deno.readFileSync(path));
}

export function hashOf(content: Uint8Array | string): string {
  return createHash("sha256").update(content).digest("base64url").slice(0, 27);
}

/** Starting one of RepoGraph's own scripts in a process of its own. */
import { fileURLToPath } from "node:url";

export const CONFIG = fileURLToPath(new URL("../../deno.json", import.meta.url));

/** Deno's arguments. It keeps no compiled copy, which would replace the program's: see launch.ts. */
export function scriptArguments(script: URL, permissions: string[], args: string[]): string[] {
  const flags = ["--quiet", "--no-prompt", "--no-code-cache", `--config=${CONFIG}`];
  return ["run", ...flags, ...permissions, fileURLToPath(script), ...args];
}

/** The MCP server on stdio: `repograph mcp` for hosts that give Deno its permissions themselves. */
import { runCommandLine } from "./src/cli/program.ts";
import { recoverUnlaunched } from "./src/sandbox/recovery.ts";

await recoverUnlaunched(Deno.args);
Deno.exitCode = await runCommandLine(["mcp", ...Deno.args]);

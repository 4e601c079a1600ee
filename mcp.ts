/** The MCP server on stdio: `repograph mcp` for hosts that give Deno its permissions themselves. */
import { runCommandLine } from "./src/cli/program.ts";

Deno.exitCode = await runCommandLine(["mcp", ...Deno.args]);

/** MCP over stdio: a tool for each operation that has one. Only JSON-RPC goes to stdout. */
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import {
  type CallToolRequest,
  CallToolRequestSchema,
  type CallToolResult,
  ListToolsRequestSchema,
  type Tool,
} from "@modelcontextprotocol/sdk/types.js";
import process from "node:process";
import { z } from "zod";
import { asServiceError, ServiceError } from "../errors.ts";
import { OPERATIONS } from "../operations/mod.ts";
import { type Operation, validate } from "../operations/operation.ts";
import type { Service } from "../operations/service.ts";
import { VERSION } from "../version.ts";

const INSTRUCTIONS = "RepoGraph answers from the files as they are now, and needs no set-up. " +
  "Call explore with a name, question or error before you grep or open files.";

/** Serves until stdin closes and the calls under way have been answered. */
export async function serveMcp(service: Service): Promise<void> {
  const { tenant, tools: selection } = service.settings;
  const call = service.call(tenant);
  const tools = selectTools(selection);
  const server = new Server({ name: "RepoGraph", version: VERSION }, {
    capabilities: { tools: {} },
    instructions: INSTRUCTIONS,
  });
  const running = new Set<Promise<unknown>>();

  async function runTool(name: string, args: unknown): Promise<CallToolResult> {
    try {
      const operation = tools.find(({ tool }) => tool!.name === name);
      if (!operation) {
        throw new ServiceError(
          "not_found",
          `No tool "${name}" is offered. REPOGRAPH_MCP_TOOLS lists the tools to offer`,
        );
      }
      return resultOf(operation, await operation.run(validate(operation, args), call));
    } catch (error) {
      return { isError: true, content: [{ type: "text", text: asServiceError(error).message }] };
    }
  }

  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: tools.map(describe) }));
  server.setRequestHandler(CallToolRequestSchema, ({ params }: CallToolRequest) => {
    const result = runTool(params.name, params.arguments ?? {}).finally(() =>
      running.delete(result)
    );
    running.add(result);
    return result;
  });
  const closed = new Promise((resolve) => process.stdin.once("end", resolve));
  await server.connect(new StdioServerTransport());
  await closed;
  await Promise.all(running);
}

/** `selection` lists tools and sets of tools, separated by commas. */
function selectTools(selection: string): Operation[] {
  const all = OPERATIONS.filter(({ tool }) => tool);
  const matches = ({ tool }: Operation, name: string) =>
    name === "all" || tool!.name === name || tool!.sets?.some((set) => set === name);
  const names = selection.split(/[\s,]+/).filter(Boolean);
  const unknown = names.find((name) => !all.some((operation) => matches(operation, name)));
  if (unknown) {
    const known = all.map(({ tool }) => tool!.name).join(", ");
    throw new ServiceError(
      "bad_request",
      `REPOGRAPH_MCP_TOOLS names "${unknown}". Use default, agent, all, or any of ${known}`,
    );
  }
  return all.filter((operation) => names.some((name) => matches(operation, name)));
}

function describe({ tool, summary, input }: Operation): Tool {
  return {
    name: tool!.name,
    description: summary,
    inputSchema: z.toJSONSchema(input, { io: "input" }) as Tool["inputSchema"],
    annotations: {
      readOnlyHint: !tool!.changesState,
      destructiveHint: false,
      openWorldHint: false,
    },
  };
}

function resultOf(operation: Operation, output: unknown): CallToolResult {
  const blocks = (texts: string[]) => texts.map((text) => ({ type: "text" as const, text }));
  if (typeof output === "string" || Array.isArray(output)) {
    return { content: blocks([output].flat()), structuredContent: { result: output } };
  }
  return {
    content: blocks([operation.render?.(output) ?? JSON.stringify(output)]),
    structuredContent: output as Record<string, unknown>,
  };
}

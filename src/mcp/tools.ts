/** Which operations are offered as tools, and how a host is told of them. */
import type { Tool } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import { ServiceError } from "../errors.ts";
import { OPERATIONS } from "../operations/mod.ts";
import type { Operation } from "../operations/operation.ts";

/** `selection` lists tools and sets of tools, separated by commas. */
export function selectTools(selection: string, mayWrite: boolean): Operation[] {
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
  return all.filter((operation) => names.some((name) => matches(operation, name)))
    .filter(({ tool }) => mayWrite || tool!.writesFiles !== "only");
}

/** It has no `outputSchema`, which would cost an agent tokens in every session. */
export function describeTool({ tool, summary, input }: Operation, mayWrite: boolean): Tool {
  const { name, changesState, runsCode = false, writesFiles } = tool!;
  const mayDestroy = runsCode || mayWrite && writesFiles !== undefined;
  return {
    name,
    description: summary,
    inputSchema: z.toJSONSchema(input, { io: "input" }) as Tool["inputSchema"],
    annotations: {
      readOnlyHint: !changesState && !mayDestroy,
      destructiveHint: mayDestroy,
      openWorldHint: runsCode,
    },
  };
}

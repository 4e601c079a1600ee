/**
 * Scores `explore` on the questions of questions.json, at the default budget.
 *
 *     deno task bench:questions FOLDER [SET...]
 *
 * FOLDER holds a checkout of each repository under its name. Indexes are kept in `REPOGRAPH_DB_PATH`
 * if it is set.
 */
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { join, resolve } from "node:path";
import questions from "./questions.json" with { type: "json" };
import { median, repograph } from "./tools.ts";

interface Question {
  repository: string;
  query: string;
  key: Record<string, string[] | undefined>;
}

interface Place {
  file: string;
  start_line: number;
  end_line: number;
}

const sets: Record<string, Question[]> = questions.sets;
const [folder, ...chosen] = Deno.args;
if (!folder) throw new Error("Usage: deno task bench:questions FOLDER [SET...]");
const keptStore = Deno.env.get("REPOGRAPH_DB_PATH");
const store = keptStore ?? await Deno.makeTempDir({ prefix: "repograph-bench-" });

for (const name of chosen.length ? chosen : Object.keys(sets)) {
  const scores = [];
  for (const [repository, own] of Map.groupBy(sets[name], ({ repository }) => repository)) {
    const { command, args, env } = repograph(join(store, `db-${repository}`));
    const client = new Client({ name: "bench", version: "1" });
    await client.connect(
      new StdioClientTransport({
        command,
        args: [...args, "mcp", "--repo", resolve(folder, repository)],
        env: { ...Deno.env.toObject(), ...env, REPOGRAPH_MCP_TOOLS: "all" },
      }),
    );
    for (const question of own) scores.push(await score(client, question));
    await client.close();
  }
  console.log(
    `${name}: of ${scores.length}, ${scores.filter(({ held }) => held).length} hold every key ` +
      `definition, ${scores.filter(({ shown }) => shown).length} with source for each, ` +
      `${scores.filter(({ first }) => first).length} lead with one; ` +
      `median ${median(scores.map(({ tokens }) => tokens))} tokens`,
  );
}
if (!keptStore) await Deno.remove(store, { recursive: true });

/** A definition is held if the answer shows source from it, or has it as a hop of its call path. */
async function score(client: Client, { query, key }: Question) {
  const ask = async <T>(name: string, input: Record<string, unknown>) =>
    (await client.callTool({ name, arguments: input })).structuredContent as T;
  const { spans, path = [], tokens } = await ask<
    { spans: Place[]; path?: Place[]; tokens: number }
  >(
    "explore",
    { query },
  );
  const found = [];
  for (const [file, names] of Object.entries(key)) {
    for (const name of names!) {
      const { symbols } = await ask<{ symbols: (Place & { name: string })[] }>("search", {
        query: name,
        limit: 5000,
      });
      const definitions = symbols.filter((one) => one.name === name && one.file === file);
      if (definitions.length === 0) throw new Error(`${file} does not define ${name}`);
      const isIn = (places: Place[]) =>
        places.some((place) =>
          place.file === file &&
          definitions.some((one) =>
            one.start_line <= place.end_line && place.start_line <= one.end_line
          )
        );
      found.push({
        name,
        shown: isIn(spans),
        held: isIn([...spans, ...path]),
        first: isIn(spans.slice(0, 1)),
      });
    }
  }
  const missing = found.filter(({ held }) => !held).map(({ name }) => name);
  if (missing.length) console.log(`  ${query}: lacks ${missing.join(", ")}`);
  return {
    tokens,
    held: missing.length === 0,
    shown: found.every(({ shown }) => shown),
    first: found.some(({ first }) => first),
  };
}

/** The source that answers a free question. */
import { z } from "zod";
import { explore as exploreGraph } from "../retrieval/explore.ts";
import { loadTokenCounter } from "../retrieval/tokens.ts";
import { everywhere, fields, MAX_BUDGET, onRepository, operation } from "./operation.ts";

export const explore = operation({
  summary:
    "Answer a name, question, bug report or stack trace with the source that matches, line-numbered",
  ...everywhere("explore", "query", ["default", "agent"]),
  input: onRepository({
    query: fields.query.regex(/\S/, "The query is empty").describe("What you are looking for"),
    budget: z.int().min(1).max(MAX_BUDGET).default(4096).describe("The most tokens to return"),
  }),
  run: ({ repo_path, query, budget }, call) =>
    call.read(
      repo_path,
      async (view) => exploreGraph(query, budget, { ...view, count: await loadTokenCounter() }),
    ),
  render: ({ text }) => text,
});

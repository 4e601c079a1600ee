/** The headings that operations are listed under. */
import { routesOf } from "../http/routes.ts";
import { browsingOperations } from "../operations/browsing.ts";
import { changeOperations } from "../operations/changes.ts";
import { explore } from "../operations/explore.ts";
import { graphOperations } from "../operations/graph.ts";
import { handoffOperations } from "../operations/handoffs.ts";
import { impact } from "../operations/impact.ts";
import { indexingOperations } from "../operations/indexing.ts";
import { knowledgeOperations } from "../operations/knowledge.ts";
import { navigationOperations } from "../operations/navigation.ts";
import { noteOperations } from "../operations/notes.ts";
import type { Operation } from "../operations/operation.ts";
import { patchOperations } from "../operations/patches.ts";
import { retrievalOperations } from "../operations/retrieval.ts";
import { sharedRetrievalOperations } from "../operations/shared_retrieval.ts";
import { storeOperations } from "../operations/stores.ts";
import { summaryOperations } from "../operations/summaries.ts";
import { taskOperations } from "../operations/tasks.ts";
import { usageOperations } from "../operations/usage.ts";
import { verificationOperations } from "../operations/verification.ts";
import { writingOperations } from "../operations/writing.ts";

const CAPABILITIES: Record<string, readonly Operation[]> = {
  Navigation: [explore, ...navigationOperations, ...browsingOperations, impact],
  Retrieval: [...retrievalOperations, ...sharedRetrievalOperations],
  Index: indexingOperations,
  Graph: graphOperations,
  Summaries: summaryOperations,
  Tasks: taskOperations,
  Usage: usageOperations,
  Stores: storeOperations,
  Changes: [...changeOperations, ...handoffOperations],
  Knowledge: [...knowledgeOperations, ...noteOperations],
  Patches: [...patchOperations, ...verificationOperations, ...writingOperations],
};

/** In the table's order. An operation of no list above goes under its route's first word. */
export function byCapability(operations: readonly Operation[]): Map<string, Operation[]> {
  return Map.groupBy(operations, (operation) => {
    const listed = Object.keys(CAPABILITIES).find((name) => CAPABILITIES[name].includes(operation));
    const word = routesOf(operation)[0]?.path.match(/[a-z]+/)?.[0] ?? "other";
    return listed ?? word[0].toUpperCase() + word.slice(1);
  });
}

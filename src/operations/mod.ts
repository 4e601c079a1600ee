/** The table of operations. */
import { browsingOperations } from "./browsing.ts";
import { explore } from "./explore.ts";
import { graphOperations } from "./graph.ts";
import { impact } from "./impact.ts";
import { indexingOperations } from "./indexing.ts";
import { navigationOperations } from "./navigation.ts";
import type { Operation } from "./operation.ts";
import { retrievalOperations } from "./retrieval.ts";
import { sharedRetrievalOperations } from "./shared_retrieval.ts";

export const OPERATIONS: readonly Operation[] = [
  explore,
  ...retrievalOperations,
  ...sharedRetrievalOperations,
  ...navigationOperations,
  ...browsingOperations,
  impact,
  ...indexingOperations,
  ...graphOperations,
];

/** The table of operations. */
import { explore } from "./explore.ts";
import { graphOperations } from "./graph.ts";
import { impact } from "./impact.ts";
import { indexingOperations } from "./indexing.ts";
import { navigationOperations } from "./navigation.ts";
import type { Operation } from "./operation.ts";
import { retrievalOperations } from "./retrieval.ts";

export const OPERATIONS: readonly Operation[] = [
  explore,
  ...retrievalOperations,
  ...navigationOperations,
  impact,
  ...indexingOperations,
  ...graphOperations,
];

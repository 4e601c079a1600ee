/** The table of operations. */
import { graphOperations } from "./graph.ts";
import { impact } from "./impact.ts";
import { indexingOperations } from "./indexing.ts";
import { navigationOperations } from "./navigation.ts";
import type { Operation } from "./operation.ts";
import { retrievalOperations } from "./retrieval.ts";

export const OPERATIONS: readonly Operation[] = [
  ...retrievalOperations,
  ...navigationOperations,
  impact,
  ...indexingOperations,
  ...graphOperations,
];

import type { Operation } from "./operation.ts";

export const noteOperations: Operation[] = [];

import type { Operation } from "./operation.ts";

export const handoffOperations: Operation[] = [];

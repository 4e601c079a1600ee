import type { Operation } from "./operation.ts";

export const writingOperations: Operation[] = [];

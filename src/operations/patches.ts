import type { Operation } from "./operation.ts";

export const patchOperations: Operation[] = [];

import type { Operation } from "./operation.ts";

export const changeOperations: Operation[] = [];

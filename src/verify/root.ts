import { ServiceError } from "../errors.ts";
import type { Call } from "../operations/service.ts";

/** The repository of a call that needs no graph. */
export async function requireRoot(call: Call, named: string | null | undefined): Promise<string> {
  const root = await call.rootOf(named);
  if (root !== undefined) return root;
  throw new ServiceError("not_found", "No repository is known yet. Pass repo_path");
}

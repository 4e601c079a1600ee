/**
 * One writer at a time in a repository. The lock is on the repository's own folder, so it holds
 * between processes with different stores, and the system releases it when its holder dies.
 */
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { ServiceError } from "../errors.ts";
import { hashOf } from "../indexing/text.ts";
import { SCRATCH } from "../settings.ts";

const POLL_MS = 25;
/** Longer than the checks of an apply can take by default. */
const PATIENCE_MS = 15 * 60_000;

export async function takeTurn(
  root: string,
  storeDirectory: string,
  signal?: AbortSignal,
): Promise<Disposable> {
  for (const started = Date.now(); Date.now() - started < PATIENCE_MS;) {
    const turn = tryTurn(root, storeDirectory);
    if (turn) return turn;
    await delay(POLL_MS, undefined, { signal });
  }
  throw new ServiceError("conflict", `Another patch is still being applied to ${root}`);
}

/** Undefined while someone else has it. */
export function tryTurn(root: string, storeDirectory: string): Disposable | undefined {
  try {
    return tryLock(root, { read: true });
  } catch {
    // Windows and NFS cannot lock a folder.
    Deno.mkdirSync(join(storeDirectory, SCRATCH), { recursive: true });
    const path = join(storeDirectory, SCRATCH, `turn-${hashOf(root)}`);
    try {
      // Unlike `create`, this does not follow a link.
      return tryLock(path, { write: true, createNew: true });
    } catch {
      return tryLock(path, { write: true });
    }
  }
}

function tryLock(path: string, options: Deno.OpenOptions): Disposable | undefined {
  let isLocked = false;
  const file = Deno.openSync(path, options);
  try {
    isLocked = file.tryLockSync(true);
    return isLocked ? file : undefined;
  } finally {
    if (!isLocked) file.close();
  }
}

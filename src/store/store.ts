/** The Deno KV database. Every key gets its tenant here, and nowhere else. */
import { createHash } from "node:crypto";
import { join } from "node:path";
import { messageOf, ServiceError } from "../errors.ts";
import { DATABASE } from "../settings.ts";
import { GraphStore } from "./graph_store.ts";
import { commit } from "./segments.ts";

export class Store {
  #kv: Deno.Kv;

  private constructor(kv: Deno.Kv, readonly directory: string) {
    this.#kv = kv;
  }

  /** Creates the folder if need be. A folder that it creates ignores itself in git. */
  static async open(directory: string): Promise<Store> {
    try {
      await Deno.mkdir(directory, { recursive: true });
      if (Deno.readDirSync(directory).next().done) {
        await Deno.writeTextFile(join(directory, ".gitignore"), "*\n");
      }
      return new Store(
        await Deno.openKv(join(directory, DATABASE)),
        await Deno.realPath(directory),
      );
    } catch (cause) {
      const advice = repairAdvice(cause, directory) ??
        ". Set REPOGRAPH_DB_PATH to a folder that can be written";
      throw new ServiceError(
        "failed",
        `Cannot open the store in ${directory}: ${messageOf(cause)}${advice}`,
        { cause },
      );
    }
  }

  /** What is derived from the repository at `root`, and may be rebuilt at any time. */
  graphOf(tenant: string, root: string): GraphStore {
    const repository = createHash("sha1").update(root).digest("hex").slice(0, 16);
    return new GraphStore(this.#kv, keyOf(tenant, "graph", repository));
  }

  async lastIndexed(tenant: string): Promise<string | undefined> {
    return (await this.#kv.get<string>(keyOf(tenant, "last-indexed"))).value ?? undefined;
  }

  async setLastIndexed(tenant: string, root: string): Promise<void> {
    if (await this.lastIndexed(tenant) !== root) {
      await commit(this.#kv.atomic().set(keyOf(tenant, "last-indexed"), root));
    }
  }

  close(): void {
    this.#kv.close();
  }
}

/** What to add to the message of an error that means a damaged database. */
export function repairAdvice(error: unknown, directory: string): string | undefined {
  if (!/is not a database|is malformed/.test(messageOf(error))) return undefined;
  return `. Delete ${
    join(directory, DATABASE)
  } and the files beside it that start the same; the index is then rebuilt`;
}

function keyOf(tenant: string, ...parts: string[]): Deno.KvKey {
  return ["tenant", tenant, ...parts];
}

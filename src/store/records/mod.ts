/** The operational store: the embedded one, with Postgres behind it where that is set. */
import { messageOf, ServiceError } from "../../errors.ts";
import { RECORDS, type Settings } from "../../settings.ts";
import { prepareFolder } from "../store.ts";
import { KvDatabase } from "./kv_database.ts";
import type { Records } from "./records.ts";
import type { Relay } from "./relay.ts";

export class RecordStore {
  #local: KvDatabase;

  private constructor(local: KvDatabase, readonly relay: Relay | undefined) {
    this.#local = local;
  }

  static async open({ storeDirectory, postgres, migrates }: Settings): Promise<RecordStore> {
    const module = postgres && await import("./relay.ts");
    try {
      prepareFolder(storeDirectory);
      const local = await KvDatabase.open(storeDirectory);
      return new RecordStore(local, module && new module.Relay(local, postgres, { migrates }));
    } catch (cause) {
      throw new ServiceError(
        "failed",
        `Cannot open ${RECORDS} in ${storeDirectory}, which holds the summaries and tasks: ${
          messageOf(cause)
        }`,
        { cause },
      );
    }
  }

  get isInPlace(): boolean {
    return this.#local.isInPlace;
  }

  /** `onFallback` is told why an answer may lack what others have written. */
  of(tenant: string, onFallback: (reason: string) => void): Records {
    return this.relay?.of(tenant, onFallback) ?? this.#local.of(tenant);
  }

  async close(): Promise<void> {
    await this.relay?.close();
    this.#local.close();
  }
}

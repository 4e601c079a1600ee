/** What operations run against: the store, the repositories in reach, and a caller's tenant. */
import { basename } from "node:path";
import { messageOf, ServiceError } from "../errors.ts";
import { type Facts, readFacts } from "../extraction/facts.ts";
import { type Indexed, type RefreshOptions, Repository } from "../indexing/repository.ts";
import { ChangedMeanwhile, type Sources, sourcesOf } from "../indexing/sources.ts";
import type { Progress } from "../indexing/update.ts";
import { lstat, type Settings } from "../settings.ts";
import { repairAdvice, Store } from "../store/store.ts";
import { resolveRepository, type Role } from "./access.ts";

const TENANT = /^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$/;
/** The graphs held in memory. One that has been dropped is loaded from the store again. */
const MAX_OPEN_REPOSITORIES = 16;
const MAX_ATTEMPTS = 4;

/** A current graph, and the text that it describes. */
export interface View extends Indexed {
  sources: Sources;
  factsOf(file: number): Promise<Facts>;
  /** Names the checkout, for the first line of an answer. */
  heading: string;
}

export class Service {
  #store: Promise<Store> | undefined;
  #repositories = new Map<string, Repository>();

  constructor(readonly settings: Settings, readonly role: Role) {}

  call(tenant: string, onProgress?: Progress): Call {
    if (!TENANT.test(tenant)) {
      const rule = "letters, digits, _ . and -, starting with a letter or digit, at most 64";
      throw new ServiceError(
        "bad_request",
        `${JSON.stringify(tenant.slice(0, 80))} is not a tenant name: use ${rule}`,
      );
    }
    return new Call(this, tenant, onProgress);
  }

  store(): Promise<Store> {
    this.#store ??= Store.open(this.settings.storeDirectory);
    this.#store.catch(() => this.#store = undefined);
    return this.#store;
  }

  async repository(tenant: string, root: string): Promise<Repository> {
    const store = await this.store();
    const key = `${tenant}\0${root}`;
    const repository = this.#repositories.get(key) ??
      new Repository(root, store.graphOf(tenant, root), store.directory);
    this.#repositories.delete(key);
    this.#repositories.set(key, repository);
    if (this.#repositories.size > MAX_OPEN_REPOSITORIES) {
      this.#repositories.delete(this.#repositories.keys().next().value!);
    }
    return repository;
  }

  async close(): Promise<void> {
    (await this.#store?.catch(() => undefined))?.close();
  }
}

export class Call {
  constructor(readonly service: Service, readonly tenant: string, readonly onProgress?: Progress) {}

  /** The repository that was named, else the workspace, else the one that the tenant last indexed. */
  async rootOf(named: string | null | undefined): Promise<string | undefined> {
    const { settings, role } = this.service;
    const path = named ?? (role === "http" ? await this.#lastIndexed() : settings.workspace);
    return path === undefined ? undefined : resolveRepository(path, settings, role);
  }

  /** Brings the graph up to date and answers from it. */
  async read<T>(
    named: string | null | undefined,
    answer: (view: View) => T | Promise<T>,
    force = false,
  ): Promise<T> {
    const root = await this.rootOf(named);
    if (root === undefined) {
      throw new ServiceError(
        "not_found",
        "This tenant has no repository yet. Pass repo_path, or POST /index first",
      );
    }
    const suspects: string[] = [];
    for (;;) {
      try {
        return await answer(
          await this.#view(root, suspects.length ? { suspects } : { force }),
        );
      } catch (error) {
        if (!(error instanceof ChangedMeanwhile) || suspects.push(error.path) >= MAX_ATTEMPTS) {
          throw error;
        }
      }
    }
  }

  async remember(root: string): Promise<void> {
    await (await this.service.store()).setLastIndexed(this.tenant, root);
  }

  /** One that has been deleted since is none. */
  async #lastIndexed(): Promise<string | undefined> {
    const root = await (await this.service.store()).lastIndexed(this.tenant);
    return root !== undefined && lstat(root) ? root : undefined;
  }

  async #view(root: string, options: RefreshOptions): Promise<View> {
    const repository = await this.service.repository(this.tenant, root);
    const indexed = await repository.refresh({ ...options, onProgress: this.onProgress }).catch(
      (cause) => {
        if (cause instanceof ServiceError || cause instanceof ChangedMeanwhile) throw cause;
        throw new ServiceError(
          "failed",
          `Cannot index ${root}: ${messageOf(cause)}${
            repairAdvice(cause, repository.storeDirectory) ?? ""
          }`,
          { cause },
        );
      },
    );
    const store = await this.service.store();
    if (await store.lastIndexed(this.tenant) === undefined) await this.remember(root);
    const { graph, checkout } = indexed;
    return {
      ...indexed,
      sources: sourcesOf(root, graph),
      heading: [basename(root), checkout].filter(Boolean).join(" "),
      factsOf: async (file) => {
        const key = graph.tables.files.factsKey.all[file];
        const bytes = (await repository.store.readFacts(key)).get(key);
        if (!bytes) throw new ChangedMeanwhile(graph.paths[file]);
        return readFacts(bytes);
      },
    };
  }
}

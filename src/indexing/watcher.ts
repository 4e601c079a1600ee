/**
 * Tells a server which files have been written, so that a call need not look at every one. A call
 * first writes a marker file and waits for its event. Linux reports events in order, so every
 * earlier write has been reported by then. Whatever is in doubt is answered with "look at all".
 */
import { join } from "node:path";
import { lstat } from "../settings.ts";

/** Without its marker's event by then, a call looks at every file. */
const MARKER_WAIT_MS = 250;
/** After more events than this, looking at every file is as cheap. */
const MAX_PATHS = 500;

export interface Subscription {
  readonly root: string;
  /** Absolute. */
  folders: ReadonlySet<string>;
  /** The paths that events have named. Undefined if some may have been missed. */
  paths: Set<string> | undefined;
  /** Whether a folder may have been replaced, which ends its watch, since the watches began. */
  hasLostWatch: boolean;
}

/** Deno has one watcher a process, in which closing one set of folders can end another's watches. */
export class Watcher {
  #subscriptions = new Set<Subscription>();
  #events: Deno.FsWatcher | undefined;
  #markers = new Map<string, (isSeen: boolean) => void>();

  /** `scratch` is a folder that it may write markers in. */
  constructor(readonly scratch: string) {}

  /** Starts on a subscription's folders, anew if it has before. Returns whether that worked. */
  watch(subscription: Subscription): boolean {
    this.#subscriptions.add(subscription);
    if (this.#restart()) return true;
    this.unwatch(subscription);
    return false;
  }

  unwatch(subscription: Subscription): void {
    if (this.#subscriptions.delete(subscription)) this.#restart();
  }

  /** Resolves to true once all earlier writes are in the subscription's paths. */
  async catchUp(subscription: Subscription): Promise<boolean> {
    if (!this.#events || !this.#subscriptions.has(subscription)) return false;
    const marker = join(this.scratch, `marker-${crypto.randomUUID()}`);
    const { promise, resolve } = Promise.withResolvers<boolean>();
    const timer = setTimeout(resolve, MARKER_WAIT_MS, false);
    this.#markers.set(marker, resolve);
    try {
      Deno.openSync(marker, { createNew: true, write: true }).close();
      // Deno drops the event of a file that is gone by the time that it reports it.
      const isSeen = await promise;
      Deno.removeSync(marker);
      return isSeen;
    } catch {
      return false;
    } finally {
      clearTimeout(timer);
      this.#markers.delete(marker);
    }
  }

  #restart(): boolean {
    this.#stop();
    const all = [...this.#subscriptions];
    if (all.length === 0) return true;
    try {
      Deno.mkdirSync(this.scratch, { recursive: true });
      // Deno compares each event with the folders in order, until one holds it.
      const folders = [
        this.scratch,
        ...all.map(({ root }) => root),
        ...all.flatMap(({ folders }) => [...folders]),
      ];
      const present = [...new Set(folders)].filter((folder) => lstat(folder));
      this.#listen(this.#events = Deno.watchFs(present, { recursive: false }));
      for (const subscription of all) subscription.hasLostWatch = false;
      return true;
    } catch {
      // The system has no more watches, or a folder has just gone.
      return false;
    }
  }

  #stop(): void {
    const events = this.#events;
    this.#events = undefined;
    events?.close();
    this.#loseTrack();
  }

  #loseTrack(): void {
    for (const subscription of this.#subscriptions) {
      subscription.paths = undefined;
      subscription.hasLostWatch = true;
    }
    for (const resolve of this.#markers.values()) resolve(false);
  }

  async #listen(events: Deno.FsWatcher): Promise<void> {
    try {
      for await (const { paths, flag } of events) {
        if (flag === "rescan") this.#loseTrack();
        for (const path of paths) this.#note(path);
      }
    } catch {
      if (this.#events === events) this.#stop();
    }
  }

  #note(path: string): void {
    if (path.startsWith(this.scratch)) return this.#markers.get(path)?.(true);
    for (const subscription of this.#subscriptions) {
      if (!path.startsWith(subscription.root)) continue;
      if (subscription.folders.has(path)) subscription.hasLostWatch = true;
      if ((subscription.paths?.add(path).size ?? 0) > MAX_PATHS) subscription.paths = undefined;
    }
  }
}

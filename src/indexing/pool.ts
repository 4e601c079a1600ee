/** Parses on worker threads. A file that breaks or hangs the parser costs that file alone. */
import type { Grammar } from "../../grammars/mod.ts";

export interface Job {
  grammar: Grammar;
  text: string;
}

export type Reply = { facts: Uint8Array } | { failure: string };

interface Waiting {
  job: Job;
  resolve: (reply: Reply) => void;
  reject: (error: Error) => void;
}

const MAX_WORKERS = 8;
const TIME_LIMIT_MS = 30_000;
/** The limit is counted in ticks, so that a process that was suspended has lost only one. */
const TICKS = 30;
/** Jobs queued at a worker, so that it does not idle while the main thread is busy. */
const JOBS_PER_WORKER = 12;
/** A worker takes about as long to start and warm up as to parse this much. */
const BYTES_PER_WORKER = 400_000;
/** Below this, the last core is better left to the main thread and to V8's compilers. */
const BYTES_FOR_EVERY_CORE = 1_200_000;

export class ParserPool {
  #lanes: Lane[];
  #expected = 0;
  #given = 0;

  constructor(timeLimitMs: number = TIME_LIMIT_MS) {
    const size = Math.min(navigator.hardwareConcurrency, MAX_WORKERS);
    this.#lanes = Array.from({ length: size }, () => new Lane(timeLimitMs));
  }

  /** How many jobs to keep under way. */
  get capacity(): number {
    return this.#lanes.length * JOBS_PER_WORKER;
  }

  /** Starts a worker ahead of a large job. Otherwise each starts with its first file. */
  warmUp(): void {
    this.#lanes[0].start();
  }

  /** Says how much source is coming, so that as many workers as that repays share it from the start. */
  expect(bytes: number): void {
    this.#expected = bytes;
    this.#given = 0;
  }

  /** Rejects only if no worker can run at all. */
  extract(job: Job): Promise<Reply> {
    const bytes = Math.max(this.#expected, this.#given += job.text.length);
    const cores = this.#lanes.length - Number(bytes < BYTES_FOR_EVERY_CORE);
    const workers = Math.max(1, Math.min(cores, Math.ceil(bytes / BYTES_PER_WORKER)));
    const lane = this.#lanes.slice(0, workers).reduce((least, other) =>
      other.load < least.load ? other : least
    );
    return new Promise((resolve, reject) => lane.add({ job, resolve, reject }));
  }

  /** Stops the workers that have nothing to do. */
  rest(): void {
    for (const lane of this.#lanes) if (!lane.load) lane.stop();
  }
}

/** One worker and its queue. The first job in the queue is the one that it is working on. */
class Lane {
  #queue: Waiting[] = [];
  #worker: Worker | undefined;
  #timer: ReturnType<typeof setInterval> | undefined;
  /** The characters waiting to be parsed. */
  load = 0;

  constructor(readonly timeLimitMs: number) {}

  start(): Worker {
    if (this.#worker) return this.#worker;
    const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
    worker.onmessage = ({ data }) => worker === this.#worker && this.#finish(data);
    // A worker catches what a file causes, so this is the installation's fault.
    worker.onerror = (event) => {
      event.preventDefault();
      this.stop();
      this.load = 0;
      for (const { reject } of this.#queue.splice(0)) {
        reject(new Error(`The parser cannot run: ${event.message}`));
      }
    };
    return this.#worker = worker;
  }

  add(waiting: Waiting): void {
    this.load += waiting.job.text.length + 1;
    this.start().postMessage(waiting.job);
    if (this.#queue.push(waiting) === 1) this.#watch();
  }

  stop(): void {
    clearInterval(this.#timer);
    this.#worker?.terminate();
    this.#worker = undefined;
  }

  #finish(reply: Reply): void {
    const { job, resolve } = this.#queue.shift()!;
    this.load -= job.text.length + 1;
    if ("failure" in reply) {
      // The parser's memory may be damaged, so the rest of the queue gets a new worker.
      this.stop();
      for (const waiting of this.#queue) this.start().postMessage(waiting.job);
    }
    this.#watch();
    resolve(reply);
  }

  #watch(): void {
    clearInterval(this.#timer);
    if (this.#queue.length === 0) return;
    const failure = `it took more than ${this.timeLimitMs / 1000} s`;
    let ticks = 0;
    this.#timer = setInterval(
      () => ++ticks === TICKS && this.#finish({ failure }),
      this.timeLimitMs / TICKS,
    );
  }
}

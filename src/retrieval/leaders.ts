/** Keeps the items of the highest values without sorting them all. Ties keep their order. */
export class Leaders {
  /** A value must pass this to be kept. */
  threshold = 0;
  #entries: [item: number, value: number][] = [];

  constructor(readonly limit: number) {}

  offer(item: number, value: number): void {
    if (value <= this.threshold || this.#entries.push([item, value]) < 2 * this.limit) return;
    this.threshold = this.entries().at(-1)![1];
  }

  /** Best first. */
  entries(): [item: number, value: number][] {
    return this.#entries = this.#entries.sort((a, b) => b[1] - a[1]).slice(0, this.limit);
  }
}

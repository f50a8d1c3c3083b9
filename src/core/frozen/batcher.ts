/** Answers a batch, and yields each result with its item's place, as they finish. */
export type BatchWork<Item, Result> = (items: Item[]) => AsyncIterable<[place: number, result: Result][]>;

interface Request<Item, Result> {
  items: Item[];
  results: Result[];
  /** How many of its items have been started, and how many are still to be answered. */
  started: number;
  open: number;
  signal?: AbortSignal;
  resolve(results: Result[]): void;
  reject(error: unknown): void;
}

/**
 * Joins the requests that come while a batch runs into the next one. A request that comes alone starts at once. With a
 * `size` of null, each request is a batch of its own.
 */
export class Batcher<Item, Result> {
  private waiting: Request<Item, Result>[] = [];
  private running: Promise<void> | undefined;

  constructor(
    private readonly work: BatchWork<Item, Result>,
    private readonly size: number | null,
  ) {}

  /** After `signal`, the items that have not been started never are. */
  add(items: Item[], signal?: AbortSignal): Promise<Result[]> {
    if (items.length === 0) return Promise.resolve([]);
    return new Promise((resolve, reject) => {
      this.waiting.push({ items, results: [], started: 0, open: items.length, signal, resolve, reject });
      this.running ??= this.drain();
    });
  }

  /** Settles once every request has. */
  async idle(): Promise<void> {
    await this.running;
  }

  private async drain(): Promise<void> {
    // Requests that were made together, as by Promise.all, are then in the first batch.
    await Promise.resolve();
    for (let batch; (batch = this.nextBatch()).length > 0;) {
      const places = batch;
      try {
        for await (const results of this.work(places.map(([{ items }, index]) => items[index]!)))
          for (const [place, result] of results) {
            const [request, index] = places[place]!;
            request.results[index] = result;
            if (--request.open === 0) request.resolve(request.results);
          }
      } catch (error) {
        for (const [request] of places) {
          request.started = request.items.length;
          request.reject(error);
        }
      }
    }
    this.running = undefined;
  }

  /** Requests take turns, so that a large one holds up no small one. */
  private nextBatch(): [request: Request<Item, Result>, index: number][] {
    for (const request of this.waiting) if (request.signal?.aborted) request.reject(request.signal.reason);
    this.waiting = this.waiting.filter(
      ({ items, started, signal }) => started < items.length && !signal?.aborted,
    );
    const turns = this.size === null ? this.waiting.splice(0, 1) : this.waiting;
    const batch: ReturnType<typeof this.nextBatch> = [];
    while (turns.length > 0 && batch.length < (this.size ?? Infinity)) {
      const request = turns.shift()!;
      batch.push([request, request.started++]);
      if (request.started < request.items.length) turns.push(request);
    }
    return batch;
  }
}

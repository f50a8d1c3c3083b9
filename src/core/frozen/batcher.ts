/** Answers a batch, and yields each result with its item's place, as they finish. */
type BatchWork<Item, Result> = (items: Item[]) => AsyncIterable<[place: number, result: Result][]>;

export interface Batching {
  /** The most items in a batch. With null, each request is a batch of its own. */
  size: number | null;
  /** How many batches may run at once. */
  lanes: number;
}

interface Request<Item, Result> {
  items: Item[];
  results: Result[];
  /** How many of its items have been started, and how many are still to be answered. */
  started: number;
  open: number;
  finish(): void;
  fail(error: Error): void;
}

/** Joins the requests that come while every lane is busy into the next batch. A request that comes alone starts at once. */
export class Batcher<Item, Result> {
  private waiting: Request<Item, Result>[] = [];
  private readonly running = new Set<Promise<void>>();

  constructor(
    private readonly work: BatchWork<Item, Result>,
    private readonly batching: Batching,
  ) {}

  /** After `signal`, the items that have not been started never are. */
  add(items: Item[], signal?: AbortSignal): Promise<Result[]> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const abort = () => request.fail(signal!.reason as Error);
      const request: Request<Item, Result> = {
        items,
        results: [],
        started: 0,
        open: items.length,
        finish() {
          signal?.removeEventListener('abort', abort);
          resolve(request.results);
        },
        fail(error) {
          signal?.removeEventListener('abort', abort);
          request.started = items.length;
          reject(error);
        },
      };
      if (items.length === 0) resolve([]);
      else signal?.addEventListener('abort', abort);
      this.waiting.push(request);
      // Requests that were made together, as by Promise.all, are then in the first batch.
      queueMicrotask(() => this.fillLanes());
    });
  }

  /** Settles once every request has. */
  async idle(): Promise<void> {
    this.fillLanes();
    while (this.running.size) await Promise.all(this.running);
  }

  private fillLanes(): void {
    for (let batch; this.running.size < this.batching.lanes && (batch = this.nextBatch()).length > 0;) {
      const run = this.answer(batch).then(() => {
        this.running.delete(run);
        this.fillLanes();
      });
      this.running.add(run);
    }
  }

  private async answer(batch: ReturnType<typeof this.nextBatch>): Promise<void> {
    try {
      for await (const results of this.work(batch.map(([{ items }, index]) => items[index]!)))
        for (const [place, result] of results) {
          const [request, index] = batch[place]!;
          request.results[index] = result;
          if (--request.open === 0) request.finish();
        }
    } catch (error) {
      for (const [request] of batch) request.fail(error as Error);
    }
  }

  /** Requests take turns, so that a large one holds up no small one. */
  private nextBatch(): [request: Request<Item, Result>, index: number][] {
    const { size } = this.batching;
    this.waiting = this.waiting.filter(({ items, started }) => started < items.length);
    const turns = size === null ? this.waiting.splice(0, 1) : this.waiting;
    const batch: ReturnType<typeof this.nextBatch> = [];
    while (turns.length > 0 && batch.length < (size ?? Infinity)) {
      const request = turns.shift()!;
      batch.push([request, request.started++]);
      if (request.started < request.items.length) turns.push(request);
    }
    return batch;
  }
}

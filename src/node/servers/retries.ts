import { setTimeout } from 'node:timers/promises';
import { RunError } from '../../core/diagnostics';
import type { ServerModel, Work } from '../../core/evaluation/ports';
import { duration } from '../../core/format';
import type { Reply } from '../../core/results/run';
import type { ChatClient, ChatRequest, Fault } from './client';

const mostAttempts: Record<Fault['kind'], number> = {
  refused: 1,
  forbidden: 1,
  slow: 2,
  unreachable: 3,
  broken: 4,
  busy: 8,
  adapted: 8,
};
const firstBackoff = 400;
const longestBackoff = 30_000;
const longestWait = 600_000;
// A connection that takes this long to fail was not refused: nothing is there.
const slowFailure = 3000;

const continuing = 'Finished rows are kept: evaluate again to continue.';

/** Paces and repeats the requests to one server, and tells a row that fails from a server that does. */
export class Requests {
  /** No request starts before this time. Retry-After holds them all back, since the limit is on the account. */
  private nextStart = 0;
  private lastSuccess: number | undefined;
  private trial: Promise<void> | undefined;

  constructor(
    private readonly client: ChatClient,
    private readonly server: ServerModel,
  ) {}

  async send(request: ChatRequest, work: Work): Promise<{ reply: Reply } | { failure: string }> {
    const attempts = new Map<Fault['kind'], number>();
    const start = performance.now();
    for (;;) {
      const { result, took } = await this.attempt(request, work);
      if ('text' in result) return { reply: result };
      const { kind, message, wait } = result;
      const made = (attempts.get(kind) ?? 0) + 1;
      attempts.set(kind, made);
      if (kind === 'unreachable' && (made === mostAttempts[kind] || took > slowFailure))
        throw new RunError(
          `${this.server.url} cannot be reached (${message}). Start the server, or correct model.url. ${continuing}`,
        );
      if (wait !== undefined) this.holdBack(wait, message, work);
      if (made === mostAttempts[kind]) {
        if (this.lastSuccess === undefined || (kind !== 'refused' && this.lastSuccess < start))
          await this.requireWorking(request, kind, work);
        return { failure: `The server failed on this row. ${message}` };
      }
      if (kind === 'adapted') continue;
      const backoff = Math.min(longestBackoff, firstBackoff * 2 ** (made - 1));
      if (backoff > 2000) work.onActivity({ title: `Waiting to ask the server again. ${message}` });
      if (!wait) await setTimeout(backoff, undefined, { signal: work.signal });
    }
  }

  private async attempt(request: ChatRequest, { signal }: Work) {
    while (performance.now() < this.nextStart)
      await setTimeout(this.nextStart - performance.now(), undefined, { signal });
    const start = performance.now();
    this.nextStart = start + 60_000 / (this.server.requestsPerMinute ?? Infinity);
    const result = await this.client.attempt(request, signal);
    if ('text' in result) this.lastSuccess = performance.now();
    return { result, took: performance.now() - start };
  }

  private holdBack(wait: number, message: string, work: Work): void {
    const time = duration(wait / 1000);
    if (wait > longestWait)
      throw new RunError(`${this.server.url} asks for a pause of ${time}. ${message} ${continuing}`);
    if (wait > 2000) work.onActivity({ title: `Waiting ${time}, as the server asks` });
    this.nextStart = Math.max(this.nextStart, performance.now() + wait);
  }

  /** When nothing else has got through, a greeting shows whether the fault is the row's or the server's. */
  private requireWorking({ decoding }: ChatRequest, fault: Fault['kind'], work: Work): Promise<void> {
    const greet = async () => {
      const { result } = await this.attempt(
        { messages: [{ role: 'user', content: 'Hello' }], decoding, number: 0 },
        work,
      );
      // Being busy says nothing against a server, unless that was the row's trouble too.
      if (!('text' in result) && (result.kind === fault || !['busy', 'adapted'].includes(result.kind)))
        throw new RunError(
          `${this.server.url} fails on every request. ${result.message} ${result.remedy ?? continuing}`,
        );
      this.trial = undefined;
    };
    return (this.trial ??= greet());
  }
}

import { setTimeout } from 'node:timers/promises';
import { RunError } from '../../core/diagnostics';
import { duration } from '../../core/format';
import type { Decoding, Reply } from '../../core/models/answer';
import type { ServerModel } from '../../core/models/ports';
import type { Message } from '../../core/template/messages';
import type { Work } from '../../core/work';
import type { ChatClient } from './client';
import type { Fault } from './faults';
import type { ChatRequest } from './requestFields';
import { SilenceWatch } from './silence';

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

const continuing = 'Finished rows are kept: try again to continue.';

export const greetingWith = (decoding: Decoding): ChatRequest => ({
  messages: [{ role: 'user', content: 'Hello' }],
  decoding,
  number: 0,
});

/** Paces and repeats the requests to one server, and tells a row that fails from a server that does. */
export class Requests {
  /** No request starts before this time. Retry-After holds them all back, since the limit is on the account. */
  private nextStart = 0;
  private lastSuccess: number | undefined;
  private trial: Promise<void> | undefined;
  private trialOfFields: Promise<unknown> | undefined;
  private readonly silence: SilenceWatch;

  constructor(
    private readonly client: ChatClient,
    private readonly server: ServerModel,
  ) {
    this.silence = new SilenceWatch(server);
  }

  async send(request: ChatRequest, work: Work): Promise<{ reply: Reply } | { failure: string }> {
    const start = performance.now();
    const result = await this.persist(request, work, () => this.dropRefusedFields(request, work));
    if ('text' in result) return { reply: result };
    if (this.lastSuccess === undefined || (result.kind !== 'refused' && this.lastSuccess < start))
      await this.requireWorking(request, result.kind, work);
    return { failure: `The server failed on this row. ${result.message}` };
  }

  /** The server's own count of a prompt's tokens, if it gives one. */
  async countTokens(messages: Message[], decoding: Decoding, work: Work): Promise<number | undefined> {
    const result = await this.persist({ messages, decoding: { ...decoding, maxTokens: 1 }, number: 0 }, work);
    return 'text' in result ? result.tokens?.prompt : undefined;
  }

  /** Tries until there is a reply, or a fault has used up its tries. `adapt` may change the fields that are sent. */
  private async persist(
    request: ChatRequest,
    work: Work,
    adapt?: (fields: string[], refusal: string) => unknown,
  ): Promise<Reply | Fault> {
    const attempts = new Map<Fault['kind'], number>();
    for (;;) {
      const { result, took, revision } = await this.attempt(request, work);
      if ('text' in result) return result;
      const { kind, message, wait, fields } = result;
      const isOutdated = () => revision !== this.client.fields.revision;
      if (fields?.length && !isOutdated()) await adapt?.(fields, message);
      if (fields && isOutdated()) continue;
      const made = (attempts.get(kind) ?? 0) + 1;
      attempts.set(kind, made);
      if (kind === 'unreachable' && (made === mostAttempts[kind] || took > slowFailure))
        throw new RunError(
          `${this.server.url} cannot be reached (${message}). Start the server, or correct model.url. ${continuing}`,
        );
      if (wait !== undefined) this.holdBack(wait, message, work);
      if (made === mostAttempts[kind]) return result;
      if (kind === 'adapted') continue;
      const backoff = Math.min(longestBackoff, firstBackoff * 2 ** (made - 1));
      if (backoff > 2000) work.onActivity({ title: `Waiting to ask the server again. ${message}` });
      if (!wait) await setTimeout(backoff, undefined, { signal: work.signal });
    }
  }

  private async attempt(request: ChatRequest, work: Work) {
    const { signal } = work;
    while (performance.now() < this.nextStart)
      await setTimeout(this.nextStart - performance.now(), undefined, { signal });
    work.beforeRequest?.();
    const start = performance.now();
    this.nextStart = start + 60_000 / (this.server.requestsPerMinute ?? Infinity);
    const { revision } = this.client.fields;
    const result = await this.silence.during(
      this.client.attempt(request, signal),
      (one) => 'text' in one || one.kind !== 'slow',
      work,
    );
    if ('text' in result) this.lastSuccess = performance.now();
    return { result, took: performance.now() - start, revision };
  }

  private holdBack(wait: number, message: string, work: Work): void {
    const time = duration(wait / 1000);
    if (wait > longestWait)
      throw new RunError(`${this.server.url} asks for a pause of ${time}. ${message} ${continuing}`);
    if (wait > 2000) work.onActivity({ title: `Waiting ${time}, as the server asks` });
    this.nextStart = Math.max(this.nextStart, performance.now() + wait);
  }

  /** An error can quote a row, so a field is dropped only if the server also blames it for refusing a greeting. */
  private dropRefusedFields({ decoding }: ChatRequest, work: Work): Promise<unknown> {
    return (this.trialOfFields ??= this.persist(greetingWith(decoding), work, (fields, refusal) =>
      this.client.fields.dropOneOf(fields, refusal),
    ).finally(() => (this.trialOfFields = undefined)));
  }

  /** When nothing else has got through, a greeting shows whether the fault is the row's or the server's. */
  private requireWorking({ decoding }: ChatRequest, fault: Fault['kind'], work: Work): Promise<void> {
    const greet = async () => {
      const { result } = await this.attempt(greetingWith(decoding), work);
      // A server that blames a field is working, and the next row's request will have that field dropped.
      const mayAdapt = !('text' in result) && Boolean(result.fields?.length);
      // Being busy says nothing against a server, unless that was the row's trouble too.
      if (!('text' in result) && !mayAdapt && (result.kind === fault || result.kind !== 'busy'))
        throw new RunError(
          `${this.server.url} fails on every request. ${result.message} ${result.remedy ?? continuing}`,
        );
      this.trial = undefined;
    };
    return (this.trial ??= greet());
  }
}

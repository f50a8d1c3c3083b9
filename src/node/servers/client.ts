import { APIConnectionError, APIError, OpenAI } from 'openai';
import { hash } from '../../core/data/hash';
import { messageOf, RunError } from '../../core/diagnostics';
import type { ServerModel } from '../../core/evaluation/ports';
import type { Decoding, Reply } from '../../core/results/run';
import type { Message } from '../../core/template/messages';
import { howToGiveKey } from './access';
import { replyIn } from './completion';
import { post } from './post';

export interface ChatRequest {
  messages: Message[];
  decoding: Decoding;
  /** Of the sample. */
  number: number;
  /** Asks for the reply as it is written. */
  onText?: (sofar: string) => void;
}

export interface Fault {
  /** `refused` and `forbidden` will be so again, `adapted` will go differently, and the others may pass. */
  kind: 'refused' | 'forbidden' | 'adapted' | 'busy' | 'slow' | 'broken' | 'unreachable';
  message: string;
  /** If it turns out to be the server's fault, and not the row's. */
  remedy?: string;
  /** From Retry-After, in milliseconds. */
  wait?: number;
}

const longestMessage = 300;
// A shorter key is a placeholder, and may well be a word of a reply.
const shortestSecret = 12;

/** Makes single attempts. A fault that no row can get past is thrown. */
export class ChatClient {
  private readonly client: OpenAI;
  private readonly origin: string;
  /** Parameters that this server has turned down. */
  private readonly unsupported = new Set<string>();

  constructor(
    private readonly server: ServerModel,
    private readonly key: string | undefined,
  ) {
    this.origin = new URL(server.url).origin;
    if (key !== undefined && !/^[!-~]+$/.test(key))
      throw new RunError(
        `The key for ${this.origin} holds a space or an accented letter. ${howToGiveKey(this.origin)}`,
      );
    const headers = {
      'content-type': 'application/json',
      accept: 'application/json',
      'user-agent': 'Assay',
      ...(key && { authorization: `Bearer ${key}` }),
    };
    this.client = new OpenAI({
      baseURL: server.url,
      apiKey: 'unused',
      maxRetries: 0,
      timeout: 2000 * server.timeout,
      logLevel: 'off',
      // The library's own headers can come from OPENAI_* variables, which are not for every server.
      fetch: (url, init) => post(url as string, headers, init!.body as string, init!.signal ?? undefined),
    });
  }

  async attempt(request: ChatRequest, signal: AbortSignal): Promise<Reply | Fault> {
    signal.throwIfAborted();
    // The library's own time-out cannot be told from a failure to connect.
    const limit = new AbortController();
    const abort = () => limit.abort();
    const timer = setTimeout(abort, 1000 * this.server.timeout);
    signal.addEventListener('abort', abort);
    const body = this.bodyOf(request);
    const onText = this.unsupported.has('stream') ? undefined : request.onText;
    try {
      const { completions } = this.client.chat;
      const options = { signal: limit.signal };
      const completion: unknown = await (onText
        ? completions
            .stream({ ...body, stream: true }, options)
            .on('content', (_, text) => onText(this.withoutKey({ text, isCutOff: false }).text))
            .finalChatCompletion()
        : completions.create(body, options));
      const reply = replyIn(completion);
      if (reply) return this.withoutKey(reply);
      return {
        kind: 'broken',
        message: `Its reply is not a chat completion: ${this.excerpt(JSON.stringify(completion ?? ''))}`,
      };
    } catch (error) {
      signal.throwIfAborted();
      if (limit.signal.aborted)
        return {
          kind: 'slow',
          message: `It gave no reply in ${this.server.timeout} s. Raise model.timeout, or lower model.concurrency.`,
        };
      if (!onText) return this.faultOf(error, body);
      // Whatever the fault is, a plain request gets past it or says what it is.
      this.unsupported.add('stream');
      return { kind: 'adapted', message: 'It did not stream its reply.' };
    } finally {
      clearTimeout(timer);
      signal.removeEventListener('abort', abort);
    }
  }

  private bodyOf({ messages, decoding, number }: ChatRequest): OpenAI.ChatCompletionCreateParamsNonStreaming {
    const { maxTokens, temperature, seed } = decoding;
    const allows = (parameter: string) => !this.unsupported.has(parameter);
    const sampling = temperature > 0 &&
      allows('seed') && { seed: parseInt(hash(seed, number).slice(0, 7), 16) };
    return {
      model: this.server.id,
      messages,
      temperature,
      // Ollama ignores the newer name, and some of OpenAI's models refuse the older.
      [allows('max_tokens') ? 'max_tokens' : 'max_completion_tokens']: maxTokens,
      ...(allows('logprobs') && { logprobs: true, top_logprobs: 5 }),
      ...sampling,
    };
  }

  private faultOf(error: unknown, body: object): Fault {
    if (!(error instanceof APIError) || error instanceof APIConnectionError) {
      let cause = error as NodeJS.ErrnoException;
      while (cause.cause instanceof Error) cause = cause.cause;
      const isCut = !(error instanceof APIConnectionError) || /ECONNRESET|EPIPE|HPE_/.test(cause.code ?? '');
      if (error instanceof SyntaxError) return { kind: 'broken', message: 'Its reply is not valid JSON.' };
      const detail = this.excerpt(messageOf(cause) || (cause.code ?? 'no connection'));
      return isCut
        ? { kind: 'broken', message: `The connection broke off (${detail}).` }
        : { kind: 'unreachable', message: detail };
    }

    const { status = 0, headers, code } = error as APIError;
    const said = `HTTP ${this.excerpt(error.message)}`;
    const stop = (remedy: string) => new RunError(`${this.origin} answered ${said}. ${remedy}`);
    if (status < 400)
      throw new RunError(
        `${this.origin} redirects to ${this.excerpt(headers?.get('location') ?? 'another address')}. Assay follows no redirect: put the final address in model.url.`,
      );
    const aboutKey = `${this.key ? 'It may not accept the key.' : 'It needs a key, and Assay has none for this origin.'} ${howToGiveKey(this.origin)}`;
    if (status === 401) throw stop(aboutKey);
    if (status === 402 || code === 'insufficient_quota') throw stop('The account has no credit left.');
    if (status === 404 || status === 405)
      throw stop(`Check that model.url ends in /v1, and that the server has the model "${this.server.id}".`);

    const parameter = Object.entries({
      logprobs: /logprob/i,
      max_tokens: /unsupported.*max_tokens|use .?max_completion_tokens/i,
      seed: /\bseed\b/i,
    }).find(([name, mention]) => name in body && mention.test(error.message))?.[0];
    if (parameter) this.unsupported.add(parameter);
    const message = `It answered ${said}.`;
    if (parameter) return { kind: 'adapted', message };
    if (status === 403) return { kind: 'forbidden', message, remedy: aboutKey };
    const wait = waitIn(headers);
    if (status === 429 || (status === 503 && wait !== undefined)) return { kind: 'busy', message, wait };
    return { kind: status >= 500 || status === 408 || status === 409 ? 'broken' : 'refused', message, wait };
  }

  /** Servers quote the key that they refuse. */
  private excerpt(text: string): string {
    const safe = (this.key ? text.replaceAll(this.key, '[key]') : text)
      .replace(/\s+/g, ' ')
      .replace(/\.$/, '');
    return safe.length > longestMessage ? `${safe.slice(0, longestMessage)}…` : safe;
  }

  private withoutKey(reply: Reply): Reply {
    const { key } = this;
    if (!key || key.length < shortestSecret || !`${reply.text} ${reply.thinking ?? ''}`.includes(key))
      return reply;
    return {
      ...reply,
      text: reply.text.replaceAll(key, '[key]'),
      thinking: reply.thinking?.replaceAll(key, '[key]'),
      choices: undefined,
    };
  }
}

/** Retry-After holds seconds or a date. */
function waitIn(headers: Headers | undefined): number | undefined {
  const given = headers?.get('retry-after') ?? '';
  const wait = /^[\d.]+$/.test(given) ? 1000 * Number(given) : Date.parse(given) - Date.now();
  return Number.isNaN(wait) ? undefined : Math.max(0, wait);
}

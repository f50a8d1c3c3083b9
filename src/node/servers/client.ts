import type { Agent, IncomingMessage } from 'node:http';
import { text as wholeText } from 'node:stream/consumers';
import { messageOf, RunError } from '../../core/diagnostics';
import { bytes, count } from '../../core/format';
import type { Reply } from '../../core/models/answer';
import type { ServerModel } from '../../core/models/ports';
import { longestReply } from '../../core/replies/limits';
import { replyIn } from './completion';
import { isFromContentFilter } from './contentFilter';
import { endpointOf } from './endpoint';
import { errorIn, errorInSuccess, isRecord, jsonOrText, type ServerError } from './errorBody';
import { faultOf, type Fault } from './faults';
import { BodyTooLargeError, piecesOf, post, type Endpoint } from './post';
import { RequestFields, type ChatRequest } from './requestFields';
import { completionInStream } from './stream';

const longestMessage = 300;
// A shorter key is a placeholder, and may well be a word of a reply.
const shortestSecret = 12;

// JSON takes up to six bytes for a character, and each token comes with its alternatives.
const mostBytesFor = ({ decoding }: ChatRequest) => 8 * longestReply + 2000 * decoding.maxTokens;

const tooLong = (size: string): Fault => ({
  kind: 'refused',
  message: `Its reply is too long: ${size}. Check that the server keeps to answer.maxTokens.`,
});

/** Makes single attempts. A fault that no row can get past is thrown. */
export class ChatClient {
  readonly fields: RequestFields;
  /** Whether a reply has said that it is Ollama's. */
  isOllama = false;
  private readonly endpoint: Endpoint;
  private canStream = true;

  constructor(
    private readonly server: ServerModel,
    private readonly key: string | undefined,
    proxy: Agent | undefined,
  ) {
    this.endpoint = { ...endpointOf(server, key), proxy };
    this.fields = new RequestFields(server);
  }

  async attempt(request: ChatRequest, signal: AbortSignal): Promise<Reply | Fault> {
    signal.throwIfAborted();
    const limit = new AbortController();
    const abort = () => limit.abort();
    const timer = setTimeout(abort, 1000 * this.server.timeout);
    signal.addEventListener('abort', abort);
    const sent = this.fields.bodyOf(request);
    const onText = this.canStream ? request.onText : undefined;
    let response: IncomingMessage | undefined;
    let body: unknown;
    try {
      // Without its count of tokens, a prompt that was cut would go unnoticed.
      const streaming = onText && { stream: true, stream_options: { include_usage: true } };
      response = await post(this.endpoint, { ...sent, ...streaming }, limit.signal);
      const pieces = piecesOf(response, mostBytesFor(request));
      body =
        onText && response.headers['content-type']?.startsWith('text/event-stream')
          ? await completionInStream(pieces, (text) =>
              onText(this.withoutKey({ text, isCutOff: false }).text),
            )
          : jsonOrText(await wholeText(pieces));
    } catch (error) {
      signal.throwIfAborted();
      if (limit.signal.aborted)
        return {
          kind: 'slow',
          message: `It gave no reply in ${this.server.timeout} s. Raise model.timeout, or lower model.concurrency.`,
        };
      if (error instanceof BodyTooLargeError)
        return tooLong(`Assay stopped reading at ${bytes(mostBytesFor(request))}`);
      return onText ? this.stopStreaming() : this.connectionFault(error, response !== undefined);
    } finally {
      clearTimeout(timer);
      signal.removeEventListener('abort', abort);
    }
    if (onText && response.statusCode !== 200) return this.stopStreaming();
    return this.resultOf(response, body, request, sent);
  }

  /** Whatever a stream's fault is, a plain request gets past it or says what it is. */
  private stopStreaming(): Fault {
    this.canStream = false;
    return { kind: 'adapted', message: 'It did not stream its reply.' };
  }

  private connectionFault(error: unknown, hadResponse: boolean): Fault {
    const { code = '' } = error as NodeJS.ErrnoException;
    const route = this.endpoint.proxy ? ', through the proxy that the environment names' : '';
    const detail = this.excerpt(messageOf(error) || code || 'no connection') + route;
    if (/CERT|UNABLE_TO_VERIFY/.test(code))
      throw new RunError(
        `The certificate of ${new URL(this.server.url).origin} is not trusted (${detail}), so nothing was sent. Check model.url. If it is your organisation's own certificate, name its authority's file in NODE_EXTRA_CA_CERTS.`,
      );
    return hadResponse || /ECONNRESET|EPIPE|HPE_/.test(code)
      ? { kind: 'broken', message: `The connection broke off (${detail}).` }
      : { kind: 'unreachable', message: detail };
  }

  private resultOf(
    { statusCode = 0, headers }: IncomingMessage,
    body: unknown,
    request: ChatRequest,
    sent: object,
  ): Reply | Fault {
    if (statusCode >= 300 && statusCode < 400)
      throw new RunError(
        `${new URL(this.server.url).origin} redirects to ${this.excerpt(headers.location ?? 'another address')}. Assay follows no redirect: put the final address in model.url.`,
      );
    const whole = () => (typeof body === 'string' ? body : JSON.stringify(body));
    const error: (ServerError & { status: number }) | undefined =
      statusCode >= 400 ? { ...errorIn(body), status: statusCode } : errorInSuccess(body);
    if (error) {
      const { status, codes } = error;
      const message = error.message || whole();
      if (status !== 401 && status !== 429 && isFromContentFilter(error, request.messages))
        return { text: '', isCutOff: false, isRefusal: true, reportedModel: null };
      const said = `HTTP ${statusCode}${status === statusCode ? '' : ' with an error:'} ${this.excerpt(message) || 'with no message'}`;
      const fault = faultOf({ status, headers, codes, said }, this.server, Boolean(this.key));
      return fault.kind === 'busy'
        ? fault
        : { ...fault, fields: this.fields.namedIn({ ...error, message }, sent) };
    }

    const reply = replyIn(body);
    if (!reply) {
      const isMalformed = typeof body === 'string' && body && headers['content-type']?.includes('json');
      const what = isMalformed
        ? 'valid JSON.'
        : `a chat completion: ${this.excerpt(whole()) || 'it is empty.'}`;
      return { kind: 'broken', message: `Its reply is not ${what}` };
    }
    this.isOllama ||= isRecord(body) && body.system_fingerprint === 'fp_ollama';
    if (Math.max(reply.text.length, reply.thinking?.length ?? 0) > longestReply)
      return tooLong(`the limit is ${count(longestReply)} characters`);
    const named = { ...reply, reportedModel: this.nameToKeep(reply.reportedModel ?? '') };
    return this.withoutKey('temperature' in sent ? named : { ...named, hasServerTemperature: true });
  }

  /** Servers quote the key that they refuse. */
  private excerpt(text: string): string {
    const safe = (this.key ? text.replaceAll(this.key, '[key]') : text)
      .replace(/\s+/g, ' ')
      .replace(/\.$/, '');
    return safe.length > longestMessage ? `${safe.slice(0, longestMessage)}…` : safe;
  }

  /** A model's name is stored and printed, and may be anything. */
  private nameToKeep(name: string): string | null {
    const { text } = this.withoutKey({ text: name, isCutOff: false });
    return (
      text
        .replace(/\p{Cc}/gu, ' ')
        .trim()
        .slice(0, longestMessage) || null
    );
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

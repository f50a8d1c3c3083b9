import { request as httpRequest, type Agent, type IncomingMessage } from 'node:http';
import { request as httpsRequest } from 'node:https';

export interface Endpoint {
  url: string;
  headers: Record<string, string>;
  /** Set if requests go through a proxy that Assay itself must apply. */
  proxy?: Agent;
}

const connectWithin = 5000;

/**
 * Takes under half the CPU time of Node's `fetch`, which also gives up on a reply after 300 s. It follows no
 * redirect, since one would take rows to an origin that nobody agreed to.
 */
export function post(
  { url, headers, proxy }: Endpoint,
  body: object,
  signal: AbortSignal,
): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    const outgoing = (url.startsWith('https:') ? httpsRequest : httpRequest)(
      url,
      { method: 'POST', headers, signal, ...(proxy && { agent: proxy }) },
      resolve,
    );
    outgoing.on('socket', (socket) => {
      if (!socket.connecting) return;
      const timer = setTimeout(() => outgoing.destroy(new Error('no connection within 5 s')), connectWithin);
      for (const event of ['connect', 'close']) socket.once(event, () => clearTimeout(timer));
    });
    outgoing.on('error', reject).end(JSON.stringify(body));
  });
}

export class BodyTooLargeError extends Error {}

/** A response's text as it arrives. Past `mostBytes`, it throws and closes the connection. */
export async function* piecesOf(response: IncomingMessage, mostBytes: number): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  let bytes = 0;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    if ((bytes += chunk.length) > mostBytes) throw new BodyTooLargeError();
    yield decoder.decode(chunk, { stream: true });
  }
}

import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type RequestListener, type ServerResponse } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';

export interface MockRequest {
  body: Record<string, unknown> & { messages: { content: string }[] };
  /** The last message's content. */
  said: string;
  /** With its query. A proxy gets a whole address. */
  path: string;
  headers: IncomingHttpHeaders;
  time: number;
}

/** Gives the reply's text, or a whole choice, or nothing if it has answered by itself or never will. */
export type Script = (request: MockRequest, response: ServerResponse) => Scripted | Promise<Scripted>;
type Scripted = string | { message: object; [field: string]: unknown } | undefined;

/** A chat server on loopback. With `tls`, it speaks HTTPS. */
export async function startMockServer(script: Script, tls?: { key: Buffer; cert: Buffer }) {
  const requests: MockRequest[] = [];
  const listener: RequestListener = (incoming, response) => {
    void json(incoming).then(async (given) => {
      const body = given as MockRequest['body'];
      const request = {
        body,
        said: body.messages.at(-1)!.content,
        path: incoming.url!,
        headers: incoming.headers,
        time: performance.now(),
      };
      requests.push(request);
      const reply = await script(request, response);
      if (reply === undefined) return;
      const choice =
        typeof reply === 'string' ? { message: { content: reply }, finish_reason: 'stop' } : reply;
      response.setHeader('content-type', 'application/json');
      response.end(JSON.stringify({ choices: [choice], usage: { prompt_tokens: 10, completion_tokens: 2 } }));
    });
  };
  const server = (tls ? createSecureServer(tls, listener) : createServer(listener)).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const origin = `${tls ? 'https' : 'http'}://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    origin,
    url: `${origin}/v1`,
    requests,
    close() {
      server.close().closeAllConnections();
    },
  };
}

/** A text is sent as it is, and anything else as JSON. */
export function respond(response: ServerResponse, status: number, body: unknown, headers = {}): undefined {
  const isText = typeof body === 'string';
  response
    .writeHead(status, { 'content-type': isText ? 'text/plain' : 'application/json', ...headers })
    .end(isText ? body : JSON.stringify(body));
}

export function refuse(response: ServerResponse, status: number, message = 'No', headers = {}): undefined {
  respond(response, status, { error: { message } }, headers);
}

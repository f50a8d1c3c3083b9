import { request as httpRequest, type IncomingMessage } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { Readable } from 'node:stream';

const connectWithin = 5000;

/**
 * What the openai library needs of `fetch`, at under half the CPU time of Node's own, which also gives up on a reply
 * after 300 s. It follows no redirect, since one would take rows to an origin that nobody agreed to.
 */
export async function post(
  url: string,
  headers: Record<string, string>,
  body: string,
  signal: AbortSignal | undefined,
): Promise<Response> {
  const incoming = await new Promise<IncomingMessage>((resolve, reject) => {
    const outgoing = (url.startsWith('https:') ? httpsRequest : httpRequest)(
      url,
      { method: 'POST', headers, signal },
      resolve,
    );
    outgoing.on('socket', (socket) => {
      if (!socket.connecting) return;
      const timer = setTimeout(() => outgoing.destroy(new Error('no connection within 5 s')), connectWithin);
      for (const event of ['connect', 'close']) socket.once(event, () => clearTimeout(timer));
    });
    outgoing.on('error', reject).end(body);
  });
  if (incoming.statusCode === 200 && incoming.headers['content-type']?.startsWith('text/event-stream'))
    return new Response(Readable.toWeb(incoming) as ReadableStream);
  const chunks: Buffer[] = [];
  for await (const chunk of incoming) chunks.push(chunk as Buffer);
  const text = Buffer.concat(chunks).toString();
  const status = incoming.statusCode!;
  const answer: Pick<Response, 'ok' | 'status' | 'url' | 'headers' | 'text' | 'json'> = {
    ok: status < 300,
    status,
    url,
    headers: new Headers(incoming.headers as Record<string, string>),
    text: () => Promise.resolve(text),
    json: () => Promise.resolve(text).then(JSON.parse),
  };
  return answer as Response;
}

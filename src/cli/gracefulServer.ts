import { createServer, type IncomingMessage, type RequestListener, type Server } from 'node:http';
import type { Socket } from 'node:net';

const millisecondsToFinishSending = 10_000;

/** `stop` lets the open requests finish. Node's own `close` would also wait for connections that never send one. */
export function gracefulServer(listener: RequestListener): { server: Server; stop: () => void } {
  const requests = new Map<Socket, IncomingMessage | undefined>();
  const server = createServer((request, response) => {
    const { socket } = request;
    requests.set(socket, request);
    response.on('finish', () => {
      if (requests.get(socket) !== request) return;
      requests.set(socket, undefined);
      if (!server.listening) socket.destroySoon();
    });
    listener(request, response);
  });
  server.on('connection', (socket) =>
    requests.set(
      socket.on('close', () => requests.delete(socket)),
      undefined,
    ),
  );
  const dropUnless = (isKept: (request?: IncomingMessage) => unknown) => {
    for (const [socket, request] of requests) if (!isKept(request)) socket.destroySoon();
  };
  return {
    server,
    stop() {
      server.close();
      dropUnless((request) => request);
      setTimeout(() => dropUnless((request) => request?.complete), millisecondsToFinishSending).unref();
    },
  };
}

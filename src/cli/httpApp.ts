import { isUtf8 } from 'node:buffer';
import { createHash, timingSafeEqual } from 'node:crypto';
import { isIP } from 'node:net';
import { Hono, type Context } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import type { LoadedClassifier } from '../api/load';
import { InputError, messageOf, RunError } from '../core/diagnostics';
import { bytes, count } from '../core/format';
import { isLoopback } from '../core/settings/origins';
import { jsonIn } from '../core/tasks/values';

interface Access {
  /** Every request but a bare health check must have it. */
  key?: string;
  /** It listens beyond this machine, and so is also reached by its addresses. */
  isPublic: boolean;
  /** Further names that it is reached by. */
  hosts: string[];
}

export const limits = { bodyBytes: 5e6, rows: 1000, waitingRows: 2000, waitingBytes: 100e6 };

const digestOf = (text: string) => createHash('sha256').update(text).digest();

export function exampleBody(inputs: string[]): string {
  return JSON.stringify({ rows: [Object.fromEntries(inputs.map((name) => [name, '…']))] });
}

/** `report` is told of faults that are not the caller's. */
export function httpApp(
  classifier: LoadedClassifier,
  { key, isPublic, hosts }: Access,
  report: (message: string) => void,
) {
  const refuse = (
    context: Context,
    status: ContentfulStatusCode,
    error: string,
    headers?: Record<string, string>,
  ) => context.json({ error }, status, headers);
  const hasKey = ({ req }: Context) =>
    key === undefined ||
    timingSafeEqual(digestOf(req.header('Authorization')?.replace(/^bearer +/i, '') ?? ''), digestOf(key));
  const waiting = { rows: 0, bytes: 0 };
  const app = new Hono();

  // A web page can reach this port, directly or through a name of its own that it points here.
  app.use(async (context, next) => {
    const [host = '', origin] = [context.req.header('Host'), context.req.header('Origin')];
    const name = URL.canParse(`http://${host}`) ? new URL(`http://${host}`).hostname : undefined;
    const isOwn =
      name !== undefined &&
      (isLoopback(`http://${name}`) ||
        hosts.includes(name) ||
        (isPublic && isIP(name.replace(/^\[|\]$/g, '')) > 0));
    if (!isOwn)
      return refuse(
        context,
        403,
        'This server does not answer to that Host. To allow a name, start it with --allow-host.',
      );
    if (origin !== undefined && origin !== `http://${host}`)
      return refuse(
        context,
        403,
        'This server does not answer web pages of another origin. Call it from your own back end.',
      );
    return next();
  });

  app.get('/health', (context) => context.json({ status: 'ok', ...(hasKey(context) && classifier.about) }));

  app.post(
    '/classify',
    async (context, next) =>
      hasKey(context)
        ? next()
        : refuse(context, 401, 'Send the key in the header "Authorization: Bearer KEY".', {
            'WWW-Authenticate': 'Bearer',
          }),
    bodyLimit({
      maxSize: limits.bodyBytes,
      onError: (context) =>
        refuse(
          context,
          413,
          `A request can have at most ${bytes(limits.bodyBytes)}. Send fewer rows at a time.`,
        ),
    }),
    async (context) => {
      const body = Buffer.from(await context.req.arrayBuffer());
      const rows = isUtf8(body)
        ? (jsonIn(new TextDecoder().decode(body)) as { rows?: unknown } | null | undefined)?.rows
        : undefined;
      if (!Array.isArray(rows))
        return refuse(
          context,
          400,
          `The body must be JSON in UTF-8, with a list named "rows", as in ${exampleBody(classifier.about.inputs)}.`,
        );
      if (rows.length > limits.rows)
        return refuse(
          context,
          413,
          `A request can have at most ${count(limits.rows, 'row')}. Send fewer at a time.`,
        );
      let classify;
      try {
        classify = classifier.check(rows);
      } catch (error) {
        if (error instanceof InputError) return refuse(context, 400, error.message);
        throw error;
      }
      if (
        waiting.rows + rows.length > limits.waitingRows ||
        waiting.bytes + body.length > limits.waitingBytes
      )
        return refuse(
          context,
          503,
          `The queue is full, with ${count(waiting.rows, 'row')} waiting. Try again later.`,
          { 'Retry-After': '5' },
        );
      const note = (sign: number) =>
        Object.assign(waiting, {
          rows: waiting.rows + sign * rows.length,
          bytes: waiting.bytes + sign * body.length,
        });
      note(1);
      try {
        return context.json({ rows: await classify(context.req.raw.signal) });
      } finally {
        note(-1);
      }
    },
  );

  for (const [path, method] of Object.entries({ '/classify': 'POST', '/health': 'GET' }))
    app.all(path, (context) => refuse(context, 405, `Use ${method} ${path}.`, { Allow: method }));
  app.notFound((context) =>
    refuse(context, 404, 'This path does not exist. Use POST /classify or GET /health.'),
  );
  app.onError((error, context) => {
    if (context.req.raw.signal.aborted || (error as NodeJS.ErrnoException).code === 'ECONNRESET')
      return refuse(context, 400, 'The caller has left.');
    report(messageOf(error));
    if (error instanceof InputError) return refuse(context, 503, error.message);
    // What a model's server says of a fault is not for every caller to read.
    return error instanceof RunError
      ? refuse(context, 503, "The model failed, and the server's log says why. Try again.")
      : refuse(context, 500, 'The server failed. Its log says why.');
  });
  return app;
}

import { request } from 'node:http';
import { expect, test } from 'vitest';
import { assay } from '../support/cli';
import { frozenFrom, startServing } from '../support/frozen';
import { refusal, servedFolder } from '../support/labelling';
import { rightly } from '../support/served';

/** Its model is a mock server, which holds back its reply to any text with "wait" until `release`. */
async function frozenServer(settings?: string, body?: string) {
  let release!: () => void;
  const released = new Promise<void>((resolve) => (release = resolve));
  const { folder, said } = await servedFolder(
    {},
    {
      settings,
      body,
      async script({ said: text }) {
        if (text.includes('wait')) await released;
        return rightly(text);
      },
    },
  );
  return { folder: await frozenFrom(folder), said, release };
}

const error = (status: number, message: string) => ({
  status,
  error: expect.stringContaining(message) as string,
});
const rowsOf = (amount: number, text: string) => ({
  rows: Array.from({ length: amount }, (_, i) => ({ text: `${text} ${i}` })),
});

test('it answers rows in order, says what is wrong with a request, and goes on', async () => {
  const { post, url } = await startServing((await frozenServer()).folder);
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:/);
  expect(await post('{"rows": [')).toEqual(error(400, 'must be JSON'));
  expect(await post({ text: 'nice' })).toEqual(error(400, '{"rows":[{"text":"…"}]}'));
  expect(await post({ rows: [{ text: 'a' }, { txt: 'b' }] })).toEqual(error(400, 'rows[1] has no "text"'));
  expect(await post({ rows: ['nice'] })).toEqual(error(400, 'rows[0] must be an object'));
  expect(await post({ rows: [{ text: {} }] })).toEqual(error(400, 'neither a text'));
  expect(await post(rowsOf(1001, 'a'))).toEqual(error(413, '1,000 rows'));
  expect(await post(rowsOf(1, 'a'.repeat(5e6)))).toEqual(error(413, '5 MB'));
  expect([(await fetch(`${url}/classify`)).status, (await fetch(`${url}/other`)).status]).toEqual([405, 404]);
  expect(await (await fetch(`${url}/health`)).json()).toMatchObject({
    status: 'ok',
    labels: ['bad', 'good'],
    inputs: ['text'],
  });
  expect(await post({ rows: [{ text: 'nice' }, { text: ' ' }, { TEXT: 'dull', more: {} }] })).toEqual({
    status: 200,
    rows: [
      { predicted: 'good', confidence: null, probabilities: null },
      { predicted: null, confidence: null, probabilities: null, failure: 'The row has no text.' },
      { predicted: 'bad', confidence: null, probabilities: null },
    ],
  });
});

test('it refuses a foreign Host or Origin, and a caller without the key', async () => {
  const { folder } = await frozenServer();
  const { post, url } = await startServing(folder, ['--allow-host', 'assay.test'], {
    ASSAY_SERVE_KEY: 'open sesame',
  });
  const statusWith = (host: string) =>
    new Promise((resolve) =>
      request(`${url}/health`, { headers: { host } }, (response) =>
        resolve(response.resume().statusCode),
      ).end(),
    );
  const hosts = ['localhost:1', 'Assay.test', 'other.test', '127.0.0.1.other.test', '192.0.2.1'];
  expect(await Promise.all(hosts.map(statusWith))).toEqual([200, 200, 403, 403, 403]);
  const [rows, authorization] = [rowsOf(1, 'nice'), 'Bearer open sesame'];
  for (const origin of ['http://other.test', 'null', 'http://127.0.0.1:1'])
    expect(await post(rows, { authorization, origin })).toEqual(error(403, 'another origin'));
  expect([await post(rows), await post(rows, { authorization: 'Bearer open' })]).toEqual(
    Array(2).fill(error(401, 'Bearer')),
  );
  expect(await (await fetch(`${url}/health`)).json()).toEqual({ status: 'ok' });
  expect((await post(rows, { authorization })).status).toBe(200);
  expect(
    await assay(folder, ['serve', 'p.assay.json', '--host', '0.0.0.0', '--port', '0'], {
      ASSAY_SERVE_KEY: '',
    }),
  ).toMatchObject(refusal('Set ASSAY_SERVE_KEY'));
  expect(await assay(folder, ['serve', 'p.assay.json', '--port', new URL(url).port])).toMatchObject(
    refusal('cannot listen'),
  );
});

test('with a full queue it says 503, and on SIGTERM it finishes the requests that it has', async () => {
  const { folder, said, release } = await frozenServer();
  const { post, child, output, ended } = await startServing(folder);
  const open = [post(rowsOf(1000, 'wait, nice')), post(rowsOf(1000, 'wait, dull'))];
  await expect.poll(() => said().some((text) => text.includes('wait')), { timeout: 60_000 }).toBe(true);
  const third = post(rowsOf(1000, 'wait, more'));
  // Whichever comes last is the one that is turned away.
  expect(await Promise.race([...open, third])).toEqual(error(503, 'queue is full'));
  child.kill('SIGTERM');
  await expect.poll(() => output.stderr, { timeout: 60_000 }).toContain('Finishing');
  release();
  expect(
    (await Promise.all([...open, third])).flatMap(({ rows = [] }) =>
      rows.filter(({ predicted }) => predicted),
    ),
  ).toHaveLength(2000);
  expect((await ended).status).toBe(0);
});

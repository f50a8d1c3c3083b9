import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { isLoopback } from '../../src/core/settings/origins';
import { keyFromEnvironment } from '../../src/node/servers/access';
import { assay } from '../support/cli';
import { refuse, startMockServer, type Script } from '../support/mockServer';
import { promptText, reviews } from '../support/prompts';
import { scratchFolder } from '../support/scratch';

const keys = {
  ASSAY_API_KEY: 'secret-of-assay',
  OPENAI_API_KEY: 'secret-of-openai',
  HF_TOKEN: 'secret-of-hub',
};
const others = {
  OPENAI_ORG_ID: 'secret-org',
  OPENAI_CUSTOM_HEADERS: 'x-key: secret-header',
  OPENAI_LOG: 'debug',
};

async function server(script: Script = () => 'good') {
  const mock = await startMockServer(script);
  onTestFinished(() => mock.close());
  return mock;
}

/** Also gives all that was printed or stored. */
async function evaluateAt(url: string, keyOrigin: string, ...flags: string[]) {
  const folder = scratchFolder({
    'p.prompty': promptText(undefined, undefined, `{ id: m, url: "${url}" }`),
    'data.csv': reviews,
  });
  const result = await assay(folder, ['eval', 'p.prompty', ...flags], {
    ...keys,
    ...others,
    ASSAY_API_ORIGIN: keyOrigin,
  });
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) =>
    name.endsWith('.jsonl'),
  );
  return {
    ...result,
    all: [result.stdout, result.stderr, ...files.map((name) => readFileSync(path.join(folder, name)))].join(),
  };
}

test.each([
  ['https://api.openai.com', keys.OPENAI_API_KEY],
  ['https://router.huggingface.co', keys.HF_TOKEN],
  ['https://mine.example', keys.ASSAY_API_KEY],
  ...[
    'http://api.openai.com',
    'https://api.openai.com:8443',
    'https://api.openai.com.example',
    'https://x.hf.space',
    'https://x.endpoints.huggingface.cloud',
    'http://mine.example',
    'https://sub.mine.example',
  ].map((origin) => [origin, undefined]),
])('%s gets the key %s', (origin, key) => {
  expect(keyFromEnvironment(origin!, { ...keys, ASSAY_API_ORIGIN: 'https://MINE.example:443/v1' })).toBe(key);
});

test('only this machine is loopback', () => {
  const origins = [
    'http://localhost:1',
    'http://127.0.0.2',
    'http://[::1]:1',
    'http://localhost.example',
    'http://127.0.0.1.example',
    'http://0.0.0.0',
  ];
  expect(origins.map(isLoopback)).toEqual([true, true, true, false, false, false]);
});

test('a key goes to its own origin, and nothing secret to another port', async () => {
  const [own, other] = [await server(), await server()];
  await evaluateAt(own.url, own.origin);
  await evaluateAt(other.url, own.origin);
  expect(own.requests.map(({ headers }) => JSON.stringify(headers).match(/secret[\w-]*/g))).toEqual(
    Array(4).fill([keys.ASSAY_API_KEY]),
  );
  expect(other.requests).toHaveLength(4);
  expect(JSON.stringify(other.requests)).not.toMatch(/secret|authorization/);
});

test.each([302, 307, 308])('a redirect by %i takes neither the key nor the rows anywhere', async (status) => {
  const other = await server();
  const own = await server(
    (_, response) => void response.writeHead(status, { location: `${other.url}/chat/completions` }).end(),
  );
  expect(await evaluateAt(own.url, own.origin)).toMatchObject({
    status: 3,
    stderr: expect.stringContaining(`redirects to ${other.url}`) as string,
  });
  expect(other.requests).toEqual([]);
});

test.each<[string, Script, number]>([
  ['a refusal', ({ headers }, response) => refuse(response, 401, `Bad key ${headers.authorization!}`), 3],
  [
    "a row's error",
    ({ headers, said }, response) =>
      said === 'loved it' ? refuse(response, 400, headers.authorization) : 'good',
    0,
  ],
  ['a reply', ({ headers }) => `good ${headers.authorization!}`, 0],
])('a key that %s quotes is neither printed nor stored', async (_, script, status) => {
  const own = await server(script);
  const result = await evaluateAt(own.url, own.origin);
  expect([result.status, result.all.includes('[key]'), result.all.includes('secret')]).toEqual([
    status,
    true,
    false,
  ]);
});

test('rows go to a server that is not loopback only with consent for its origin', async () => {
  const own = await server();
  // The mock itself, under an address that Assay does not take for loopback.
  const origin = own.origin.replace('127.0.0.1', '[::ffff:7f00:1]');
  for (const flags of [[], ['--allow-remote', own.origin]]) {
    expect(await evaluateAt(`${origin}/v1`, '', ...flags)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(`--allow-remote ${origin}`) as string,
    });
  }
  expect(own.requests).toEqual([]);
  expect((await evaluateAt(`${origin}/v1`, '', '--allow-remote', origin)).stderr).toContain(
    `Asking ${origin}`,
  );
});

test('a key in the address is refused, and not repeated', async () => {
  const { status, all } = await evaluateAt('http://me:secret@localhost:1/v1', '');
  expect([status, all.includes('secret')]).toEqual([2, false]);
});

test("Azure's key goes in its own header, and only to the endpoint that the user named", async () => {
  const [own, other] = [await server(), await server()];
  for (const { origin } of [own, other]) await evaluateAt(origin, own.origin, '--set', 'model.service=azure');
  expect(own.requests[0]!.headers['api-key']).toBe(keys.ASSAY_API_KEY);
  expect(own.requests[0]!.headers).not.toHaveProperty('authorization');
  expect([other.requests.length, JSON.stringify(other.requests).includes('secret')]).toEqual([4, false]);

  const env = { AZURE_OPENAI_API_KEY: 'key', AZURE_OPENAI_ENDPOINT: 'https://mine.openai.azure.com/' };
  const origins = ['https://mine.openai.azure.com', 'https://yours.openai.azure.com'];
  expect(origins.map((origin) => keyFromEnvironment(origin, env))).toEqual(['key', undefined]);
});

import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import llamaConfig from '../fixtures/models/llama/config.json';
import { InputError, RunError } from '../../src/core/diagnostics';
import type { Activity } from '../../src/core/work';
import { EngineProcess } from '../../src/node/engine/engineProcess';
import { openCheckpoint } from '../../src/node/models/checkpoint';
import { hubTokenIn, modelLocations } from '../../src/node/models/locations';
import { commit, startMockHub } from '../support/mockHub';
import { referenceModel } from '../support/reference';
import { repository, scratchFolder } from '../support/scratch';

async function setUp(name = 'llama') {
  const hub = await startMockHub(referenceModel(name));
  onTestFinished(() => hub.close());
  const home = scratchFolder();
  const cache = scratchFolder();
  const engine = new EngineProcess({ script: path.join(repository, 'dist', 'engine.js') });
  const activities: Activity[] = [];
  const cancellation = new AbortController();
  const work = {
    signal: cancellation.signal,
    onActivity: (activity: Activity) => activities.push(activity),
  };
  const fetchModel = ({
    id = 'test/tiny',
    revision,
    token,
    env,
  }: { id?: string; revision?: string; token?: string; env?: NodeJS.ProcessEnv } = {}) =>
    openCheckpoint(
      { kind: 'local', id, revision },
      {
        engine,
        locations: modelLocations({ HF_HOME: home, HF_ENDPOINT: hub.endpoint, ASSAY_CACHE: cache, ...env }),
        hubToken: token ?? hubTokenIn(env ?? {}),
      },
      work,
      () => undefined,
    );
  return { hub, home, activities, cancellation, fetchModel };
}

test('downloads only what is needed, with progress, into the standard cache', async () => {
  const { hub, home, activities, fetchModel } = await setUp('llama3-rope');
  hub.files.set('consolidated.safetensors', Buffer.from('a second copy'));
  const root = path.join(home, 'hub', 'models--test--tiny');
  expect(await fetchModel()).toMatchObject({
    folder: path.join(root, 'snapshots', commit),
    revision: commit,
  });
  expect(readFileSync(path.join(root, 'refs', 'main'), 'utf8')).toBe(commit);
  expect([...hub.files.keys()].filter((name) => !hub.downloads.includes(name))).toEqual([
    'expected.json',
    'consolidated.safetensors',
  ]);
  expect(activities.at(-1)).toEqual({ title: 'Downloading test/tiny (234 kB)', share: 1 });
});

test('a cached model works offline, by branch and by commit', async () => {
  const { hub, fetchModel } = await setUp();
  const online = await fetchModel();
  hub.close();
  expect([await fetchModel(), await fetchModel({ revision: commit })]).toEqual([online, online]);
});

test("a mirror that lists only a branch's files works, unless the branch moves meanwhile", async () => {
  const { hub, fetchModel } = await setUp();
  const earlier = JSON.stringify({ sha: 'a'.repeat(40) });
  hub.interruptions.push(
    { part: '/revision/', status: 200, headers: {}, body: earlier },
    { part: `/tree/${commit}`, status: 404, headers: {} },
  );
  await expect(fetchModel()).rejects.toThrow(/changed while its files were being listed/);
  expect((await fetchModel()).revision).toBe(commit);
});

test('a download that was cut off continues', async () => {
  const { hub, fetchModel } = await setUp();
  hub.fault = 'cut';
  await expect(fetchModel()).rejects.toThrow(/cut off/);
  const { folder } = await fetchModel();
  expect(hub.downloads.at(-1)).toBe('model.safetensors from 50000');
  expect(
    readFileSync(path.join(folder, 'model.safetensors')).equals(hub.files.get('model.safetensors')!),
  ).toBe(true);
});

test('a corrupt download is discarded', async () => {
  const { hub, fetchModel } = await setUp();
  hub.fault = 'corrupt';
  await expect(fetchModel()).rejects.toThrow(/does not match its hash/);
  await fetchModel();
  expect(hub.downloads.at(-1)).toBe('model.safetensors');
});

test('two at once download each file once', async () => {
  const { hub, fetchModel } = await setUp();
  await Promise.all([fetchModel(), fetchModel()]);
  expect(hub.downloads).toEqual([...new Set(hub.downloads)]);
});

test('an unknown model is bad input, and no network is not', async () => {
  const { hub, fetchModel } = await setUp();
  await expect(fetchModel({ id: 'test/tinny' })).rejects.toThrow(InputError);
  await expect(fetchModel({ id: 'test/tinny' })).rejects.toThrow(/Unknown model: .* has no "test\/tinny"/);
  hub.close();
  await expect(fetchModel()).rejects.toThrow(RunError);
  await expect(fetchModel()).rejects.toThrow(/cannot be reached/);
});

test('a gated model is called that, with where to accept its terms, whether or not a mirror passes the reason on', async () => {
  const { hub, fetchModel } = await setUp();
  hub.interruptions.push({ part: '/resolve/', status: 401, headers: {} });
  await expect(fetchModel()).rejects.toThrow(/^test\/tiny is a gated model/);
  hub.gate = 'secret';
  await expect(fetchModel()).rejects.toThrow(
    `test/tiny is a gated model (HTTP 401). Accept its terms at ${hub.endpoint}/test/tiny and give a token`,
  );
  await expect(fetchModel({ token: 'other' })).rejects.toThrow(
    /gated model \(HTTP 403\).* your token has access/,
  );
  expect((await fetchModel({ token: 'secret' })).revision).toBe(commit);
});

test.each([
  ['/revision/', 403, 'GatedRepo', /is a gated model/],
  ['/revision/', 404, 'RevisionNotFound', /^test\/tiny has no revision "v2"/],
  ['/resolve/', 404, 'EntryNotFound', /lists .* but does not have it/],
])('a model that exists is not called unknown: %s, %i %s', async (part, status, code, message) => {
  const { hub, fetchModel } = await setUp();
  hub.interruptions.push({ part, status, headers: { 'x-error-code': code } });
  await expect(fetchModel({ revision: 'v2' })).rejects.toThrow(message);
});

test('a private model needs its token', async () => {
  const { hub, fetchModel } = await setUp();
  hub.token = 'secret';
  await expect(fetchModel()).rejects.toThrow(/HF_TOKEN/);
  expect((await fetchModel({ token: 'secret' })).revision).toBe(commit);
});

const tokensSentTo = ({ requests }: { requests: { authorization: string | undefined }[] }) => [
  ...new Set(requests.map(({ authorization }) => authorization)),
];

test.each<[string, NodeJS.ProcessEnv, string | undefined]>([
  ['the token that "hf auth login" saved is sent', {}, 'Bearer saved'],
  ['HF_TOKEN comes before the saved token', { HF_TOKEN: 'given' }, 'Bearer given'],
  [
    'HF_HUB_DISABLE_IMPLICIT_TOKEN holds both back',
    { HF_TOKEN: 'given', HF_HUB_DISABLE_IMPLICIT_TOKEN: 'true' },
    undefined,
  ],
])('%s', async (_, env, sent) => {
  const { hub, home, fetchModel } = await setUp();
  writeFileSync(path.join(home, 'token'), 'saved\r\n');
  await fetchModel({ env });
  expect(tokensSentTo(hub)).toEqual([sent]);
});

test('HF_TOKEN_PATH names the file, and one that holds no token is named without being shown', async () => {
  const { hub, home, fetchModel } = await setUp();
  const env = { HF_TOKEN_PATH: path.join(home, 'elsewhere') };
  writeFileSync(env.HF_TOKEN_PATH, 'two\nsecrets');
  const { message } = (await fetchModel({ env }).catch((error: unknown) => error)) as Error;
  expect(message).toContain(env.HF_TOKEN_PATH);
  expect(message).not.toContain('secrets');
  writeFileSync(env.HF_TOKEN_PATH, 'saved');
  await fetchModel({ env });
  expect(tokensSentTo(hub)).toEqual(['Bearer saved']);
});

test('the token follows neither a redirect nor a next page to another origin', async () => {
  const { hub, home, fetchModel } = await setUp();
  const { hub: other } = await setUp();
  writeFileSync(path.join(home, 'token'), 'saved');
  const link = `<${other.endpoint}/api/models/test/tiny/tree/${commit}>; rel="next"`;
  const location = `${other.endpoint}/test/tiny/resolve/${commit}/model.safetensors`;
  hub.interruptions.push(
    { part: '/tree/', status: 200, headers: { link }, body: '[]' },
    { part: 'model.safetensors', status: 302, headers: { location } },
  );
  await fetchModel();
  expect(other.requests.map(({ authorization }) => authorization)).toEqual([undefined, undefined]);
  expect(tokensSentTo(hub)).toEqual(['Bearer saved']);
});

test('HF_HUB_OFFLINE makes no request, and uses the cache or says what it lacks', async () => {
  const { hub, fetchModel } = await setUp();
  const env = { HF_HUB_OFFLINE: '1' };
  await expect(fetchModel({ env })).rejects.toThrow(/HF_HUB_OFFLINE is set.* lacks every file of test\/tiny/);
  expect(hub.requests).toEqual([]);

  const online = await fetchModel({ env: { HF_HUB_OFFLINE: '0' } });
  hub.requests.length = 0;
  // With an empty cache of its own, Assay finds the model as Python would have left it.
  const fromPython = { ...env, ASSAY_CACHE: scratchFolder() };
  expect([await fetchModel({ env }), await fetchModel({ env: fromPython })]).toEqual([online, online]);
  rmSync(path.join(online.folder, 'model.safetensors'));
  await expect(fetchModel({ env })).rejects.toThrow(/lacks model\.safetensors of test\/tiny/);
  await expect(fetchModel({ env: fromPython })).rejects.toThrow(/lacks the weights of test\/tiny/);
  expect(hub.requests).toEqual([]);
});

test.each([
  ['/revision/', { ratelimit: '"api";r=0;t=1' }],
  ['/tree/', {}],
  ['model.safetensors', { 'retry-after': '1' }],
])('a 429 for %s with %j is waited out', async (part, headers) => {
  const { hub, activities, fetchModel } = await setUp();
  hub.interruptions.push({ part, status: 429, headers });
  const start = performance.now();
  expect((await fetchModel()).revision).toBe(commit);
  expect(performance.now() - start).toBeGreaterThan(900);
  expect(activities.map(({ title }) => title).join()).toMatch(/is limiting requests\. Trying again in 1 s/);
});

test.each([
  ['too often', { 'retry-after': '0' }, 6],
  ['for too long', { ratelimit: '"api";r=0;t=3600' }, 1],
  ['until a distant date', { 'retry-after': new Date(Date.now() + 36e5).toUTCString() }, 1],
])('a hub that asks to wait %s ends the run', async (_, headers, requests) => {
  const { hub, fetchModel } = await setUp();
  hub.interruptions.push(...Array.from({ length: 20 }, () => ({ part: '/', status: 429, headers })));
  await expect(fetchModel()).rejects.toThrow(/is limiting requests \(HTTP 429\).*hf auth login/);
  expect(hub.requests).toHaveLength(requests);
});

test('waiting on a 429 can be cancelled', async () => {
  const { hub, activities, cancellation, fetchModel } = await setUp();
  hub.interruptions.push({ part: '/', status: 429, headers: { ratelimit: '"api";r=0;t=280' } });
  const fetching = fetchModel();
  await expect.poll(() => activities.at(-1)?.title).toMatch(/Trying again in 5 min/);
  cancellation.abort(new Error('Cancelled'));
  await expect(fetching).rejects.toThrow('Cancelled');
});

test('a tokenizer that would be misread is refused before the weights are downloaded', async () => {
  const { hub, fetchModel } = await setUp('bert');
  hub.files.set('tokenizer_config.json', Buffer.from('{ "tokenizer_class": "BertJapaneseTokenizer" }'));
  await expect(fetchModel()).rejects.toThrow(/BertJapaneseTokenizer/);
  expect(hub.downloads).not.toContain('model.safetensors');
});

test('another family is refused by name before its weights are downloaded', async () => {
  const { hub, fetchModel } = await setUp();
  hub.files.set('config.json', Buffer.from('{ "model_type": "mamba" }'));
  await expect(fetchModel()).rejects.toThrow(/"mamba"/);
  expect(hub.downloads).not.toContain('model.safetensors');
});

test.each([
  ['a model without a chat template', 'tokenizer_config.json', {}, /no chat template/],
  [
    'one too large for any machine',
    'config.json',
    { ...llamaConfig, hidden_size: 6 * 2 ** 20 },
    /needs about [\d.]+ GB of memory as int4/,
  ],
])('%s is refused before its weights are downloaded', async (_, name, content, message) => {
  const { hub, fetchModel } = await setUp();
  hub.files.set(name, Buffer.from(JSON.stringify(content)));
  await expect(fetchModel()).rejects.toThrow(message);
  expect(hub.downloads).not.toContain('model.safetensors');
});

test('an ONNX export of a family that nothing runs is refused before it is downloaded', async () => {
  const { hub, fetchModel } = await setUp();
  hub.files.set(
    'config.json',
    Buffer.from('{ "model_type": "novel", "architectures": ["NovelForCausalLM"] }'),
  );
  hub.files.set('onnx/model.onnx', Buffer.from('a graph'));
  await expect(fetchModel()).rejects.toThrow(
    /"novel", which neither Assay nor the transformers library runs/,
  );
  expect(hub.downloads).not.toContain('onnx/model.onnx');
});

/** A repository whose weights are a pickle, and whose pull request 7 adds safetensors. */
async function withPullRequest(author: string, pickleInRequest = 'a pickle') {
  const { hub, fetchModel } = await setUp();
  const own = new Map(hub.files).set('pytorch_model.bin', Buffer.from('a pickle'));
  own.delete('model.safetensors');
  hub.files.set('pytorch_model.bin', Buffer.from(pickleInRequest));
  hub.pullRequest = { num: 7, author, filesOfMain: own };
  return { hub, fetchModel };
}

test("weights that are only a pickle come from the hub's own conversion, also offline", async () => {
  const { hub, fetchModel } = await withPullRequest('SFconvertbot');
  const online = await fetchModel();
  expect(online.revision).toBe(commit);
  expect(hub.downloads).toContain('model.safetensors');
  expect(hub.downloads).not.toContain('pytorch_model.bin');
  hub.close();
  expect(await fetchModel()).toEqual(online);
});

test.each([
  ["somebody else's", 'someone', 'a pickle'],
  ['of older weights', 'SFconvertbot', 'an older pickle'],
])('a conversion that is %s is not used', async (_, author, pickle) => {
  const { hub, fetchModel } = await withPullRequest(author, pickle);
  await expect(fetchModel()).rejects.toThrow('a pickle, which can run any code');
  expect(hub.downloads.filter((name) => /\.(bin|safetensors)$/.test(name))).toEqual([]);
});

import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { InputError, RunError } from '../../src/core/diagnostics';
import type { Activity } from '../../src/core/evaluation/ports';
import { EngineProcess } from '../../src/node/engine/engineProcess';
import { openCheckpoint } from '../../src/node/models/checkpoint';
import { modelLocations } from '../../src/node/models/locations';
import llamaConfig from '../fixtures/models/llama/config.json';
import { commit, startMockHub } from '../support/mockHub';
import { referenceModel } from '../support/reference';
import { repository, scratchFolder } from '../support/scratch';

async function setUp(name = 'llama') {
  const hub = await startMockHub(referenceModel(name));
  onTestFinished(() => hub.close());
  const home = scratchFolder();
  const locations = modelLocations({
    HF_HOME: home,
    HF_ENDPOINT: hub.endpoint,
    ASSAY_CACHE: scratchFolder(),
  });
  const engine = new EngineProcess({ script: path.join(repository, 'dist', 'engine.js') });
  const activities: Activity[] = [];
  const work = {
    signal: new AbortController().signal,
    onActivity: (activity: Activity) => activities.push(activity),
  };
  const fetchModel = ({
    id = 'test/tiny',
    revision,
    token,
  }: { id?: string; revision?: string; token?: string } = {}) =>
    openCheckpoint(
      { kind: 'local', id, revision },
      { engine, locations, hubToken: token },
      work,
      () => undefined,
    );
  return { hub, home, activities, fetchModel };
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

test('a gated model needs its token', async () => {
  const { hub, fetchModel } = await setUp();
  hub.token = 'secret';
  await expect(fetchModel()).rejects.toThrow(/HF_TOKEN/);
  expect((await fetchModel({ token: 'secret' })).revision).toBe(commit);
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

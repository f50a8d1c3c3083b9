import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { InputError, RunError } from '../../src/core/diagnostics';
import type { Activity } from '../../src/core/evaluation/ports';
import { hubCheckpoint } from '../../src/node/models/hubCheckpoint';
import { modelLocations } from '../../src/node/models/locations';
import { commit, startMockHub } from '../support/mockHub';
import { referenceModel } from '../support/reference';
import { scratchFolder } from '../support/scratch';

async function setUp(name = 'llama') {
  const hub = await startMockHub(referenceModel(name));
  onTestFinished(() => hub.close());
  const home = scratchFolder();
  const locations = modelLocations({
    HF_HOME: home,
    HF_ENDPOINT: hub.endpoint,
    ASSAY_CACHE: scratchFolder(),
  });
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
    hubCheckpoint({ kind: 'local', id, revision }, locations, token, work);
  return { hub, home, activities, fetchModel };
}

test('downloads only what is needed, with progress, into the standard cache', async () => {
  const { hub, home, activities, fetchModel } = await setUp('llama3-rope');
  hub.files.set('consolidated.safetensors', Buffer.from('a second copy'));
  const root = path.join(home, 'hub', 'models--test--tiny');
  expect(await fetchModel()).toEqual({ folder: path.join(root, 'snapshots', commit), revision: commit });
  expect(readFileSync(path.join(root, 'refs', 'main'), 'utf8')).toBe(commit);
  expect([...hub.files.keys()].filter((name) => !hub.downloads.includes(name))).toEqual([
    'expected.json',
    'consolidated.safetensors',
  ]);
  expect(activities.at(-1)).toEqual({ title: 'Downloading test/tiny (1 MB)', share: 1 });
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

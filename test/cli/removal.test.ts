import {
  existsSync,
  mkdirSync,
  readdirSync,
  renameSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
  readFileSync,
} from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { RunStore } from '../../src/node/store/runStore';
import { assay, evalJson, startAssay } from '../support/cli';
import { startMockServer, type Script } from '../support/mockServer';
import { promptText } from '../support/prompts';
import { scratchFolder } from '../support/scratch';
import { dataOf, rightly } from '../support/served';

async function workspace(script: Script = ({ said }) => rightly(said)) {
  const mock = await startMockServer(script);
  onTestFinished(() => mock.close());
  const prompt = promptText(`data: data.csv\nmodel: { id: m, url: '${mock.url}' }`);
  const folder = scratchFolder({ 'data.csv': dataOf(6), 'p.prompty': prompt });
  const store = new RunStore(path.join(folder, '.assay'));
  return { folder, store, ids: async () => (await store.list()).runs.map(({ header }) => header.id) };
}

const filesIn = (folder: string) => readdirSync(folder, { recursive: true }).sort();

test.each(['.assay', '.assay/runs', '.assay/answers', '.assay/embeddings'])(
  'nothing is deleted through a link at %s',
  async (name) => {
    const { folder } = await workspace();
    const { id } = await evalJson(folder);
    mkdirSync(path.join(folder, '.assay/embeddings/kept'), { recursive: true });
    const elsewhere = path.join(scratchFolder(), 'elsewhere');
    renameSync(path.join(folder, name), elsewhere);
    symlinkSync(elsewhere, path.join(folder, name), 'junction');
    const before = filesIn(elsewhere);
    const pruned = await assay(folder, ['store', 'prune', '--keep', '0', '--cache']);
    expect([pruned.status, pruned.stderr]).toEqual([2, expect.stringContaining('is a link')]);
    await assay(folder, ['store', 'prune', '--cache']);
    await assay(folder, ['runs', 'remove', id]);
    expect(filesIn(elsewhere)).toEqual(before);
  },
);

test('a link deeper in the cache is removed, and what it leads to is not', async () => {
  const { folder } = await workspace();
  await evalJson(folder);
  const elsewhere = scratchFolder({ 'thesis.txt': 'Mine' });
  symlinkSync(elsewhere, path.join(folder, '.assay/answers/scope'), 'junction');
  expect((await assay(folder, ['store', 'prune', '--cache'])).status).toBe(0);
  expect([existsSync(path.join(folder, '.assay/answers')), filesIn(elsewhere)]).toEqual([
    false,
    ['thesis.txt'],
  ]);
});

test.each(['config.json', '../../../../own/config.json'])(
  'removing a model deletes no file outside the caches: %s',
  async (name) => {
    const commit = name === 'config.json' ? 'linked' : 'plain';
    const listing = { id: 'a/b', commit, files: [{ name, size: 2, hash: 'h' }] };
    const folder = scratchFolder({
      'own/config.json': '{}',
      'cache/checkpoints/listing.json': JSON.stringify(listing),
      'hub/models--a--b/snapshots/plain/other': '',
    });
    symlinkSync(path.join(folder, 'own'), path.join(folder, 'hub/models--a--b/snapshots/linked'), 'junction');
    const env = { ASSAY_CACHE: path.join(folder, 'cache'), HF_HUB_CACHE: path.join(folder, 'hub') };
    expect((await assay(folder, ['models', 'remove', 'a/b'], env)).stderr).toContain('Nothing was removed');
    expect(filesIn(path.join(folder, 'own'))).toEqual(['config.json']);
  },
);

test('a run is kept while it is being written, and can be removed once its writer is killed', async () => {
  const { folder, ids } = await workspace(({ said }) => (said.includes('5') ? undefined : rightly(said)));
  const { child, ended } = startAssay(folder, ['eval', 'p.prompty']);
  onTestFinished(() => void child.kill('SIGKILL'));
  await vi.waitFor(async () => expect(await ids()).toHaveLength(1), 30_000);
  const [id] = await ids();
  expect((await assay(folder, ['store', 'prune', '--keep', '0'])).stderr).toContain('Removed 0 runs');
  const refused = await assay(folder, ['runs', 'remove', id!]);
  expect([refused.status, refused.stderr]).toEqual([2, expect.stringContaining('still being written')]);
  child.kill('SIGKILL');
  await ended;
  expect((await assay(folder, ['runs', 'remove', id!])).status).toBe(0);
  expect(await ids()).toEqual([]);
});

test('a run of this process is kept until it ends, and one of another machine until it falls silent', async () => {
  const { folder, store } = await workspace();
  const { header, ending } = await store.read((await evalJson(folder)).id);
  const writer = store.create({ ...header, id: 'here' });
  await expect(store.remove('here')).rejects.toThrow('still being written');
  const fileOf = (id: string) => path.join(store.folder, 'runs', `${id}.jsonl`);
  writeFileSync(
    fileOf('there'),
    readFileSync(fileOf('here'), 'utf8').replace(/"machine":"\w+"/, '"machine":"other"'),
  );
  writer.close(ending!);
  expect(await store.remove('here')).toBe('here');
  await expect(store.remove('there')).rejects.toThrow('still being written');
  utimesSync(fileOf('there'), new Date(), new Date(Date.now() - 120_000));
  expect(await store.remove('there')).toBe('there');
});

test.each([[[]], [['--set', 'answer.maxTokens=9']]])(
  'runs with --limit never push out the last full one, made with %j',
  async (flags) => {
    const { folder, ids } = await workspace();
    const made = [];
    for (const more of [flags, flags, ['--limit', '2'], ['--limit', '4']])
      made.unshift((await evalJson(folder, more)).id);
    await assay(folder, ['store', 'prune', '--keep', '1']);
    expect(await ids()).toEqual(made.slice(0, 3));
  },
);

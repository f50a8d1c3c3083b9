import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { runJson } from '../../src/cli/json';
import { readReadouts } from '../../src/node/store/readoutCache';
import { RunStore } from '../../src/node/store/runStore';
import { openEmbeddingCache, openStateCache } from '../../src/node/store/vectorCache';
import { startLabelling } from '../support/labelRows';
import { repository, scratchFolder } from '../support/scratch';

// What version 0.2 added to the store, as it wrote it.

const stored = path.join(repository, 'test', 'fixtures', 'stores', '1-from-0.2');

test('runs with raters, a stability check, a template, a readout and other tasks open whole', async () => {
  const store = new RunStore(path.join(scratchFolder(), '.assay'));
  cpSync(stored, store.folder, { recursive: true });
  const expected = JSON.parse(readFileSync(path.join(stored, 'expected.json'), 'utf8')) as { id: string }[];
  expect(await store.list()).toMatchObject({ problems: [], runs: { length: expected.length } });
  for (const figures of expected) {
    const run = await store.read(figures.id);
    expect(runJson(run)).toMatchObject(figures);
    const { learning } = run.header;
    if (learning)
      expect((await readReadouts(store.folder, learning.id))!.final.weights).toHaveProperty('embedding');
  }
});

test('hidden states and embeddings are found again', () => {
  expect([...openStateCache(stored, { model: 'fixture' }, 3).get('a row')!]).toEqual([1, -0.5, 0.25]);
  const [revision] = readdirSync(path.join(stored, 'embeddings'));
  expect(Math.hypot(...openEmbeddingCache(stored, revision!, 384).get('The soup was cold')!)).toBeCloseTo(
    1,
    4,
  );
});

test('a label that waits in the journal is saved', async () => {
  const { file, folder, label, save, saved } = await startLabelling(
    'data.csv',
    'text,label\nsoup,\ntaxi,\n',
    'data: data.csv\nlabels: [food, travel]',
  );
  // This gives the entry the name that goes with the dataset's path.
  label('soup', 'food');
  const [entry] = readdirSync(path.join(folder, 'journal'));
  const waiting = readFileSync(path.join(stored, 'label.v1.json'), 'utf8').replace(
    '"FILE"',
    JSON.stringify(file),
  );
  writeFileSync(path.join(folder, 'journal', entry!), waiting);
  expect([await save(), saved()]).toEqual([[], 'text,label\nsoup,\ntaxi,travel\n']);
});

import { copyFileSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { storeFor } from '../../src/node/store/location';
import { moveRuns } from '../../src/node/store/moveRuns';
import { assay, evalJson } from '../support/cli';
import { promptText } from '../support/prompts';
import { scratchFolder } from '../support/scratch';

const data = 'text,guess,label\none,a,a\ntwo,a,b\nthree,b,b\n';

async function project() {
  const prompt = promptText('data: in/data.csv\nmodel: { column: guess }');
  const folder = scratchFolder({ 'in/data.csv': data, 'p.prompty': prompt });
  const { id } = await evalJson(folder);
  const move = async (...names: [string, string]) => {
    const [from, to] = names.map((name) => path.join(folder, name)) as [string, string];
    renameSync(from, to);
    await moveRuns(path.join(folder, '.assay'), [{ from, to }], (file) => storeFor(file, folder));
  };
  const listed = async (where = folder) => {
    const { runs } = JSON.parse((await assay(where, ['runs', '--json'])).stdout) as {
      runs: { prompt: string; data: string }[];
    };
    return runs.map(({ prompt, data }) => [prompt, data]);
  };
  return { folder, id, move, listed };
}

test("a run follows its prompt and its dataset's folder, and is itself left as it was", async () => {
  const { folder, id, move, listed } = await project();
  const stored = () => readFileSync(path.join(folder, '.assay', 'runs', `${id}.jsonl`), 'utf8');
  const before = stored();
  await move('p.prompty', 'q.prompty');
  await move('q.prompty', 'r.prompty');
  expect((await assay(folder, ['eval', 'r.prompty'])).stdout).toContain('against the last run');
  await move('in', 'gold');
  expect([await listed(), stored()]).toEqual([Array(2).fill(['r.prompty', 'gold/data.csv']), before]);
});

test('a run is stale until its prompt names the moved dataset, even if another file takes the old name', async () => {
  const { folder, id, move } = await project();
  await move('in/data.csv', 'in/old.csv');
  writeFileSync(path.join(folder, 'in', 'data.csv'), data.replace('one', 'four'));
  expect((await assay(folder, ['runs', 'show', id])).stderr).toContain('stale');
  const prompt = path.join(folder, 'p.prompty');
  writeFileSync(prompt, readFileSync(prompt, 'utf8').replace('data.csv', 'old.csv'));
  expect((await assay(folder, ['runs', 'show', id])).stderr).not.toContain('stale');
});

test('a later file with the old name has a history of its own', async () => {
  const { folder, move, listed } = await project();
  await move('p.prompty', 'q.prompty');
  copyFileSync(path.join(folder, 'q.prompty'), path.join(folder, 'p.prompty'));
  await evalJson(folder);
  expect((await listed()).map(([prompt]) => prompt)).toEqual(['p.prompty', 'q.prompty']);
});

test('runs go with a prompt into a folder that has a store of its own', async () => {
  const { folder, move, listed } = await project();
  mkdirSync(path.join(folder, 'in', '.assay'));
  await move('p.prompty', 'in/p.prompty');
  expect([await listed(), await listed(path.join(folder, 'in'))]).toEqual([[], [['p.prompty', 'data.csv']]]);
});

import { expect, onTestFinished, test } from 'vitest';
import { outcomesOf } from '../../src/core/runs/outcome';
import { failuresAmong } from '../../src/core/studies/failures';
import { rank } from '../../src/core/studies/ranking';
import { reportOn } from '../../src/report/contents';
import { toMarkdown } from '../../src/report/markdown';
import { sheetOf } from '../../src/report/sheet';
import { refuse, startMockServer, type Script } from '../support/mockServer';
import { promptText, reviews } from '../support/prompts';
import { studyRuns } from '../support/studies';

const files = {
  'a.prompty': promptText('data: data.csv', 'user:\nA: {{ text }}'),
  'b.prompty': promptText('data: data.csv', 'user:\nB: {{ text }}'),
  'data.csv': reviews,
};

async function serving(script: Script) {
  const server = await startMockServer(script);
  onTestFinished(() => server.close());
  return (id: string, more = '') => `{ id: ${id}, url: "${server.url}", concurrency: 1${more} }`;
}

test('a model that fails leaves the other runs to go on, and its reason is stored with the study', async () => {
  const model = await serving(({ body }, response) =>
    body.model === 'gone' ? refuse(response, 404, 'No such model') : 'good',
  );
  const { runs, store } = await studyRuns(
    `prompts: [a.prompty, b.prompty]\nmodels: [${model('gone')}, ${model('fine')}]`,
    files,
  );
  const ids = await store.runsNamed(runs[0]!.header.study!.id);
  const stored = await Promise.all(ids.map((id) => store.read(id)));
  for (const all of [runs, stored]) {
    expect(failuresAmong(all)).toMatchObject([
      {
        runs: [{ name: 'a.prompty, gone' }, { name: 'b.prompty, gone' }],
        reason: expect.stringContaining('HTTP 404 No such model') as string,
      },
    ]);
    expect(rank(all.map((run) => outcomesOf(run)))).toMatchObject([
      { missingRuns: 0, entries: [{ accuracy: { mean: 0.5 } }, { accuracy: { mean: 0.5 } }] },
    ]);
  }
  const report = toMarkdown(await reportOn(stored));
  expect(report).toMatch(/2 runs failed.*No such model/);
  expect(report.match(/^## .*prompty.*/gm)).toEqual(['## a.prompty, fine', '## b.prompty, fine']);
  expect(sheetOf(stored).columns.filter((name) => name.startsWith('predicted'))).toHaveLength(2);
});

test('a run that fails after some rows is not ranked on them', async () => {
  let answered = 0;
  const model = await serving(({ body, said }, response) => {
    if (body.model === 'fine') return 'good';
    if (++answered <= 2) return /great|loved/.test(said) ? 'good' : 'bad';
    refuse(response, 402);
    return undefined;
  });
  const { runs, store } = await studyRuns(
    `prompts: a.prompty\nmodels: [${model('poor')}, ${model('fine')}]`,
    files,
  );
  expect(runs[0]!.rows.length).toBeGreaterThan(0);
  expect((await store.list()).runs).toHaveLength(2);
  expect(failuresAmong(runs)[0]!.reason).toContain('no credit left');
  expect(rank(runs.map((run) => outcomesOf(run)))[0]!.entries).toMatchObject([{ accuracy: { mean: 0.5 } }]);
});

test('cancelling stops the study, and is no failure of a run', async () => {
  const controller = new AbortController();
  const model = await serving(() => {
    controller.abort();
    return undefined;
  });
  const text = `prompts: [a.prompty, b.prompty]\nmodel: ${model('slow')}`;
  await expect(studyRuns(text, files, { signal: controller.signal })).rejects.toMatchObject({
    name: 'AbortError',
  });
});

test('a CSV names its columns by what tells the runs apart, and never by their ids', async () => {
  const model = await serving(() => 'good');
  const names = async (text: string) => {
    const { columns } = sheetOf((await studyRuns(`prompts: a.prompty\n${text}`, files)).runs);
    return columns.flatMap((name) => /^predicted \((.*)\)$/.exec(name.replace(/:\d+/, ''))?.[1] ?? []);
  };
  expect(await names(`models: [${model('one/m')}, ${model('two/m')}, ${model('n')}]`)).toEqual([
    'a.prompty, one/m (at 127.0.0.1)',
    'a.prompty, two/m (at 127.0.0.1)',
    'a.prompty, n',
  ]);
  expect(await names(`models: [${model('m')}, ${model('m', ', request: { top_k: 1 }')}]`)).toEqual([
    'a.prompty, m (at 127.0.0.1)',
    'a.prompty, m (at 127.0.0.1, top_k 1)',
  ]);
  expect(await names(`model: ${model('m')}\ndata: [data.csv, { file: data.csv, limit: 2 }]`)).toEqual([
    'a.prompty, m, data.csv (1)',
    'a.prompty, m, data.csv (2)',
  ]);
  expect(await names(`model: ${model('m')}\nanswer.temperature: 1\nvary: { answer.seed: [1, 2] }`)).toEqual([
    'a.prompty, m, answer.seed 1',
    'a.prompty, m, answer.seed 2',
  ]);
});

import { copyFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { range } from 'd3-array';
import { expect, onTestFinished, test } from 'vitest';
import { assay } from '../support/cli';
import { csvOf } from '../support/evidence';
import { refuse, startMockServer } from '../support/mockServer';
import { promptText } from '../support/prompts';
import { repository, scratchFolder } from '../support/scratch';

const labels = ['v1.2', 'other'];
/** The first `wrong` rows are predicted wrongly. */
const dataWith = (wrong: number, rows = range(60), text = 'Private words') =>
  csvOf(
    'text,lang,label,guess',
    rows.map((i) => [
      `${text} <b>${i}</b>`,
      i < 30 ? 'en' : 'es',
      labels[i % 2],
      labels[(i + Number(i < wrong)) % 2],
    ]),
  );

function project(wrong = 0) {
  const folder = scratchFolder({
    'p.prompty': promptText('data: data.csv\nmodel: { column: guess }'),
    'data.csv': dataWith(wrong),
  });
  return {
    folder,
    run: (...flags: string[]) => assay(folder, ['eval', 'p.prompty', ...flags]),
    read: (name: string) => readFileSync(path.join(folder, name), 'utf8'),
    write: (name: string, text: string) => writeFileSync(path.join(folder, name), text),
  };
}

test.each([
  ['--min', 'labels.v1.2.recall=0.8', 0],
  ['--min', 'labels.v1.2.recall=0.81', 1],
  ['--min', 'labels.other.support=30', 0],
  ['--min', 'accuracyInterval.0=0.75', 1],
  ['--min', 'slices.lang.es.accuracy=1', 0],
  ['--min', 'slices.lang.en.accuracy=0.7', 1],
  ['--max', 'confusion.other.v1.2=5', 1],
  ['--max', 'unparsed=0', 0],
])('%s %s exits with %i', async (flag, gate, status) => {
  expect((await project(12).run('--by', 'lang', flag, gate)).status).toBe(status);
});

test.each([
  [['--min', 'labels.othr.recall=0.5'], 'Did you mean "other"?'],
  [['--min', 'labels.other.recal=0.5'], 'Did you mean "recall"?'],
  [['--min', 'labels.other=0.5'], 'as in labels.other.precision'],
  [['--min', 'labels.other.recall=90'], 'up to 1'],
  [['--min', 'recall=0.5'], 'is about one label'],
  [['--min', 'slices.lang.en.accuracy=0.5'], 'needs --by'],
  [['--by', 'lang', '--min', 'slices.lang.fr.accuracy=0.5'], '"en", "es"'],
  [['--by', 'lagn'], 'Did you mean "lang"?'],
  [['--no-worse-than', 'dat.csv'], 'Did you mean "data.csv"?'],
  [['--no-worse-than', 'data.csv'], 'is not a file of saved outcomes'],
  [['--save', 'data.csv', '--force'], 'would overwrite'],
])('%j is refused before anything runs', async (flags, message) => {
  const { run, folder } = project();
  expect(await run(...flags)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(message) as string,
  });
  expect(existsSync(path.join(folder, '.assay', 'runs'))).toBe(false);
});

test('a change fails only when it is clearly worse, and the summary has the rows that broke', async () => {
  const { run, read, write } = project();
  expect((await run('--save', 'base.json')).status).toBe(0);
  const saved = read('base.json');
  expect(saved).not.toContain('Private');

  // Sorted anew, and with new rows.
  write('data.csv', dataWith(3, range(70).reverse()));
  const slight = await run('--no-worse-than', 'base.json');
  expect([slight.status, slight.stdout]).toEqual([
    0,
    expect.stringMatching(/^# p: passed[^]*Rows that broke \(3\)/),
  ]);

  write('data.csv', dataWith(10));
  const clear = await run('--no-worse-than', 'base.json', '--save', 'base.json');
  expect([clear.status, read('base.json')]).toEqual([1, saved]);
  expect(clear.stdout).toContain('> Accuracy is clearly worse.');
  expect(clear.stdout).toContain('| 2 | v1.2 | other | Private words &lt;b&gt;0&lt;/b&gt; |');
  expect(JSON.parse((await run('--no-worse-than', 'base.json', '--json')).stdout)).toMatchObject({
    noWorseThan: {
      passed: false,
      datasets: [{ comparison: { broke: 10, pValue: expect.closeTo(2 ** -9, 12) as number } }],
    },
  });

  // As on another machine, where Assay did not write the file.
  const other = project();
  other.write('base.json', JSON.stringify(JSON.parse(saved), null, 2));
  expect((await other.run('--no-worse-than', 'base.json', '--save', 'base.json')).status).toBe(0);
  expect(other.read('base.json')).toBe(saved);
});

test.each([
  ['other texts', dataWith(0, range(60), 'Other words')],
  ['less than half of the rows', dataWith(0, range(29))],
])('with %s, too few rows pair', async (_, data) => {
  const { run, write } = project();
  await run('--save', 'base.json');
  write('data.csv', data);
  expect(await run('--no-worse-than', 'base.json')).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('Too few rows pair') as string,
  });
});

test('version 1 of saved outcomes still gates, and a later one is refused', async () => {
  const { run, folder, read, write } = project(10);
  copyFileSync(path.join(repository, 'test/fixtures/outcomes.v1.json'), path.join(folder, 'base.json'));
  expect((await run('--no-worse-than', 'base.json')).stdout).toContain('Rows that broke (10)');
  write('base.json', read('base.json').replace('"version":1', '"version":2'));
  expect((await run('--no-worse-than', 'base.json')).stderr).toContain('has format version 2');
});

test('a failed row misses the gate, and is never saved', async () => {
  let isBroken = false;
  const mock = await startMockServer(({ said }, response) =>
    isBroken && said.includes('<b>3<')
      ? refuse(response, 400, 'The maximum context length is exceeded')
      : 'other',
  );
  onTestFinished(() => mock.close());
  const folder = scratchFolder({
    'p.prompty': promptText(undefined, undefined, `{ id: m, url: "${mock.url}" }`),
    'data.csv': dataWith(0),
  });
  expect((await assay(folder, ['eval', 'p.prompty', '--save', 'base.json'])).status).toBe(0);
  isBroken = true;
  const gated = await assay(folder, ['eval', 'p.prompty', '--no-cache', '--no-worse-than', 'base.json']);
  expect([gated.status, gated.stdout]).toEqual([1, expect.stringContaining('1 row failed')]);
  expect((await assay(folder, ['eval', 'p.prompty', '--no-cache', '--save', 'new.json'])).status).toBe(3);
  expect(existsSync(path.join(folder, 'new.json'))).toBe(false);
});

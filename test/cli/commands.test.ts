import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { parse } from 'csv-parse/sync';
import { describe, expect, test } from 'vitest';
import { assay, evalJson } from '../support/cli';
import { promptText } from '../support/prompts';
import { repository, scratchFolder } from '../support/scratch';

const data = 'text,guess,label\n"=1+1\nmore",a,a\n-1,b,a\n\u001b[31mred,a,b\nfour,?,b\nfive,b,b\nsix,a,\n';
const project = (prompt = promptText('data: data.csv\npositive: b', undefined, '{ column: guess }')) =>
  scratchFolder({ 'data.csv': data, 'p.prompty': prompt });

describe('eval', () => {
  test('prints a report', async () => {
    const { status, stdout } = await assay(project(), ['eval', 'p.prompty']);
    expect(status).toBe(0);
    expect(stdout.replace(/Run \S+/, 'Run')).toMatchInlineSnapshot(`
      "p, on data.csv (CSV with commas, UTF-8, header on line 1)
      column "guess"
      6 rows read, 1 without gold, 5 evaluated. Predictions read from the file.

      Accuracy        40.0%  95% interval 11.8–76.9
      Macro F1        0.450
      F1 of b         0.400  precision 0.500, recall 0.333
      Cohen's kappa   0.000
      MCC             0.000
      Majority label  60.0%  always answering b
      Unparsed        20.0%  1 row, counted as wrong
      This does not beat always answering "b", whose accuracy would be 60.0%.

      Label             Precision  Recall     F1  Support
      a                     0.500   0.500  0.500        2
      b                     0.500   0.333  0.400        3
      micro average         0.500   0.400  0.444        5
      macro average         0.500   0.417  0.450        5
      weighted average      0.500   0.400  0.440        5
      Every label has under 20 rows, so their figures can be off by 20 points or more.

      Gold \\ predicted  a  b  unparsed
      a                 1  1         0
      b                 1  1         1

      Mistakes (3 of 3)
      data.csv:4  a → b    -1
      data.csv:5  b → a    �[31mred
      data.csv:6  b → –    four

      Run
      "
    `);
  });

  test('prints JSON', async () => {
    expect(await evalJson(project())).toMatchObject({
      prompt: 'p.prompty',
      model: 'guess',
      data: 'data.csv',
      vary: {},
      rows: 5,
      unparsed: 1,
      failed: 0,
      accuracy: 0.4,
      macroF1: 0.45,
      labels: { a: { precision: 0.5, recall: 0.5, f1: 0.5, support: 2 } },
      positive: { label: 'b', precision: 0.5, f1: 0.4 },
      confusion: { a: { a: 1, b: 1, unparsed: 0 }, b: { a: 1, b: 1, unparsed: 1 } },
    });
  });

  test("writes rows in the dataset's order, with no cell that a spreadsheet would run", async () => {
    const folder = project();
    const { id } = await evalJson(folder, ['--rows', 'out.jsonl']);
    const rows = readFileSync(path.join(folder, 'out.jsonl'), 'utf8').trim().split('\n');
    expect(rows.map((row) => JSON.parse(row) as unknown)).toMatchObject([
      { run: id, line: 2, gold: 'a', predicted: 'a', outcome: 'right', probabilities: null, agreement: null },
      { line: 4, outcome: 'wrong' },
      { line: 5 },
      { line: 6, predicted: null, outcome: 'unparsed', output: '?' },
      { line: 7 },
    ]);
    await evalJson(folder, ['--rows', 'out.csv']);
    const records = parse<{ text: string }>(readFileSync(path.join(folder, 'out.csv')), { columns: true });
    expect(records.slice(0, 2).map(({ text }) => text)).toEqual(["'=1+1\nmore", '-1']);
  });

  test.each([
    [['--min', 'accuracy=0.4'], 0, ''],
    [['--min', 'accuracy=0.4', '--min', 'macroF1=0.5'], 1, 'macroF1 is 0.45, and --min asks for 0.5'],
    [['--min', 'macrof1=0.5'], 2, 'Did you mean "macroF1"?'],
    [['--min', 'accuracy=80'], 2, 'a number up to 1'],
    [['--limit', '0'], 2, 'data.limit must be a whole number'],
    [['--rows', 'data.csv'], 2, 'would overwrite a dataset'],
    [['--rows', 'gone/out.csv'], 2, 'Nothing can be written'],
    [['--data', 'gone.csv'], 2, 'There is no file'],
    [['--set', 'oops'], 2, 'KEY=VALUE'],
    [['--jsn'], 2, 'Did you mean --json?'],
  ])('%j exits with %i', async (flags, expected, message) => {
    const folder = project();
    const { status, stderr } = await assay(folder, ['eval', 'p.prompty', ...flags]);
    expect([status, stderr]).toEqual([expected, expect.stringContaining(message)]);
    expect(existsSync(path.join(folder, '.assay'))).toBe(expected < 2);
  });
});

test('render prints the messages of one row', async () => {
  const folder = project(promptText(undefined, 'Pick {{ labels | join(" or ") }}.\nuser:\n{{ text }}'));
  expect((await assay(folder, ['render', 'p.prompty', '--row', '2'])).stdout).toBe(
    'system:\nPick a or b.\n\nuser:\n-1\n',
  );
  const { stdout } = await assay(folder, ['render', 'p.prompty', '--json', '--set', 'labels={ a: X, b: Y }']);
  expect(JSON.parse(stdout)).toEqual([
    { role: 'system', content: 'Pick X or Y.' },
    { role: 'user', content: '=1+1\nmore' },
  ]);
  expect(await assay(folder, ['render', 'p.prompty', '--row', '7'])).toMatchObject({ status: 2, stdout: '' });
});

test('check prints file, line and column, and passes the examples', async () => {
  expect(await assay(project(promptText(undefined, '{{ txt }}')), ['check', 'p.prompty'])).toMatchObject({
    status: 2,
    stdout: 'p.prompty:7:4: Unknown variable "txt". Did you mean "text"?\n',
  });
  const examples = path.join(repository, 'examples', 'tickets');
  expect(await assay(examples, ['check', 'zero-shot.prompty', 'few-shot.prompty'])).toMatchObject({
    status: 0,
    stdout: '',
  });
});

test('runs lists, shows and removes', async () => {
  const folder = project();
  const run = await evalJson(folder);
  expect((await assay(folder, ['runs'])).stdout).toMatch(
    new RegExp(`${run.id} +p.prompty +data.csv .* 40% \\(12–77\\)`),
  );
  expect(JSON.parse((await assay(folder, ['runs', 'show', run.id, '--json'])).stdout)).toMatchObject({
    runs: [run],
  });
  expect((await assay(folder, ['runs', 'remove', '../../data'])).status).toBe(2);
  expect((await assay(folder, ['runs', 'remove', run.id])).status).toBe(0);
  expect(JSON.parse((await assay(folder, ['runs', '--json'])).stdout)).toEqual({ runs: [] });
});

import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import type { InspectionJson } from '../../src/cli/dataCommand';
import { assay, evalJson } from '../support/cli';
import { promptText } from '../support/prompts';
import { rowsOf } from '../support/rows';
import { scratchFolder } from '../support/scratch';

const tickets =
  'Export\n;message;team\n0;Card lost;billing\n1;card  lost;account\n2;Cannot log in;account\n3;Refund?;billing\n4;Hello;\n';

test('data says how a file was read, and what it holds', async () => {
  const { stdout } = await assay(scratchFolder({ 't.csv': tickets }), [
    'data',
    't.csv',
    '--set',
    'data.label=team',
  ]);
  expect(stdout).toMatchInlineSnapshot(`
    "t.csv: CSV with semicolons, UTF-8, header on line 2, 1 row above it skipped
    5 rows read, 1 without gold, 4 to evaluate.

    Note: Too rare to measure, with under 20 rows to evaluate: "account", "billing". Such a label's recall can be off by 20 points or more.

    Column           Distinct  Blank  First value
    (no name)               5      0  0
    message    text         5      0  Card lost
    team       gold         2      1  billing

    Label    Rows  Share
    account     2  50.0%  ██████████████████████████████
    billing     2  50.0%  ██████████████████████████████

    Rows without gold: line 7
    Rows labelled "account": line 4, line 5
    Rows labelled "billing": line 3, line 6

    1 text is repeated, in 2 rows. 1 of them has conflicting labels.
    2×  Card lost  line 3 billing, line 4 account
    "
  `);
});

test('data takes the likeliest gold column if none is named, and refuses one that is named and missing', async () => {
  const folder = scratchFolder({ 't.csv': tickets.replace('team', 'category') });
  const { stdout } = await assay(folder, ['data', 't.csv', '--json']);
  expect((JSON.parse(stdout) as { datasets: InspectionJson[] }).datasets[0]).toMatchObject({
    gold: ['category'],
    text: ['message'],
    labels: { account: 2, billing: 2 },
    repeats: { texts: 1, rows: 2, conflicting: 1 },
  });
  expect(await assay(folder, ['data', 't.csv', '--set', 'data.label=team'])).toMatchObject({ status: 2 });
});

test('data --jsonl prints each row with its line', async () => {
  const folder = scratchFolder({
    'd.json': '[{"a": "x\\r\\ny", "n": 12345678901234567890},\n{"a": "", "n": null}]',
  });
  expect((await assay(folder, ['data', 'd.json', '--jsonl'])).stdout).toBe(
    '{"line":1,"values":{"a":"x\\r\\ny","n":12345678901234567890}}\n{"line":2,"values":{"a":"","n":null}}\n',
  );
});

test('a sample is seeded, grows at its end, has a column to fill in, and overwrites no work', async () => {
  const folder = scratchFolder({
    'd.csv': `name\n${Array.from({ length: 50 }, (_, i) => `shop ${i}`).join('\n')}`,
  });
  const draw = async (size: number, out: string, ...more: string[]) => {
    const { status } = await assay(folder, [
      'data',
      'd.csv',
      '--sample',
      String(size),
      '--out',
      out,
      ...more,
    ]);
    return status === 0 ? readFileSync(path.join(folder, out), 'utf8') : status;
  };
  const five = await draw(5, 'a.csv');
  expect(five).toMatch(/^name,label\n(shop \d+,\n){5}$/);
  expect(await draw(8, 'b.csv')).toContain(five);
  expect(await draw(5, 'c.csv', '--seed', '1')).not.toBe(five);
  expect(await draw(5, 'a.csv')).toBe(five);
  writeFileSync(path.join(folder, 'a.csv'), String(five).replace(',\n', ',food\n'));
  expect([await draw(5, 'a.csv'), await draw(5, 'd.csv'), await draw(51, 'e.csv')]).toEqual([2, 2, 2]);
});

test('a sample says when it had to change a text for spreadsheets', async () => {
  const folder = scratchFolder({ 'd.csv': 'text\n@bob hi\n' });
  const said = async (out: string) =>
    (await assay(folder, ['data', 'd.csv', '--sample', '1', '--out', out])).stderr;
  expect([await said('s.csv'), await said('s.jsonl')]).toEqual([
    expect.stringContaining("A ' was put before 1 cell"),
    'Wrote 1 row of d.csv to s.jsonl.\n',
  ]);
});

test("several datasets give a run each, and rows on one line come in the file's order", async () => {
  const rows = ['c', 'a', 'd', 'b'].map((id) => ({
    id,
    text: id,
    guess: 'x',
    label: id === 'a' ? 'y' : 'x',
  }));
  const folder = scratchFolder({
    'p.prompty': promptText('data: [{ file: a.json, id: id }, b.csv]\nmodel: { column: guess }'),
    'a.json': JSON.stringify(rows),
    'b.csv': 'text,guess,label\nt,x,x\n',
  });
  expect(await evalJson(folder, ['--rows', 'rows.jsonl'])).toMatchObject({ data: 'a.json', accuracy: 0.75 });
  expect(rowsOf(folder).map(({ id, line }) => [id.length > 1 ? '' : id, line])).toEqual([
    ['c', 1],
    ['a', 1],
    ['d', 1],
    ['b', 1],
    ['', 2],
  ]);
});

import { writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { checkFile } from '../../src/core/authoring/check';
import { fixesFor } from '../../src/core/authoring/fixes';
import { describeForecast, forecastOf } from '../../src/core/labelRows/forecast';
import { keysFor } from '../../src/core/labelRows/labelKeys';
import { Sitting } from '../../src/core/labelRows/sitting';
import { planRuns } from '../../src/core/plans/plan';
import { accuracyIntervalOf } from '../../src/core/tasks/measure';
import { diskFiles } from '../../src/node/files';
import { startLabelling } from '../support/labelRows';

const texts = Array.from({ length: 600 }, (_, i) => `Text number ${i}`);
const csv = ['text', ...texts].join('\n');
const settings = (more = '') => `data: { file: d.csv${more} }\nlabels: [a, b]`;
const textsOf = (rows: { cells: string[] }[]) => rows.map(({ cells }) => cells[0]!);

test('the order is shuffled, and an edit of the file moves no other row', async () => {
  const { file, read } = await startLabelling('d.csv', csv, settings());
  const order = textsOf((await read()).rows);
  expect(order.slice(0, 10)).not.toEqual(texts.slice(0, 10));
  writeFileSync(
    file,
    ['note,text', 'x,New', ...texts.toReversed().map((text, i) => `${i},${text}`)].join('\n'),
  );
  expect(textsOf((await read()).rows).filter((text) => text !== 'New')).toEqual(order);
});

test('only blank rows that pass data.where are offered, and a copy outside it gets no label', async () => {
  const content = 'text,lang,label\none,de,\none,en,\ntwo,en,b\n';
  const { sitting, label, save, saved } = await startLabelling(
    'd.csv',
    content,
    settings(', where: { lang: en }'),
  );
  expect(sitting.view()).toMatchObject({ total: 2, labelled: 1, upcoming: [{ line: 3 }] });
  label('one', 'a');
  await save();
  expect(saved()).toBe('text,lang,label\none,de,\none,en,a\ntwo,en,b\n');
});

test('no column of predictions is shown, even if the template reads it', async () => {
  const content = 'text,guess,confidence,other\none,a,0.9,x\ntwo,b,0.8,y\n';
  const body = 'user:\n{{ text }} {{ guess }} {{ confidence }}';
  const { sitting } = await startLabelling('d.csv', content, settings(), body);
  expect(sitting.view().columns).toEqual(['text']);
  expect(textsOf(sitting.view().upcoming.map(({ cells }) => ({ cells: [cells.join()] }))).sort()).toEqual([
    'one',
    'two',
  ]);
});

test('reading the file again keeps the count, the skipped rows and the row that is shown', async () => {
  const { file, sitting, journal, label, undo, save, saved, read } = await startLabelling(
    'd.csv',
    csv,
    settings(),
  );
  const [first, second, third] = sitting.view().upcoming;
  sitting.act({ kind: 'step', row: first! }, () => expect.unreachable());
  label(second!.cells[0]!, 'a');
  const again = async () =>
    new Sitting(await read(), journal.waiting(), {
      ...sitting.progress(),
      upcoming: sitting.nextRows(),
    }).view();
  expect(await again()).toMatchObject({ labelled: 1, unsaved: 1, skipped: 1 });
  await save();
  writeFileSync(file, [saved(), ...texts.map((text) => `New ${text},`)].join('\n'));
  expect(await again()).toMatchObject({ labelled: 1, unsaved: 0, total: 1200 });
  expect((await again()).upcoming[0]!.key).toBe(third!.key);
  undo();
  expect(await again()).toMatchObject({ labelled: 0, unsaved: 1 });
  expect((await again()).upcoming[0]!.key).toBe(second!.key);
  sitting.showSkipped();
  expect(sitting.view().upcoming[0]).toBe(first);
});

test('a label that cannot be kept does not count, and its row stays', async () => {
  const { sitting } = await startLabelling('d.csv', csv, settings());
  const before = sitting.view();
  const fail = () => {
    throw new Error('The disk is full.');
  };
  expect(() => sitting.act({ kind: 'step', row: before.upcoming[0]!, gold: 'a' }, fail)).toThrow('full');
  expect(sitting.view()).toEqual(before);
});

describe('the forecast', () => {
  test('comes true in the run that follows that many labels', async () => {
    const split = settings(', split: { dev: 0.4, test: 0.4 }');
    const { folder, input, sitting, journal, save } = await startLabelling('d.csv', csv, split);
    const { rows } = sitting.snapshot;
    const { next } = forecastOf({ evaluated: [], coming: rows.map(({ group }) => group), accuracy: 0.8 });
    for (const row of rows.slice(0, next!.more))
      sitting.act({ kind: 'step', row, gold: 'a' }, (one) => journal.add(one));
    await save();
    const { plans } = await planRuns(input, diskFiles(folder));
    expect(plans[0]!.rows).toHaveLength(next!.rows);
    const [low, high] = accuracyIntervalOf(
      plans[0]!.rows.map((_, group) => ({
        group,
        outcome: group < Math.round(0.8 * next!.rows) ? 'right' : 'wrong',
      })),
    )!;
    expect(next!.margin).toBeCloseTo((high - low) / 2, 2);
    expect(sitting.view(0.8).outlook[0]).toContain(`With ${next!.rows} dev rows`);
  });

  const own = (from: number, to: number) => Array.from({ length: to - from }, (_, i) => from + i);

  test('says how many rows, to what, and on what assumption', () => {
    // Wilson's interval for 25 of 50 is 36.6% to 63.4%.
    expect(
      describeForecast(
        { evaluated: own(0, 50), coming: own(50, 500).flatMap((row) => [undefined, row]) },
        'dev',
      ),
    ).toEqual([
      'With 50 dev rows, the 95% interval of accuracy is about ±13.4 points.',
      'Labelling 86 more rows would narrow it to ±10.0 points, with 93 dev rows.',
      'That is for an accuracy of 50%, where the interval is widest.',
    ]);
  });

  test('promises less for rows in groups, and nothing past the limit', () => {
    const grouped = forecastOf({ evaluated: own(0, 100).map((row) => row % 20), coming: [] });
    expect(grouped.margin).toBeGreaterThan(2 * forecastOf({ evaluated: own(0, 100), coming: [] }).margin!);
    const limited = describeForecast({ evaluated: own(0, 60), coming: own(60, 500), limit: 50 });
    expect(limited.slice(0, 2)).toEqual([
      expect.stringContaining('With 50 rows'),
      expect.stringContaining('data.limit'),
    ]);
  });

  test('gives way to a warning where blank gold would be evaluated', async () => {
    const { outlook, caution } = (
      await startLabelling('d.csv', csv, 'data: d.csv\ntask: text')
    ).sitting.view();
    expect([outlook, caution]).toEqual([[], expect.stringContaining('would count the 600 blank rows')]);
  });
});

test.each([
  ['text\none\n', 'd.csv has no gold yet.'],
  ['text,label\none,\n', 'No row of d.csv has a gold label'],
])('a prompt for %j leads to Label Rows', async (content, message) => {
  const { folder, input } = await startLabelling('d.csv', content, settings());
  const { diagnostics, hasRowsToLabel } = await checkFile(input, diskFiles(folder));
  expect([diagnostics[0]!.message, hasRowsToLabel]).toEqual([expect.stringContaining(message), true]);
  expect(fixesFor(diagnostics[0]!, input.file, input.text)).toMatchObject([{ asks: 'gold' }]);
});

test('gold under another name is not taken for no gold', async () => {
  const { folder, input } = await startLabelling('d.csv', 'text,kind\none,a\ntwo,b\n', settings());
  const { diagnostics } = await checkFile(input, diskFiles(folder));
  expect(diagnostics[0]!.message).toContain('has no column "label"');
});

test('a label that is a digit has that key, and too many labels have none', () => {
  expect(keysFor(['0', '1', '2'])).toEqual(['0', '1', '2']);
  expect(keysFor(['2', '10', 'n/a'])).toEqual(['2', 'a', 'b']);
  expect(keysFor(texts.slice(0, 11)).join('')).toBe('123456789ab');
  expect(keysFor(texts.slice(0, 36))).toEqual([]);
});

import fc from 'fast-check';
import { stringify } from 'csv-stringify/sync';
import { expect, test } from 'vitest';
import { spliced } from '../../src/core/source';
import { planCorrection } from '../../src/node/datasets/cellEdit';
import { encodeLike } from '../../src/node/datasets/encode';
import { columnRun } from '../support/runs';

interface Case {
  settings?: string;
  file?: string;
  /** The file's text by the time of the correction. */
  now?: string;
  index?: number;
  value?: string;
}

async function corrected(
  text: string,
  label: string,
  { settings = '', file = 'data.csv', now = text, index = 0, value }: Case = {},
) {
  const run = await columnRun('', `data: { file: ${file}, ${settings} }`, { [file]: text });
  const { id, gold } = run.rows.find((row) => row.index === index)!;
  const plan = await planCorrection(run, {
    id,
    gold,
    label,
    text: now,
    value,
  });
  return 'splice' in plan ? spliced(now, plan.splice) : plan.values;
}

// The cell to change is between « and », with its new value after the bar.
test.each<[string, string, string, Case?]>([
  [
    'the same word in other cells',
    'text,guess,label\r\n"bad, ""bad""\nbad",bad,«bad|good»\r\nx,good,good\r\n',
    'good',
  ],
  ['gold first, quoted and padded', 'label;text;guess\n" «a|b» ";a;a\n"b";b;b', 'b'],
  ['a label that needs quotes', 'text,guess,label\nx,a,«a|"b, ""c"""»\ny,a,"b, ""c"""\n', 'b, "c"'],
  [
    'a title, and a later row',
    'Export\n\ntext\tguess\tlabel\n5" disk\ta\ta\nq\tb\t«b|a»\n',
    'a',
    { file: 'd.tsv', index: 1 },
  ],
  ["the file's own spelling", 'text,guess,label\n0,0,«0.0|1.0»\ny,1,1.0\n', '1'],
  [
    'a relabelled value',
    'text,guess,label\nx,no,«0|2»\ny,no,2\n',
    'yes',
    { settings: 'relabel: { 0: no, 2: yes }' },
  ],
  [
    'gold that data.where filters on',
    'text,guess,label\nx,a,«a|b»\ny,a,b\nz,a,c\n',
    'b',
    { settings: 'where: { label: [a, b] }' },
  ],
  [
    'a JSON number',
    '{"guess": 0, "label": «0|1», "text": "0"}\n{"guess": 0, "label": 1, "text": "y"}\n',
    '1',
    { file: 'd.jsonl' },
  ],
  [
    'escaped JSON on one line',
    '[{"text":"x","guess":"é","label":"é"},{"text":"y","guess":"é","label":«"\\u00e9"|"a\\"b"»},{"text":"z","guess":"é","label":"a\\"b"}]',
    'a"b',
    { file: 'd.json', index: 1 },
  ],
  [
    'nested JSON keyed by id',
    '{"k": {\r\n "text": "x", "guess": "a",\r\n "m": {"label": «"a"|"b"»}},\r\n"l": {"text": "y", "guess": "a", "m": {"label": "b"}}}',
    'b',
    { file: 'd.json', settings: 'label: m.label' },
  ],
])('one cell changes, and nothing else: %s', async (_, marked, label, options) => {
  const side = (which: string) => marked.replace(/«([^|]*)\|([^»]*)»/, which);
  expect(await corrected(side('$1'), label, options)).toBe(side('$2'));
});

test('whatever the other cells hold', async () => {
  const cell = fc
    .array(fc.constantFrom('a', 'b', ',', '"', '\n', '\r\n', ' '), { maxLength: 6 })
    .map((parts) => `t${parts.join('')}`);
  const property = fc.asyncProperty(
    fc.array(fc.tuple(cell, cell), { minLength: 2, maxLength: 4 }),
    fc.nat(),
    async (cells, pick) => {
      const index = 1 + (pick % (cells.length - 1));
      const textOf = (changed: number) =>
        stringify(
          [
            ['text', 'label', 'guess'],
            ...cells.map(([text, guess], i) => [text, i === 0 || i === changed ? 'b' : 'a', guess]),
          ],
          { quoted_match: /[\r\n]/ },
        );
      expect(await corrected(textOf(0), 'b', { index })).toBe(textOf(index));
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

test('a row is found where it has moved to', async () => {
  const now = 'text,guess,label\nnew,a,a\ny,b,b\nx,b,a\n';
  expect(await corrected('text,guess,label\nx,b,a\ny,b,b\n', 'b', { now })).toBe(
    now.replace('x,b,a', 'x,b,b'),
  );
});

test.each([
  ['its text', '1,edited,b,a'],
  ['its gold', '1,x,b,c'],
  ['its id', '7,x,b,a'],
])('a row is left alone once %s has changed', async (_, row) => {
  const file = (first: string) => `id,text,guess,label\n${first}\n2,y,b,b\n3,z,c,c\n`;
  await expect(corrected(file('1,x,b,a'), 'b', { now: file(row), settings: 'id: id' })).rejects.toThrow(
    /^Nothing was corrected.*line 2 of data.csv/,
  );
});

test('a copy that cannot be told from another is never written to', async () => {
  const text = 'text,guess,label\nx,b,a\nx,b,a\ny,b,b\n';
  await expect(corrected(text, 'b', { now: text.replace('x,b,a\n', '') })).rejects.toThrow(
    'cannot tell which',
  );
});

test('where several values mean the label, the user chooses', async () => {
  const [text, settings] = [
    'text,guess,label\nx,no,0\ny,no,2\nz,no,3\nw,no,3\n',
    'relabel: { 0: no, 2: yes, 3: yes }',
  ];
  expect(await corrected(text, 'yes', { settings })).toEqual(['3', '2']);
  expect(await corrected(text, 'yes', { settings, value: '2' })).toBe(text.replace('x,no,0', 'x,no,2'));
});

test("raters' votes are not overruled", async () => {
  await expect(corrected('text,guess,label\nx,a,"[a, a, b]"\ny,b,[b]\n', 'b')).rejects.toThrow(
    'a vote of several raters',
  );
});

test.each([
  [Buffer.from('\uFEFFé\r\n', 'utf16le'), undefined],
  [Buffer.from('\uFEFFé\r\n'), 'windows-1252'],
  [Buffer.from('é\r\n', 'latin1'), 'latin1'],
])('text is written back as it was encoded (%#)', (bytes, encoding) => {
  expect(encodeLike(bytes, 'é\r\n', encoding)).toEqual(bytes);
});

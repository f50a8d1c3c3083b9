import { appendFileSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { assay, evalJson } from '../support/cli';
import { outsideFile } from '../support/outsideFiles';
import { planned, promptText, reviews } from '../support/prompts';
import { referenceModel } from '../support/reference';
import { scratchFolder } from '../support/scratch';

const many = (header: string, rowOf: (i: number) => string, length = 100) =>
  `${header}\n${Array.from({ length }, (_, i) => `${rowOf(i)}\n`).join('')}`;
const rendered = async (folder: string, file: string, ...more: string[]) =>
  (await assay(folder, ['render', file, '--json', ...more])).stdout;

describe('init', () => {
  test.each([
    ['a few rows', reviews, [], 4],
    [
      'odd names and labels',
      many(
        'id,"{{ my }}: text",Class #',
        (i) => `${i},Some words about thing ${i},${['"a, b"', 'true', '#1'][i % 3]!}`,
      ),
      [],
      85,
    ],
    [
      'a label with one row',
      many('row,label', (i) => `Some words about thing ${i},${i ? 'NO' : '0'}`),
      [],
      85,
    ],
    [
      'no header',
      many('It is good,1', (i) => `It is thing ${i},${i % 2}`, 9),
      ['--set', 'data.columns=[review, stars]'],
      10,
    ],
  ])('writes a prompt that runs as it is, for %s', async (_, data, flags, rows) => {
    const folder = scratchFolder({ 'in/p.csv': data });
    const { stdout } = await assay(folder, [
      'init',
      'in/p.csv',
      '--out',
      'p.prompty',
      '--model',
      referenceModel('llama'),
      ...flags,
    ]);
    expect(stdout).toBe('p.prompty\n');
    expect((await assay(folder, ['check', 'p.prompty'])).stdout).toBe('');
    expect(await evalJson(folder)).toMatchObject({ rows, failed: 0 });
  });

  test('never shows the model gold by another name, which is a warning elsewhere', async () => {
    const folder = scratchFolder({
      'a.csv': many(
        'text,label,label_text',
        (i) => `t${i},${i % 2},${i % 2 ? 'very positive' : 'very negative'}`,
        4,
      ),
    });
    await assay(folder, ['init', 'a.csv']);
    const written = readFileSync(path.join(folder, 'a.prompty'), 'utf8');
    expect(written).toMatch(/user:\n\{\{ text \}\}\n$/);
    writeFileSync(path.join(folder, 'a.prompty'), `${written}{{ label_text }}`);
    expect((await assay(folder, ['check', 'a.prompty'])).stdout).toContain(
      '"label_text", whose few values each go with one label',
    );
  });

  test('names every column that could be chosen, and says which examples it lacks', async () => {
    const names = Array.from({ length: 20 }, (_, i) => `c${i}`);
    const folder = scratchFolder({
      'a.csv': many(
        `text,${names.join()}`,
        (i) => `Thing ${i},${names.map(() => (i ? `m${i % 2}` : 'odd')).join()}`,
      ),
    });
    expect((await assay(folder, ['init', 'a.csv'])).stderr).toMatch(/"c18", "c19"\.[^]*no example of "odd"/);
  });

  test('says what it guessed, refuses what it cannot, and overwrites nothing', async () => {
    const folder = scratchFolder({
      'a.csv': many('text,mood,tone', (i) => `Thing ${i},m${i % 2},t${i % 3}`),
      'b.csv': 'text\nx\ny\n',
    });
    expect((await assay(folder, ['init', 'a.csv'])).stderr).toContain(
      '"tone" is a guess at the gold label, which --label overrides',
    );
    expect(await assay(folder, ['init', 'a.csv', '--label', 'mood'])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('exists already') as string,
    });
    expect(readFileSync(path.join(folder, 'a.prompty'), 'utf8')).toContain('label: tone');
    expect((await assay(folder, ['init', 'b.csv'])).stderr).toContain('No column looks like the gold label');
  });
});

describe('export', () => {
  const body =
    'system:\n{{ labels | join("/") }}, {{ tone }}\n{% for e in examples %}\nuser:\n{{ e.text }} {{ e.meta.lang }} {{ e.tags | join("+") }}\nassistant:\n{{ e.expected }}\n{% endfor %}\nuser:\n{{ text }}';
  const line = (text: string, label: string) =>
    `${JSON.stringify({ text, label, meta: { lang: 'en' }, tags: ['x', 1], secret: 'unread' })}\n`;
  const files = {
    'data.jsonl': line('one', 'good') + line('two', 'bad'),
    'train.jsonl': line(' {{ 7 }}\n---\n"no"', 'good') + line('1.0', 'bad'),
    'tone.txt': 'be kind',
  };
  const settings =
    'data: data.jsonl\nlabels: { good: YES, bad: NO }\nexamples: { from: train.jsonl, perLabel: 1 }';

  test.each([
    'inputs:\n  - { name: tone, kind: string, default: "${file:tone.txt}" }',
    'inputs:\n  tone: { type: string, default: be kind } # Mine',
  ])('renders the same with no settings, from %s', async (inputs) => {
    const folder = scratchFolder({
      ...files,
      'p.prompty': promptText(settings, body)
        .replace('metadata:', () => `${inputs}\nmetadata:`)
        .replaceAll('\n', '\r\n'),
    });
    const { stdout } = await assay(folder, ['export', 'p.prompty']);
    writeFileSync(path.join(folder, 'out.prompty'), stdout);
    expect(stdout).not.toMatch(/assay|unread/);
    expect(await rendered(folder, 'out.prompty', '--data', 'data.jsonl')).toBe(
      await rendered(folder, 'p.prompty'),
    );
    expect(await rendered(folder, 'p.prompty')).toContain('YES/NO, be kind');
    // Python's reader is of YAML 1.1, where a bare NO is false.
    expect(JSON.stringify(parse(stdout.split(/^---$/m)[1]!, { version: '1.1' }))).toContain('["YES","NO"]');
  });

  test('refuses examples that differ by row', async () => {
    const folder = scratchFolder({
      ...files,
      'p.prompty': promptText(settings, body.replace('{{ tone }}', '')),
    });
    expect((await assay(folder, ['export', 'p.prompty', '--set', 'examples.pick=random'])).stderr).toContain(
      'Set examples.pick to fixed',
    );
  });
});

describe("other people's files", () => {
  const withFront = (front: string, body = '{{ text }} {{ extra }}') =>
    promptText(undefined, body).replace('metadata:', () => `${front}\nmetadata:`);
  const extra = (value: string) => withFront(`inputs: { extra: "${value}" }`);

  test.each([
    [withFront('inputs: { extra: "${env:NOT_SET}", other: "${file:../gone}" }', '{{ text }}'), undefined],
    [extra('${env:HOME}'), 'reads no environment variable'],
    [extra('${file:../x.txt}'), 'outside the workspace'],
    [extra('${file:~/x.txt}'), 'outside the workspace'],
    [withFront('inputs: [{ name: extra, kind: image }]'), 'does not support images'],
    [withFront('inputs: [{ name: extra, kind: thread }]'), 'does not support conversation threads'],
    [withFront('tools: [{ name: search }]', '{{ text }}'), ':3:1: tools changes the reply'],
    [withFront('', '![a](b.png) {{ text }}'), ':8:1: Assay does not support images'],
    [withFront('template: { format: mustache }'), 'does not support "mustache"'],
    [withFront('', '{{#items}}{{.}}{{/items}}'), 'does not support Mustache'],
  ])('%#: %s', async (prompt, message) => {
    expect((await planned({ prompt })).messages).toEqual(message ? [expect.stringContaining(message)] : []);
  });

  test('a link cannot lead out of the workspace', async () => {
    const folder = scratchFolder({ 'data.csv': reviews, 'p.prompty': extra('${file:link.txt}') });
    symlinkSync(path.join(scratchFolder({ 'x.txt': 'private' }), 'x.txt'), path.join(folder, 'link.txt'));
    expect((await assay(folder, ['render', 'p.prompty'])).stderr).toContain('outside the workspace');
  });

  const samples = outsideFile('formats/prompty');
  test.skipIf(!samples)("Prompty's samples have no error, with any line ends", async () => {
    const names = readdirSync(samples!).filter((name) => name.endsWith('.prompty'));
    const saved = (end: string) =>
      scratchFolder(
        Object.fromEntries(
          names.map((name) => [name, readFileSync(path.join(samples!, name), 'utf8').replace(/\r?\n/g, end)]),
        ),
      );
    const [plain, ...others] = await Promise.all(
      ['\n', '\r\n', '\r'].map((end) => assay(saved(end), ['check', ...names])),
    );
    expect([names.length, plain!.status]).toEqual([7, 0]);
    expect(others).toEqual([plain, plain]);
  });
});

describe('a part of the rows', () => {
  const project = () =>
    scratchFolder({
      'data.csv': many(
        'text,old,new,label',
        (i) => `t${i},${i < 10 ? 'b' : 'a'},${i < 4 || i > 80 ? 'b' : 'a'},${i === 50 ? 'b' : 'a'}`,
      ),
      'p.prompty': promptText(undefined, undefined, '{ column: old }'),
    });
  const edited = ['--set', 'model.column=new'];

  test("the last run's mistakes are no estimate, and never the last run", async () => {
    const folder = project();
    expect((await assay(folder, ['eval', 'p.prompty', '--mistakes'])).stderr).toContain('Evaluate it first');
    const first = await evalJson(folder);
    const { stdout } = await assay(folder, ['eval', 'p.prompty', '--mistakes', ...edited]);
    expect(stdout).toMatch(/Now right +6 +of 11 earlier mistakes\n\nNote: Not a fair estimate/);
    expect(stdout).not.toMatch(/Accuracy|against the last run/);
    const again = await evalJson(folder, ['--mistakes', ...edited]);
    expect(again).toMatchObject({ part: 'mistakes', rows: 11 });
    expect((await assay(folder, ['compare', first.id, again.id])).stdout).toContain('Not a fair comparison');
    expect((await assay(folder, ['eval', 'p.prompty', ...edited])).stdout).toContain(
      'From 89.0% to 76.0% on 100 rows',
    );
    expect((await assay(folder, ['eval', 'p.prompty', '--mistakes', '--min', 'accuracy=0.1'])).status).toBe(
      2,
    );
  });

  test('mistakes that cannot be found again are counted', async () => {
    const folder = project();
    await evalJson(folder);
    const file = path.join(folder, 'data.csv');
    writeFileSync(file, readFileSync(file, 'utf8').replace('t1,', 'u1,'));
    expect((await assay(folder, ['eval', 'p.prompty', '--mistakes'])).stderr).toContain(
      'Left out: 1 mistake of the last run',
    );
    writeFileSync(file, readFileSync(file, 'utf8').replaceAll('\n', ',more\n'));
    expect(await evalJson(folder, ['--mistakes'])).toMatchObject({ rows: 10 });
  });

  test('two parts of one file each have their own mistakes', async () => {
    const folder = project();
    const parts = '[{ file: data.csv, where: { new: a } }, { file: data.csv, where: { new: b } }]';
    writeFileSync(
      path.join(folder, 'p.prompty'),
      promptText(`data: ${parts}\nlabels: [a, b]`, undefined, '{ column: old }'),
    );
    await assay(folder, ['eval', 'p.prompty']);
    expect(
      JSON.parse((await assay(folder, ['eval', 'p.prompty', '--mistakes', '--json'])).stdout),
    ).toMatchObject({ runs: [{ rows: 7 }, { rows: 4 }] });
  });

  test('calibrated scores are not judged on mistakes alone', async () => {
    const folder = scratchFolder({
      'data.csv': reviews,
      'p.prompty': promptText(
        'data: data.csv\nanswer: { calibrate: batch }',
        undefined,
        referenceModel('llama'),
      ),
    });
    await evalJson(folder);
    expect((await assay(folder, ['eval', 'p.prompty', '--mistakes'])).stderr).toContain(
      'Evaluate a sample instead',
    );
  });

  test('a sample has 50 rows, and a full run is compared with the last full one', async () => {
    const folder = project();
    await evalJson(folder);
    expect(await evalJson(folder, ['--sample', ...edited])).toMatchObject({ part: 'sample', rows: 50 });
    expect((await assay(folder, ['eval', 'p.prompty', ...edited])).stdout).toContain(
      'From 89.0% to 76.0% on 100 rows',
    );
  });

  test('a run is stale once the contents of its data or its prompt change', async () => {
    const folder = project();
    const { id } = await evalJson(folder);
    const after = async (name: string, change: (text: string) => string) => {
      writeFileSync(path.join(folder, name), change(readFileSync(path.join(folder, name), 'utf8')));
      return (await assay(folder, ['runs', 'show', id])).stderr;
    };
    expect(await after('data.csv', (text) => text)).toBe('');
    expect(await after('data.csv', (text) => text.replace('t1,', 'u1,'))).toContain(
      'stale: data.csv has changed',
    );
    expect((await assay(folder, ['report', id])).stdout).toMatch(/stale: data\\?\.csv has changed/);
    expect(await after('p.prompty', (text) => `${text}!`)).toContain('stale: the prompt has changed');
  });

  test.each(['p.prompty', 'q.prompty'])(
    'a study keeps its warnings, and is stale once %s changes',
    async (name) => {
      const prompt = (column: string) =>
        promptText(`data: data.csv\nlabels: [a, b, c]\nmodel: { column: ${column} }`);
      const folder = scratchFolder({
        'data.csv': 'text,old,new,label\none,a,a,a\ntwo,a,b,b\n',
        'p.prompty': prompt('old'),
        'q.prompty': prompt('new'),
        's.assay.yaml': 'prompts: [p.prompty, q.prompty]',
      });
      const id = /^Study (\S+)/m.exec((await assay(folder, ['eval', 's.assay.yaml'])).stdout)![1]!;
      expect((await assay(folder, ['runs', 'show', id])).stderr).toBe(
        'Note: No row of data.csv has the label "c".\n',
      );
      appendFileSync(path.join(folder, name), '!');
      for (const command of [
        ['runs', 'show', id],
        ['report', id, '--format', 'csv'],
      ])
        expect((await assay(folder, command)).stderr).toContain('stale: the prompt has changed');
    },
  );
});

import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import { assay, evalJson, startAssay } from '../support/cli';
import { servedFolder } from '../support/labelling';
import { promptText } from '../support/prompts';
import { referenceModel } from '../support/reference';
import { rowsOf } from '../support/rows';
import { scratchFolder } from '../support/scratch';

const body =
  '{% for e in examples %}\nuser:\n{{ e.text }}\nassistant:\n{{ e.expected }}\n{% endfor %}\nuser:\n{{ text }}';
const gold = `text,label\n${Array.from({ length: 12 }, (_, i) => `row ${i * 37},${i % 2 ? 'yes' : 'no'}\n`).join('')}`;
const env = { ASSAY_CACHE: scratchFolder() };

function workspace(
  files: Record<string, string | Uint8Array>,
  settings = 'data: { file: gold.csv, split: { test: 0.5 }, clean: mentions }\nexamples: { perLabel: 1 }',
) {
  const prompt = promptText(settings, body, `{ id: "${referenceModel('llama')}", device: cpu }`);
  const folder = scratchFolder({ 'p.prompty': prompt, 'gold.csv': gold, ...files });
  const args = (data: string, out: string) => ['label', 'p.prompty', '--data', data, '--out', out];
  return {
    folder,
    args,
    label: (data: string, out: string, ...more: string[]) =>
      assay(folder, [...args(data, out), ...more], env),
    read: (name: string) => readFileSync(path.join(folder, name), 'utf8'),
  };
}

test('every row comes back in order with the label that evaluating gives it', async () => {
  const { folder, label, read } = workspace({
    'in.csv': gold.replace(/,(yes|no)/g, ',').replace('label', 'note'),
  });
  await evalJson(folder, ['--rows', 'rows.jsonl'], env);
  expect((await label('in.csv', 'out.csv')).stdout).toMatch(
    /Labelled 12 rows[^]*9 computed .* 3 from the cache/,
  );
  const written = parse(read('out.csv'));
  expect(written[0]).toEqual(['text', 'note', 'predicted', 'confidence']);
  expect(written.map(([text]) => text)).toEqual(parse(gold).map(([text]) => text));
  for (const { line, predicted, confidence } of rowsOf(folder)) {
    const [, , name, share] = written[line! - 1]!;
    expect([name, Number(share)]).toEqual([predicted, expect.closeTo(confidence!, 5)]);
  }
});

test('formulas stay text, numbers stay numbers, cells are not cleaned, and failures are marked', async () => {
  const { label, read } = workspace({
    'in.csv': `text,predicted\n=1+1,-1\n@bob hi,-2.5e3\n${'long '.repeat(1000)},-x\n`,
  });
  expect(await label('in.csv', 'out.csv')).toMatchObject({
    status: 3,
    stdout: expect.stringContaining('Labelled 2 of 3 rows in out.csv. 1 failed') as string,
  });
  const [header, formula, mention, long] = parse(read('out.csv'));
  expect(header).toEqual(['text', 'predicted', 'predicted_2', 'confidence_2', 'failure_2']);
  expect([formula!.slice(0, 2), mention!.slice(0, 2)]).toEqual([
    ["'=1+1", '-1'],
    ["'@bob hi", '-2.5e3'],
  ]);
  expect(long!.slice(1)).toEqual(["'-x", '', '', expect.stringMatching(/^failed: Too long/)]);
});

test('JSON Lines keeps its types, and a prompt needs no dataset of its own', async () => {
  const files = { 'in.jsonl': '{"text": "=a", "n": 12345678901234567890, "tags": ["x"]}\n' };
  const { label, read } = workspace(files, 'labels: [yes, no]\nexamples: gold.csv');
  await label('in.jsonl', 'out.jsonl');
  expect(read('out.jsonl')).toMatch(
    /^{"text":"=a","n":12345678901234567890,"tags":\["x"\],"predicted":"(yes|no)","confidence":[\d.]+}\n$/,
  );
});

test("a flag for reading the file does not reach the prompt's own dataset", async () => {
  const { label, read } = workspace({ 'in.csv': Buffer.from('café\n', 'latin1') });
  await label('in.csv', 'out.csv', '--set', 'data.encoding=latin1', '--set', 'data.columns=[text]');
  expect(read('out.csv')).toMatch(/^text,predicted,confidence\ncafé,/);
});

test('no input is overwritten, under any name', async () => {
  const { folder, label, read } = workspace({ 'in.csv': 'text\na\n' });
  symlinkSync('in.csv', path.join(folder, 'link.csv'));
  for (const out of ['in.csv', 'link.csv', 'gold.csv']) {
    expect(await label('in.csv', out)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('would overwrite') as string,
    });
  }
  expect([read('in.csv'), read('gold.csv')]).toEqual(['text\na\n', gold]);
});

test('after a kill there is no file, and labelling again continues to the same one', async () => {
  const rows = Array.from({ length: 1200 }, (_, i) => `item ${i * 7919} ${'x'.repeat(i % 40)}`);
  const files = { 'in.csv': `text\n${rows.join('\n')}\n` };
  const [broken, whole] = [workspace(files), workspace(files)];
  const { child, output, ended } = startAssay(broken.folder, broken.args('in.csv', 'out.csv'), env);
  await expect.poll(() => output.stderr, { timeout: 60_000, interval: 5 }).toContain('of 1,200 rows');
  child.kill('SIGKILL');
  await ended;
  expect(existsSync(path.join(broken.folder, 'out.csv'))).toBe(false);
  expect((await broken.label('in.csv', 'out.csv')).stdout).toMatch(/, [1-9][\d,]* from the cache/);
  await whole.label('in.csv', 'out.csv');
  expect(broken.read('out.csv')).toBe(whole.read('out.csv'));
  expect(readdirSync(broken.folder).filter((name) => name.includes('partial'))).toEqual([]);
});

test('a field that could not be read is named, and does not pass for no value', async () => {
  const { label, read } = await servedFolder(
    { 'gold.csv': 'text,team,order\na,x,1\nb,y,\n', 'new.csv': 'text\nfirst\nsecond\n' },
    {
      settings: 'data: gold.csv\nfields: { team: {}, order: { task: text } }',
      script: ({ said }) => (said === 'first' ? '{"team": "x"}' : '{"team": "y", "order": null}'),
    },
  );
  expect((await label('new.csv', 'out.jsonl')).stdout).toContain('1 could not be read');
  expect(
    read('out.jsonl')
      .split('\n')
      .map((line) => line.includes('has no valid \\"order\\"')),
  ).toEqual([true, false, false]);
});

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import path from 'node:path';
import { text as textOf } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { parse as parseYaml } from 'yaml';
import { assay } from '../support/cli';
import { refusal, servedFolder } from '../support/labelling';
import { reviews } from '../support/prompts';
import { repository, scratchFolder } from '../support/scratch';

const files = { 'in.csv': 'text\nnice\n', 'other.csv': reviews };
const writers = [
  ['label', 'p.prompty', '--data', 'in.csv', '--out'],
  ['eval', 'p.prompty', '--rows'],
  ['data', 'p.prompty', '--sample', '2', '--out'],
];

test.each(writers)('%s replaces only what is empty or its own, unless forced', async (...command) => {
  const { run, read, at, said } = await servedFolder({ ...files, 'mine.csv': 'my work\n', 'empty.csv': '' });
  expect(await run(...command, 'mine.csv')).toMatchObject(refusal('--force'));
  expect([read('mine.csv'), said()]).toEqual(['my work\n', []]);
  expect((await run(...command, 'empty.csv')).status).toBe(0);
  expect((await run(...command, 'empty.csv')).status).toBe(0);
  fs.appendFileSync(at('empty.csv'), '\n');
  expect(await run(...command, 'empty.csv')).toMatchObject(refusal('has changed since'));
  expect((await run(...command, 'mine.csv', '--force')).status).toBe(0);
  expect(read('mine.csv')).toContain('text');
});

test("a file of rows' results from another machine is replaced, unless somebody has worked in it", async () => {
  const { run, read, at, folder } = await servedFolder(files);
  const elsewhere = (out: string) =>
    assay(folder, ['eval', 'p.prompty', '--rows', out], { ASSAY_CACHE: scratchFolder() });
  for (const out of ['rows.csv', 'rows.jsonl']) {
    await run('eval', 'p.prompty', '--rows', out);
    expect((await elsewhere(out)).status).toBe(0);
    fs.writeFileSync(at(out), read(out).replace(/good(,bad|","predicted":"bad)/, 'bad$1'));
    expect(await elsewhere(out)).toMatchObject(refusal('--force'));
  }
});

test('nothing that a prompt or study names is replaced, by any name, even if a flag stands in for it', async () => {
  const named = ['gold.csv', 'second.csv', 'examples.csv', 'rubric.csv', 'varied.csv'];
  const { run, at, said } = await servedFolder(
    {
      ...files,
      ...Object.fromEntries(named.map((name) => [name, reviews])),
      's.assay.yaml': 'prompts: [p.prompty]\nvary: { data.file: [varied.csv] }\n',
    },
    {
      settings: 'data: [gold.csv, second.csv]\nexamples: examples.csv',
      inputs: 'inputs: { rubric: "${file:rubric.csv}" }',
    },
  );
  fs.symlinkSync('p.prompty', at('prompt.csv'));
  fs.linkSync(at('s.assay.yaml'), at('study.csv'));
  const flags = ['--data', 'other.csv', '--set', 'examples=null', '--force'];
  const attempts = [
    ...[...named, 'prompt.csv', 'study.csv', 'other.csv'].map((out) => [
      'eval',
      's.assay.yaml',
      ...flags,
      '--rows',
      out,
    ]),
    ['eval', 'p.prompty', ...flags, '--rows', 'gold.csv'],
    ['label', 'p.prompty', ...flags, '--out', 'second.csv'],
    ['data', 'p.prompty', '--sample', '1', '--force', '--out', 'examples.csv'],
  ];
  for (const attempt of attempts) expect(await run(...attempt)).toMatchObject(refusal('would overwrite'));
  expect(said()).toEqual([]);
});

test('a file that is open in a spreadsheet or read-only is refused before the work', async () => {
  const held = { 'a.xlsx': '', '~$a.xlsx': 'x', 'b.csv': '', '.~lock.b.csv#': 'x', 'c.csv': '' };
  const { label, at, said } = await servedFolder({ ...files, ...held });
  fs.chmodSync(at('c.csv'), 0o444);
  expect(await label('in.csv', 'a.xlsx', '--force')).toMatchObject(refusal('open in a spreadsheet'));
  expect(await label('in.csv', 'b.csv', '--force')).toMatchObject(refusal('open in a spreadsheet'));
  expect(await label('in.csv', 'c.csv', '--force')).toMatchObject(refusal('read-only'));
  expect(said()).toEqual([]);
});

test('a file that appears during the work is kept', async () => {
  const { label, at, read, folder } = await servedFolder(files, {
    script: () => (fs.writeFileSync(out, 'my work'), 'good'),
  });
  const out: string = at('out.csv');
  expect(await label('in.csv', 'out.csv')).toMatchObject(refusal('--force. Any answers are cached', 3));
  expect(read('out.csv')).toBe('my work');
  expect(fs.readdirSync(folder).filter((name) => name.includes('partial'))).toEqual([]);
});

test.skipIf(process.platform === 'win32')('a link stays a link, and a private file private', async () => {
  const { label, at, read } = await servedFolder({ ...files, 'real.csv': '' });
  fs.chmodSync(at('real.csv'), 0o600);
  fs.symlinkSync('real.csv', at('out.csv'));
  await label('in.csv', 'out.csv');
  expect([read('real.csv'), fs.statSync(at('real.csv')).mode & 0o777]).toEqual([
    expect.stringContaining('nice,good'),
    0o600,
  ]);
});

async function inShell(folder: string, line: string) {
  const script = `set -o pipefail; assay() { "$NODE" "$CLI" "$@"; }; ${line}`;
  const env = { ...process.env, NODE: process.execPath, CLI: path.join(repository, 'dist', 'cli.js') };
  const child = spawn('bash', ['-c', script], { cwd: folder, env });
  const [stderr] = await Promise.all([textOf(child.stderr), once(child, 'close')]);
  return { status: child.exitCode, stderr };
}

test.skipIf(!fs.existsSync('/dev/full'))(
  'results that cannot be written exit 3, and a reader may leave',
  async () => {
    const { folder } = await servedFolder({ 'long.csv': `text\n${'a row\n'.repeat(20_000)}` });
    for (const line of [
      'assay eval p.prompty --json > /dev/full',
      'assay export p.prompty > /dev/full',
      'assay --version > /dev/full',
      'ulimit -f 1; assay data p.prompty --json >> padded.txt',
    ]) {
      fs.writeFileSync(path.join(folder, 'padded.txt'), ' '.repeat(1000));
      expect(await inShell(folder, line)).toMatchObject(refusal('The output cannot be written', 3));
    }
    expect(await inShell(folder, 'assay data long.csv --jsonl | head -1')).toEqual({ status: 0, stderr: '' });
  },
);

test('no command prints a control character, and JSON, YAML and HTML keep their values', async () => {
  const text = 'a\x1b[2J\x9b31m\x7f\u202Eb';
  const gold = `text,label\n${text} 1,good\n${text} 2,bad\n`;
  const { run } = await servedFolder(
    { 'gold.csv': gold, 'examples.csv': gold.replace(/ \d/g, '') },
    {
      settings: 'data: gold.csv\nexamples: { from: examples.csv, count: 1 }',
      body: 'user:\n{% for e in examples %}{{ e.text }}{% endfor %}\nuser:\n{{ text }}',
    },
  );
  const printed = async (...args: string[]) => {
    const { status, stdout, stderr } = await run(...args);
    expect([status, (stdout + stderr).match(/[^\P{Cc}\n\t]|\u202E/gu)]).toEqual([0, null]);
    return stdout;
  };
  const { runs } = JSON.parse(await printed('eval', 'p.prompty', '--json')) as { runs: [{ id: string }] };
  const report = (format: string) => printed('report', runs[0].id, '--format', format);
  expect(await report('csv')).toContain('a\uFFFD[2J\uFFFD31m');
  expect(await report('html')).toContain('a&#x001b;[2J&#x009b;31m');
  await report('md');
  await report('latex');
  expect(JSON.parse(await printed('render', 'p.prompty', '--json'))).toMatchObject([
    { content: text },
    { content: `${text} 1` },
  ]);
  expect(JSON.parse((await printed('data', 'gold.csv', '--jsonl')).split('\n')[0]!)).toMatchObject({
    values: { text: `${text} 1` },
  });
  const exported = parseYaml((await printed('export', 'p.prompty')).split('---\n')[1]!) as {
    inputs: object[];
  };
  expect(exported.inputs).toContainEqual(
    expect.objectContaining({ default: [expect.objectContaining({ text })] }),
  );
});

test('a template with a control character is not exported to a terminal', async () => {
  const { run } = await servedFolder({}, { body: 'user:\n\x1b[2J{{ text }}' });
  expect(await run('export', 'p.prompty')).toMatchObject({ ...refusal(/\\u001b/), stdout: '' });
});

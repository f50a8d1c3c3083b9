import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import type { RunJson } from '../../src/cli/json';
import type { StudyJson } from '../../src/cli/studyReport';
import { assay, evalJson } from '../support/cli';
import { refuse, startMockServer, type Script } from '../support/mockServer';
import { promptText } from '../support/prompts';
import { scratchFolder } from '../support/scratch';
import { dataOf, rightly } from '../support/served';

const fewShot =
  '{% for example in examples %}\nuser:\n{{ example.text }}\nassistant:\n{{ example.expected }}\n{% endfor %}\nuser:\n{{ text }}';
const numberIn = (said: string) => Number(/\d+$/.exec(said)?.[0] ?? 0);

async function workspace(
  settings = 'data: data.csv',
  {
    body,
    script = ({ said }) => rightly(said),
    files,
  }: { body?: string; script?: Script; files?: Record<string, string> } = {},
) {
  const mock = await startMockServer(script);
  onTestFinished(() => mock.close());
  const prompt = promptText(`${settings}\nmodel: { id: m, url: "${mock.url}" }`, body);
  const folder = scratchFolder({ 'data.csv': dataOf(40), 'p.prompty': prompt, ...files });
  const run = (...args: string[]) => assay(folder, args);
  const edit = (change: (text: string) => string) => {
    const file = path.join(folder, 'p.prompty');
    writeFileSync(file, change(readFileSync(file, 'utf8')));
  };
  return { mock, folder, run, edit };
}

test('failed rows are mistakes, in the figures, a gate and a study', async () => {
  const script: Script = ({ said, body }, response) => {
    if (numberIn(said) < (body.model === 'm' ? 24 : 2)) return rightly(said);
    if (body.model === 'steady') return numberIn(said) < 30 ? rightly(said) : 'good';
    refuse(response, 400);
    return undefined;
  };
  const files = { 's.assay.yaml': 'prompts: [p.prompty]\nvary: { model.id: [flaky, steady] }\n' };
  const { folder, run } = await workspace(undefined, { script, files });
  expect(await evalJson(folder)).toMatchObject({
    rows: 40,
    failed: 16,
    accuracy: 0.6,
    accuracyAtMost: 1,
    labels: { good: { recall: 0.6, support: 20 } },
    confusion: { good: { good: 12, bad: 0, failed: 8 } },
    warnings: [expect.stringContaining('16 rows failed')],
  });
  const { status, stdout } = await run('eval', 'p.prompty', '--min', 'accuracy=0.1');
  expect([status, stdout]).toEqual([1, expect.stringMatching(/Accuracy at most +100.0%/)]);
  expect((await run('runs')).stdout).toContain('16 failed: at most 100%');
  const { study } = JSON.parse((await run('eval', 's.assay.yaml', '--json')).stdout) as { study: StudyJson };
  expect(study.ranking).toMatchObject([
    { standing: 'worse', decidedByFailures: true },
    { standing: 'best', decidedByFailures: false },
  ]);
});

test('empty replies that have passed are not credited to an edit, and a row without a message is not labelled', async () => {
  let isDown = true;
  const { run, edit, folder } = await workspace(undefined, {
    script: ({ said }) => (isDown && numberIn(said) < 20 ? '' : rightly(said)),
    files: {
      'data.csv': dataOf(40)
        .replace(/^(?=.)/gm, 'email,')
        .replace('email', 'channel'),
      'in.csv': 'channel,text\nemail,nice thing 1\nemail,\n',
    },
    body: 'user:\nBy {{ channel }}: {{ text }}',
  });
  await run('eval', 'p.prompty');
  isDown = false;
  edit((text) => text.replace('By', 'Via'));
  expect((await run('eval', 'p.prompty')).stdout).toContain('Different only because replies were empty');
  await run('label', 'p.prompty', '--data', 'in.csv', '--out', 'out.csv');
  expect(readFileSync(path.join(folder, 'out.csv'), 'utf8')).toMatch(/thing 1,good,.*\r?\nemail,,,/);
});

test('a run with flags is compared with the last run, says what differs, and never becomes it', async () => {
  const { folder, run, edit } = await workspace();
  const { id } = await evalJson(folder);
  expect((await run('eval', 'p.prompty', '--limit', '20')).stdout).toContain(
    'Changed: the flags, which are data.limit=20',
  );
  expect((await run('eval', 'p.prompty', '--limit', '1')).stdout).toContain(
    'No verdict against the last run. The runs share only 1 row',
  );
  await run('eval', 'p.prompty', '--set', 'data.relabel={ good: bad, bad: good }');
  edit((text) => `${text}Think.\n`);
  expect((await run('eval', 'p.prompty')).stdout).toContain(
    'The same predictions, against the last run. No prediction differs on the 40 rows',
  );

  // The first release stored no flags, so they are told from the settings.
  const runs = path.join(folder, '.assay', 'runs');
  for (const file of readdirSync(runs).map((name) => path.join(runs, name)))
    writeFileSync(file, readFileSync(file, 'utf8').replace(/"overrides":\[.*?\],"/, '"'));
  const listed = (JSON.parse((await run('runs', '--json')).stdout) as { runs: RunJson[] }).runs;
  expect(listed.map(({ flags }) => flags.map((flag) => flag.split('=')[0]).join())).toEqual([
    '',
    'data.relabel',
    'data.limit',
    'data.limit',
    '',
  ]);
  expect(listed.at(-1)!.id).toBe(id);
});

test('a label that no evaluated row has is named beside the averages, and misses a gate on one', async () => {
  const { run } = await workspace('data: { file: data.csv, limit: 2 }', {
    files: { 'data.csv': `${dataOf(40)}odd one,rare\n` },
  });
  const { status, stdout, stderr } = await run('eval', 'p.prompty', '--min', 'macroF1=0.5');
  expect([status, stdout, stderr]).toEqual([
    1,
    expect.stringMatching(/Macro F1 +1\.000 +with no row of "rare"/),
    expect.stringContaining('no evaluated row has "rare"'),
  ]);
  expect((await run('eval', 'p.prompty', '--min', 'accuracy=0.5')).status).toBe(0);
});

describe('--data', () => {
  const settings = 'data: { file: data.csv, split: { test: 0.5 } }\nexamples: { perLabel: 1 }';
  const held = `text,gold\n${[100, 101, 102, 103, 104, 105].map((number) => `nice ${number},good\n`).join('')}`;

  test('reads the other file as it is saved, and not as the gold file is', async () => {
    const { mock, folder } = await workspace(
      'data: { file: data.csv, encoding: windows-1252, delimiter: ";" }',
      {
        files: { 'data.csv': dataOf(40).replaceAll(',', ';'), 'held.csv': 'text,label\nnice café,good\n' },
      },
    );
    expect(await evalJson(folder, ['--data', 'held.csv'])).toMatchObject({ rows: 1 });
    expect(mock.requests.at(-1)!.said).toBe('nice café');
  });

  test("judges every row of the other file, with the prompt's own examples and labels", async () => {
    const { mock, folder } = await workspace(settings, { body: fewShot, files: { 'held.csv': held } });
    await evalJson(folder);
    const examples = mock.requests[0]!.body.messages.slice(0, -1);
    mock.requests.length = 0;
    const result = await evalJson(folder, ['--data', 'held.csv', '--set', 'data.label=gold']);
    expect([result.rows, result.training, Object.keys(result.labels), result.fittedOn]).toEqual([
      6,
      0,
      ['bad', 'good'],
      'data.csv',
    ]);
    expect(mock.requests.map(({ body }) => body.messages.slice(0, -1))).toEqual(new Array(6).fill(examples));
  });

  test('leaves out and counts the rows that anything was fitted on, unless data.file replaces the data', async () => {
    const { folder, run } = await workspace(settings, {
      body: fewShot,
      files: { 'more.csv': dataOf(60).toUpperCase() },
    });
    expect(await evalJson(folder, ['--data', 'more.csv'])).toMatchObject({ rows: 58, training: 2 });
    const baseline = ['--set', 'model={ baseline: tfidf }'];
    expect((await run('eval', 'p.prompty', '--data', 'more.csv', ...baseline)).stdout).toContain(
      '60 rows read, 28 left out because the classifier was fitted on them, 32 evaluated',
    );
    expect(await evalJson(folder, ['--set', 'data.file=more.csv', ...baseline])).toMatchObject({
      rows: 17,
      training: 43,
    });
  });

  test("stops where an input's default would stand in for a column", async () => {
    const { run, edit } = await workspace(undefined, { files: { 'other.csv': 'body,label\nnice,good\n' } });
    edit((text) => text.replace('metadata:', 'inputs: { text: { default: Hi } }\nmetadata:'));
    expect(await run('eval', 'p.prompty', '--data', 'other.csv')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('no column for "text"') as string,
    });
  });
});

test('a key in the prompt file reaches no run, report or export, and makes no run stale', async () => {
  const { folder, run, edit } = await workspace();
  edit((text) =>
    text.replace('model: some/model', 'model: { id: m, connection: { kind: key, apiKey: sk-SECRET } }'),
  );
  const { id } = await evalJson(folder);
  const file = path.join(folder, '.assay', 'runs', `${id}.jsonl`);
  const stored = readFileSync(file, 'utf8');
  edit((text) => text.replace('sk-SECRET', 'sk-SECRET-2'));
  const outputs = [await run('report', id, '--format', 'html'), await run('export', 'p.prompty')];
  // As the first release stored it.
  writeFileSync(file, stored.replace('\\"(hidden)\\"', 'sk-SECRET').replace('"overrides":[],', ''));
  outputs.push(await run('report', id, '--format', 'html'));
  expect(readFileSync(file, 'utf8')).toContain('SECRET');
  for (const { status, stdout, stderr } of outputs)
    expect([status, /SECRET|stale/.test(stored + stdout + stderr)]).toEqual([0, false]);
});

test('text from outside the workspace goes to a server only once the user agrees to that file', async () => {
  const elsewhere = scratchFolder({
    '.private.csv': dataOf(8).replaceAll(/^(?=.*\d)/gm, 'private '),
  });
  const secret = path.join(elsewhere, '.private.csv');
  const { mock, folder, run, edit } = await workspace(`data: data.csv\nexamples: { from: "${secret}" }`, {
    body: fewShot,
  });
  const refusal = { status: 2, stderr: expect.stringContaining('--allow-read') as string };
  expect(await run('eval', 'p.prompty')).toMatchObject(refusal);
  expect(await run('label', 'p.prompty', '--data', 'data.csv', '--out', 'out.csv')).toMatchObject(refusal);
  expect([
    (await run('eval', 'p.prompty', '--set', 'model={ baseline: majority }')).status,
    mock.requests,
  ]).toEqual([0, []]);
  for (const flags of [
    ['--allow-read', secret],
    ['--allow-read', elsewhere],
    ['--set', `examples.from=${secret}`],
  ])
    expect((await run('eval', 'p.prompty', ...flags)).status).toBe(0);

  symlinkSync(secret, path.join(folder, 'link.csv'));
  edit((text) => text.replace(secret, 'link.csv'));
  expect(await run('eval', 'p.prompty')).toMatchObject(refusal);
});

test("the terminal's workspace is the prompt's git repository", async () => {
  const { folder } = await workspace('data: ../data.csv');
  const inner = path.join(folder, 'prompts');
  mkdirSync(inner);
  writeFileSync(path.join(inner, 'p.prompty'), readFileSync(path.join(folder, 'p.prompty')));
  expect((await assay(inner, ['eval', 'p.prompty'])).status).toBe(2);
  mkdirSync(path.join(folder, '.git'));
  expect((await assay(inner, ['eval', 'p.prompty'])).status).toBe(0);
});

test('an export and a report hold what was measured', async () => {
  const settings =
    'data: { file: data.csv, clean: lowercase }\nlabels: { good: "YES", bad: "NO" }\nanswer: { maxTokens: 7, temperature: 0.4, pattern: "=(.*)" }';
  const { mock, folder, run } = await workspace(settings);
  const { stdout, stderr } = await run('export', 'p.prompty', '--set', 'model.request.top_p=0.5');
  for (const part of [
    'temperature: 0.4',
    'maxOutputTokens: 7',
    'top_p: 0.5',
    'pattern: "=(.*)"',
    '"YES": "good"',
  ])
    expect(stdout).toContain(part);
  expect(stderr).toContain('metadata.reading');
  writeFileSync(path.join(folder, 'shipped.prompty'), stdout);
  await run('eval', 'shipped.prompty', '--data', 'data.csv', '--set', `model.url=${mock.url}`);
  expect(mock.requests[0]!.body).toMatchObject({ temperature: 0.4, max_tokens: 7, top_p: 0.5 });

  const { id } = await evalJson(folder, ['--set', 'data.where.label=[good, bad]']);
  const report = (await run('report', id)).stdout;
  for (const part of [
    'With the flags data.where.label=',
    'where: { label: [ good, bad ] }',
    'clean: [ lowercase ]',
    'maxTokens: 7',
  ])
    expect(report).toContain(part);
});

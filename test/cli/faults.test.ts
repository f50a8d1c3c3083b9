import { execFileSync, spawnSync } from 'node:child_process';
import {
  appendFileSync,
  chmodSync,
  cpSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { assay, evalJson, startAssay } from '../support/cli';
import { startMockHub } from '../support/mockHub';
import { startMockServer } from '../support/mockServer';
import { promptText, reviews } from '../support/prompts';
import { referenceModel } from '../support/reference';
import { repository, scratchFolder } from '../support/scratch';

const isWindows = process.platform === 'win32';
const data = `text,label\n${Array.from({ length: 400 }, (_, i) => `${`${i} `.repeat(40)},${'yn'[i % 2]!}\n`).join('')}`;
const project = (model = referenceModel('llama'), rows = data) =>
  scratchFolder({ 'data.csv': rows, 'p.prompty': promptText(undefined, undefined, model) });
const results = (folder: string, name = 'rows.jsonl') =>
  readFileSync(path.join(folder, name), 'utf8').replace(/"run":"[^"]*"/g, '');

async function mockHub() {
  const hub = await startMockHub(referenceModel('llama'));
  onTestFinished(() => hub.close());
  return {
    hub,
    env: { HF_ENDPOINT: hub.endpoint, HF_HUB_CACHE: scratchFolder(), ASSAY_CACHE: scratchFolder() },
  };
}

test('a full disk is said, and the next run continues', async () => {
  const [folder, unbroken] = [project(), project()];
  await evalJson(unbroken, ['--rows', 'rows.jsonl']);
  const full = await assay(folder, ['eval', 'p.prompty'], {
    NODE_OPTIONS: `--require ${JSON.stringify(path.join(__dirname, '..', 'support', 'fullDisk.cjs'))}`,
  });
  expect([full.status, full.stderr]).toEqual([
    3,
    expect.stringContaining('The disk is full. Free some space, and try again to continue.'),
  ]);
  expect((await assay(folder, ['runs'])).stdout).toContain('unfinished');
  expect((await evalJson(folder, ['--rows', 'rows.jsonl'])).computed).toBeLessThan(350);
  expect(results(folder)).toBe(results(unbroken));
});

test.skipIf(isWindows)('a read-only folder is named, and its runs still open', async () => {
  const folder = project('{ column: text }', reviews);
  const { id } = await evalJson(folder);
  // Root may write anywhere, so it runs a copy as nobody.
  cpSync(path.join(repository, 'dist'), path.join(folder, 'dist'), {
    recursive: true,
    filter: (file) => !file.endsWith('.map'),
  });
  writeFileSync(
    path.join(folder, 'nobody.js'),
    `if (process.getuid() === 0) process.setuid(65534); require('./dist/cli.js')`,
  );
  chmodSync(path.dirname(folder), 0o755);
  execFileSync('chmod', ['-R', 'a+rX,a-w', folder]);
  onTestFinished(() => void execFileSync('chmod', ['-R', 'u+w', folder]));
  const run = (...args: string[]) =>
    spawnSync(process.execPath, ['nobody.js', ...args], { cwd: folder, encoding: 'utf8' });
  expect(run('eval', 'p.prompty')).toMatchObject({
    status: 3,
    stderr: expect.stringMatching(/cannot be stored in .*\.assay\. Make it writable/) as string,
  });
  expect(run('runs', 'remove', id)).toMatchObject({
    status: 3,
    stderr: expect.stringContaining('writable') as string,
  });
  expect(run('runs', 'show', id).stdout).toContain('Accuracy');
});

test('three at once download and build one model once, and agree', async () => {
  const { hub, env } = await mockHub();
  const folder = project('test/tiny');
  const all = await Promise.all(
    [0, 1, 2].map((i) => assay(folder, ['eval', 'p.prompty', '--rows', `${i}.jsonl`], env)),
  );
  expect(all.map(({ status }) => status)).toEqual([0, 0, 0]);
  expect(hub.downloads.filter((name) => name.includes('safetensors'))).toEqual(['model.safetensors']);
  expect(all.filter(({ stderr }) => stderr.includes('Preparing')).length).toBe(1);
  expect(new Set([0, 1, 2].map((i) => results(folder, `${i}.jsonl`))).size).toBe(1);
  expect((await evalJson(folder, [], env)).computed).toBe(0);
});

test('a download or a build that is damaged in place, with its size and time kept, is never believed', async () => {
  const { hub, env } = await mockHub();
  const folder = project('test/tiny', reviews);
  const fresh = async () => (
    await evalJson(folder, ['--no-cache', '--rows', 'rows.jsonl'], env),
    results(folder)
  );
  const sound = await fresh();
  for (const [cache, name] of [
    [env.ASSAY_CACHE, 'weights.bin'],
    [env.HF_HUB_CACHE, 'model.safetensors'],
  ] as const) {
    const file = path.join(
      cache,
      readdirSync(cache, { recursive: true, encoding: 'utf8' }).find((one) => one.endsWith(name))!,
    );
    const { atime, mtime, size } = statSync(file);
    writeFileSync(file, readFileSync(file).fill(7, size >> 3));
    utimesSync(file, atime, mtime);
    expect(await fresh()).toBe(sound);
  }
  expect(hub.downloads.filter((name) => name.includes('safetensors')).length).toBe(2);
});

test.skipIf(isWindows)('the engine does not outlive a command that is killed', async () => {
  const { child, output, ended } = startAssay(project(), ['eval', 'p.prompty']);
  await vi.waitUntil(() => output.stderr.includes('of 400 rows'), { timeout: 60_000, interval: 5 });
  const engine = execFileSync('pgrep', ['-P', String(child.pid)], { encoding: 'utf8' }).trim();
  child.kill('SIGKILL');
  await ended;
  await expect
    .poll(() => spawnSync('ps', ['-o', 'stat=', '-p', engine], { encoding: 'utf8' }).stdout.trim(), {
      timeout: 30_000,
    })
    .toMatch(/^(Z.*)?$/);
});

describe('a dataset that changes', () => {
  const changes = {
    'has changed': (file: string) => writeFileSync(file, reviews.replaceAll(',good', ',bad')),
    'was moved': (file: string) => renameSync(file, `${file}.old`),
    'was moved or deleted': (file: string) => rmSync(file),
  };
  const served = async (change: (file: string) => void) => {
    const server = await startMockServer(() => {
      if (server.requests.length === 1) change(path.join(folder, 'data.csv'));
      return 'good';
    });
    onTestFinished(() => server.close());
    const folder = project(`{ id: m, url: "${server.url}", concurrency: 1 }`, reviews);
    return folder;
  };

  test.each(Object.entries(changes))(
    'during a run leaves it whole, and is said: it %s',
    async (said, change) => {
      const folder = await served(change);
      const { stdout, stderr, status } = await assay(folder, ['eval', 'p.prompty']);
      expect([status, stdout, stderr]).toEqual([
        0,
        expect.stringMatching(/Accuracy +50\.0%/),
        expect.stringContaining(`stale: data.csv ${said}`),
      ]);
      expect(
        (await assay(folder, ['report', /Run (\S+)/.exec(stdout)![1]!, '--format', 'csv'])).stdout,
      ).toContain('awful plot');
    },
  );

  test('during a study stops it, since its runs would not compare, and loses no answer', async () => {
    const folder = await served((file) => appendFileSync(file, 'one more,good\n'));
    writeFileSync(
      path.join(folder, 's.assay.yaml'),
      'prompts: [p.prompty]\nvary: { answer.maxTokens: [4, 8] }',
    );
    expect(await assay(folder, ['eval', 's.assay.yaml'])).toMatchObject({
      status: 3,
      stderr: expect.stringContaining('data.csv changed during the study') as string,
    });
    expect(JSON.parse((await assay(folder, ['eval', 's.assay.yaml', '--json'])).stdout)).toMatchObject({
      runs: [{ computed: 1 }, { computed: 5 }],
    });
  });
});

describe('what would take all time or memory is refused, in a heap of 300 MB', () => {
  const list = `inputs: { l: [${'1,'.repeat(300)}] }`;
  const twice = (body: string) => `{% for a in l %}{% for b in l %}${body}{% endfor %}{% endfor %}{{ text }}`;
  const cell = (length: number) => `text,label\n"${'a '.repeat(length / 2)}",x\nb,y\n`;
  test.each<[string, () => { front?: string; body?: string; data?: string }, string]>([
    [
      'loops in loops',
      () => ({ front: list, body: `${'{% for a in l %}'.repeat(30)}{{ text }}${'{% endfor %}'.repeat(30)}` }),
      'Loops run over',
    ],
    [
      'a loop over a long cell',
      () => ({ front: list, body: twice('{% if text | upper | length %}{% endif %}'), data: cell(2e6) }),
      'takes over 2 s',
    ],
    [
      'a loop of many tags',
      () => ({ front: list, body: twice('{% if a %}{% endif %}'.repeat(20_000)) }),
      'takes over 2 s',
    ],
    ['a loop of many lines', () => ({ front: list, body: twice('\n'.repeat(80)) }), 'repeats itself'],
    ['many errors', () => ({ body: '{{ zz }}\n'.repeat(100_000) }), 'Unknown variable'],
    ['deep brackets', () => ({ front: `x: ${'['.repeat(400_000)}` }), 'too deeply nested'],
    ['deep lists', () => ({ front: `x:\n${'- '.repeat(400_000)}a` }), 'too deeply nested'],
    ['many aliases', () => ({ front: `a: &a 1\nb: [${'*a,'.repeat(50_000)}]` }), 'too many aliases'],
    [
      'many keys',
      () => ({ front: Array.from({ length: 95_000 }, (_, i) => `k${i}: 1`).join('\n') }),
      'too large',
    ],
    ['a huge cell', () => ({ data: cell(60e6) }), 'data.csv:2:1: This row has more than 25 MB'],
  ])('%s', async (_, make, message) => {
    const { front = '', body, data: rows = reviews } = make();
    const folder = scratchFolder({
      'data.csv': rows,
      'p.prompty': promptText(undefined, body).replace('metadata:', `${front}\nmetadata:`),
    });
    const { status, stderr } = await assay(folder, ['eval', 'p.prompty'], {
      NODE_OPTIONS: '--max-old-space-size=300',
    });
    expect([status, stderr.slice(0, 400)]).toEqual([2, expect.stringContaining(message)]);
  });
});

test.skipIf(isWindows)("a file's name stays text in the terminal and in every report", async () => {
  const name = '<img src=x> [a](b) %}$ \u001b[31m=1+1';
  const folder = scratchFolder({
    [`${name}.csv`]: reviews,
    [`${name}.prompty`]: promptText(`data: ${JSON.stringify(`${name}.csv`)}`, undefined, '{ column: text }'),
  });
  const { stdout } = await assay(folder, ['eval', `${name}.prompty`]);
  const report = async (format: string) =>
    (await assay(folder, ['report', /Run (\S+)/.exec(stdout)![1]!, '--format', format])).stdout;
  expect(stdout + (await assay(folder, ['runs'])).stdout).not.toContain('\u001b');
  expect(await report('html')).toContain('&lt;img src=x');
  expect(await report('html')).not.toContain('<img');
  // The prompt itself is in a code block.
  expect((await report('md')).split('```')[0]).not.toMatch(/(?<!\\)<img|(?<!\\)\[a\]/);
  expect(await report('latex')).not.toContain('%}$');
});

test('the store says its size, and pruning keeps the last whole results', async () => {
  const server = await startMockServer(() => 'y');
  onTestFinished(() => server.close());
  const folder = project(`{ id: m, url: "${server.url}" }`);
  const json = async (...args: string[]) =>
    JSON.parse((await assay(folder, [...args, '--json'])).stdout) as unknown;
  await evalJson(folder);
  const [kept, sample] = [await evalJson(folder), await evalJson(folder, ['--sample'])];
  const runs = path.join(folder, '.assay', 'runs');
  expect(await json('store')).toMatchObject({
    runs: 3,
    runBytes: readdirSync(runs).reduce((sum, name) => sum + statSync(path.join(runs, name)).size, 0),
  });

  expect((await assay(folder, ['store', 'prune'])).status).toBe(2);
  await assay(folder, ['store', 'prune', '--keep', '1']);
  expect(await json('runs')).toMatchObject({ runs: [{ id: sample.id }, { id: kept.id }] });
  expect((await evalJson(folder)).computed).toBe(0);
  await assay(folder, ['store', 'prune', '--cache']);
  expect(await json('store')).toMatchObject({ runs: 3, cacheBytes: 0 });
  expect((await evalJson(folder)).computed).toBe(400);
});

import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { assay, evalJson, startAssay } from '../support/cli';
import { learnsFromExamples, parityProject } from '../support/improvable';
import { refuse, startMockServer, type Script } from '../support/mockServer';
import { scratchFolder } from '../support/scratch';

async function project(script: Script = learnsFromExamples) {
  const mock = await startMockServer(script);
  onTestFinished(() => mock.close());
  return { mock, folder: scratchFolder(parityProject(mock.url)) };
}
const improve = ['improve', 'p.prompty', '--plain', '--out'];

test('it writes a prompt that runs from another folder, with its flags, and stores no run', async () => {
  const { folder, mock } = await project();
  const original = readFileSync(path.join(folder, 'p.prompty'), 'utf8').replaceAll('\n', '\r\n');
  writeFileSync(path.join(folder, 'p.prompty'), original);
  mkdirSync(path.join(folder, 'new'));
  const flags = ['--set', 'examples.from=train.csv', '--json'];
  const { status, stdout, stderr } = await assay(folder, [...improve, 'new/p.prompty', ...flags]);
  expect([status, stderr]).toEqual([
    0,
    expect.stringMatching(/^The search sends at most 2,000 requests to http/),
  ]);
  const found = JSON.parse(stdout) as { before: number };
  expect(found).toMatchObject({
    metric: 'accuracy',
    after: 1,
    changes: [{ kind: 'examples' }],
    requests: mock.requests.length,
  });
  expect(found.before).toBeLessThan(0.7);
  expect(readFileSync(path.join(folder, 'p.prompty'), 'utf8')).toBe(original);
  expect(readFileSync(path.join(folder, 'new', 'p.prompty'), 'utf8')).not.toMatch(/[^\r]\n|\r\r/);
  expect((await assay(folder, ['runs', '--json'])).stdout).not.toContain('accuracy');
  expect(await evalJson(path.join(folder, 'new'), ['--test', '--allow-read', folder])).toMatchObject({
    accuracy: 1,
    triedOnTest: 1,
  });
});

test('with nothing better it says so, and it stops at the limit on requests', async () => {
  let asked = 0;
  const { folder, mock } = await project((_, response) =>
    ++asked % 4 ? 'odd' : refuse(response, 429, 'Wait', { 'retry-after-ms': 1 }),
  );
  const { stdout } = await assay(folder, [
    ...improve,
    'q.prompty',
    '--requests',
    '150',
    '--set',
    'examples.from=train.csv',
  ]);
  expect(stdout).toMatch(/^Nothing was clearly better[^]*stopped at the limit on requests/);
  expect(mock.requests.length).toBeLessThanOrEqual(150);
  expect(readFileSync(path.join(folder, 'q.prompty'), 'utf8')).toMatch(
    /from: train.csv[^]*---\nuser:\n\{\{ text \}\}\n$/,
  );
});

test('rows that failed for the first prompt make no other look better', async () => {
  const failed = new Set<string>();
  const { folder } = await project(({ said, body }, response) => {
    const number = Number(/\d+/.exec(said)?.[0]);
    if (body.messages.length > 1 || !(number % 5 < 2)) return number % 2 ? 'odd' : 'even';
    failed.add(said);
    refuse(response, 400, "This model's maximum context length is 5 tokens");
    return undefined;
  });
  const { stdout } = await assay(folder, [...improve, 'q.prompty', '--json']);
  expect(failed.size).toBeGreaterThan(15);
  expect(JSON.parse(stdout)).toMatchObject({ changes: [], rejected: 1 });
});

test.skipIf(process.platform === 'win32')('Ctrl+C writes the best so far', async () => {
  const mostly: Script = (request, response) => {
    if (isInterrupted()) return undefined;
    return /7\b/.test(request.said) ? 'even' : learnsFromExamples(request, response);
  };
  const { folder } = await project(mostly);
  const { child, output, ended } = startAssay(folder, [
    ...improve,
    'q.prompty',
    '--set',
    'examples.from=train.csv',
  ]);
  const isInterrupted = () => output.stderr.includes('Best so far') && (child.killed || child.kill('SIGINT'));
  expect(await ended).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('stopped early') as string,
  });
  expect(readFileSync(path.join(folder, 'q.prompty'), 'utf8')).toContain('{% for example in examples %}');
});

test.each([
  [['--out', 'p.prompty', '--force'], 'would overwrite'],
  [['--out', 'q.txt'], 'ends in .prompty'],
  [['--minutes', 'soon'], '--minutes needs a number'],
  [['--set', 'exampels=train.csv'], 'Did you mean "examples"'],
  [['--writer', '{ baseline: tfidf }'], 'The writer cannot be used'],
  [['--writer', '{ id: w, url: "https://writer.invalid/v1" }'], '--allow-remote https://writer.invalid'],
])('%j is refused before any request', async (flags, message) => {
  const { folder, mock } = await project();
  const { status, stderr } = await assay(folder, [...improve, 'q.prompty', ...flags]);
  expect([status, stderr, mock.requests.length]).toEqual([2, expect.stringContaining(message), 0]);
  expect(existsSync(path.join(folder, 'q.prompty'))).toBe(false);
});

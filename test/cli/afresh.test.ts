import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import type { RunJson } from '../../src/cli/json';
import { assay, evalJson, startAssay } from '../support/cli';
import { refuse, startMockServer } from '../support/mockServer';
import { promptText } from '../support/prompts';
import { scratchFolder } from '../support/scratch';
import { dataOf, rightly } from '../support/served';

/** A server whose answers are all wrong at first, and all right once `isNew` is set. */
async function setUp(data = 'data.csv', rows = 20) {
  const server = { isNew: false, repliesLeft: Infinity, refuses: '' };
  const mock = await startMockServer(({ said }, response) => {
    if (server.repliesLeft-- <= 0) return undefined;
    if (said === server.refuses) {
      refuse(response, 400);
      return undefined;
    }
    return server.isNew ? rightly(said) : rightly(said) === 'good' ? 'bad' : 'good';
  });
  onTestFinished(() => mock.close());
  const model = `{ id: m, url: "${mock.url}" }`;
  const folder = scratchFolder({
    'p.prompty': promptText(`data: ${data}`, undefined, model),
    'other.prompty': promptText('data: data.csv', 'user:\nOther: {{ text }}', model),
    'data.csv': dataOf(rows),
    'more.csv': dataOf(rows).replaceAll(/ \d/g, ' more$&'),
  });
  /** Runs a command without the cache, and ends it after five new answers. */
  const interrupt = async (args: string[], signal: NodeJS.Signals = 'SIGINT') => {
    Object.assign(server, { isNew: true, repliesLeft: 5 });
    const { child, output, ended } = startAssay(folder, [...args, '--no-cache']);
    await vi.waitFor(() => expect(output.stderr).toMatch(/\d+ of \d+ rows/), 60_000);
    child.kill(signal);
    const result = await ended;
    server.repliesLeft = Infinity;
    return result;
  };
  return { folder, server, interrupt };
}

test.each(['SIGINT', 'SIGKILL'] as const)(
  'after %s, a run without the cache is continued with new answers only, on each dataset',
  async (signal) => {
    const { folder, interrupt } = await setUp('[data.csv, more.csv]');
    const evaluate = async (file = 'p.prompty') =>
      (JSON.parse((await assay(folder, ['eval', file, '--json'])).stdout) as { runs: RunJson[] }).runs;
    await evaluate();
    await evaluate('other.prompty');
    const { stderr } = await interrupt(['eval', 'p.prompty'], signal);
    if (signal === 'SIGINT') expect(stderr).toContain('evaluate again without --no-cache to continue');

    expect(await evaluate('other.prompty')).toMatchObject([{ computed: 0 }]);
    const continued = await evaluate();
    expect(continued).toMatchObject([{ accuracy: 1 }, { accuracy: 1, computed: 20 }]);
    expect(continued[0]!.computed).toBeLessThan(20);
    expect(await evaluate()).toMatchObject([{ accuracy: 1, computed: 0 }, { computed: 0 }]);
  },
);

test('neither a sample in between, nor a row that fails, lets an old answer back in', async () => {
  const { folder, server, interrupt } = await setUp('data.csv', 120);
  await evalJson(folder);
  await interrupt(['eval', 'p.prompty']);
  server.refuses = 'nice 7';
  await evalJson(folder, ['--sample']);
  expect(await evalJson(folder)).toMatchObject({ failed: 1, accuracyAtMost: 1 });
  server.refuses = '';
  expect(await evalJson(folder)).toMatchObject({ accuracy: 1, computed: 1 });
});

test('labelling without the cache is continued in the same way', async () => {
  const { folder, interrupt } = await setUp();
  const label = ['label', 'p.prompty', '--data', 'more.csv', '--out', 'out.csv'];
  await assay(folder, label);
  expect((await interrupt(label)).stderr).toContain('label again without --no-cache');
  await assay(folder, label);
  expect(readFileSync(path.join(folder, 'out.csv'), 'utf8')).not.toMatch(/good,bad|bad,good/);
});

test('a study whose run fails without the cache is continued with new answers only', async () => {
  let [isNew, repliesLeft] = [false, Infinity];
  const mock = await startMockServer(({ said }, response) => {
    if (repliesLeft-- > 0) return isNew ? rightly(said) : 'good';
    refuse(response, 401);
    return undefined;
  });
  onTestFinished(() => mock.close());
  const folder = scratchFolder({
    'p.prompty': promptText('data: data.csv', undefined, `{ id: m, url: "${mock.url}", concurrency: 1 }`),
    's.assay.yaml': 'prompts: [p.prompty]\nvary: { model.id: [m, n] }\n',
    'data.csv': dataOf(20),
  });
  await assay(folder, ['eval', 's.assay.yaml']);
  [isNew, repliesLeft] = [true, 25];
  expect((await assay(folder, ['eval', 's.assay.yaml', '--no-cache'])).status).not.toBe(0);
  repliesLeft = Infinity;
  const { stdout } = await assay(folder, ['eval', 's.assay.yaml', '--json']);
  expect(JSON.parse(stdout)).toMatchObject({ runs: [{ accuracy: 1 }, { accuracy: 1 }] });
});

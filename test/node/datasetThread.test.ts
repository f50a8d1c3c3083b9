import { execFile } from 'node:child_process';
import path from 'node:path';
import { promisify } from 'node:util';
import { buildSync } from 'esbuild';
import { expect, onTestFinished, test } from 'vitest';
import { DatasetThread } from '../../src/api/datasetThread';
import { runOnThisThread } from '../../src/api/planningJobs';
import { InputError } from '../../src/core/diagnostics';
import { diskFiles } from '../../src/node/files';
import { repository, scratchFolder } from '../support/scratch';

const bundleFolder = path.join(repository, 'dist');
const prompt = '---\nmetadata:\n  assay:\n    data: data.csv\n    model: { column: guess }\n---\n{{text}}\n';

function newThread(folder = bundleFolder): DatasetThread {
  const thread = new DatasetThread(folder);
  onTestFinished(() => thread.stop());
  return thread;
}

function planning(rows: number) {
  const lines = Array.from({ length: rows }, (_, i) => `Row ${i},${'ab'[i % 2]!},${'aab'[i % 3]!}\n`);
  const folder = scratchFolder({ 'data.csv': `text,guess,label\n${lines.join('')}` });
  const input = { file: path.join(folder, 'p.prompty'), text: prompt, overrides: [] };
  return { name: 'planEvaluation', request: { input, useCache: true, store: folder } } as const;
}

const bundled = (contents: string) =>
  buildSync({
    stdin: { contents, resolveDir: repository },
    bundle: true,
    platform: 'node',
    write: false,
  }).outputFiles[0]!.text;

/** A folder of bundles whose worker answers every job with `run`. */
const withWorker = (run: string) =>
  scratchFolder({
    'dataset-worker.js': bundled(
      `import { answerCalls } from './src/node/threads/answerCalls'; let jobs = 0; answerCalls({ run: ${run} });`,
    ),
  });

/** Prints the result or the error of a job in a process that never stops its thread. */
async function inProcess(folder: string, ...flags: string[]): Promise<string> {
  const main = bundled(`import { DatasetThread } from './src/api/datasetThread';
    new DatasetThread(process.argv[2]).run({}).then(console.log, (error) => console.log(error.message));`);
  const script = path.join(scratchFolder({ 'main.js': main }), 'main.js');
  return (await promisify(execFile)(process.execPath, [...flags, script, folder])).stdout.trim();
}

test('a plan whose rows come in several parts has them all, in order', async () => {
  const job = planning(10_001);
  const [plan] = (await newThread().run(job)).plans;
  const [expected] = (await runOnThisThread(job.name, job.request, diskFiles('.'))).plans;
  expect(plan!.rows).toHaveLength(10_001);
  expect(plan!.rows).toEqual(expected!.rows);
});

test('a fault in the input arrives with its diagnostics', async () => {
  const request = { ...planning(4).request.input, text: prompt.replace('data.csv', 'absent.csv') };
  const thrown = await newThread()
    .run({ name: 'exportPrompt', request })
    .catch((error: unknown) => error);
  expect(thrown).toBeInstanceOf(InputError);
  expect((thrown as InputError).diagnostics).toMatchObject([{ place: { file: request.file, line: 4 } }]);
});

test('a thread lasts from job to job, until a signal or a time limit ends it', async () => {
  const thread = newThread(
    withWorker('({ request }) => { while (request.length); return { result: ++jobs }; }'),
  );
  const count = () => thread.run({ name: 'readOutcomes', request: [] });
  const endless = { name: 'readOutcomes' as const, request: [{ store: '', runId: '' }] };
  expect([await count(), await count()]).toEqual([1, 2]);

  const [stopped, next] = [thread.run(endless, { timeLimit: 20 }), count()];
  await expect(stopped).rejects.toThrow('was stopped');
  expect(await next).toBe(1);

  await expect(thread.run(endless, { signal: AbortSignal.timeout(20) })).rejects.toThrow('aborted');
  expect(await count()).toBe(1);

  await expect(thread.run(endless, { signal: AbortSignal.abort() })).rejects.toThrow('aborted');
  expect(await count()).toBe(2);
});

test('an idle thread lets the process end', async () => {
  expect(await inProcess(withWorker("() => ({ result: 'done' })"))).toBe('done');
});

test('a thread that runs out of memory says what to do', async () => {
  const folder = withWorker('() => { for (const all = []; ; ) all.push(Array(1000).fill(0.5)); }');
  expect(await inProcess(folder, '--max-old-space-size=32')).toMatch(/does not fit in the memory.*Split it/);
});

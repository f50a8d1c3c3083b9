import { execFile, type ExecFileException } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { stringify } from 'csv-stringify/sync';
import type { RunJson } from '../src/cli/json';
import { groupBy } from '../src/core/counting';
import { lotOf, seededOrder } from '../src/core/data/hash';
import { copyKeyOf } from '../src/core/data/text';
import { interval, percent } from '../src/core/format';
import type { Improvement } from '../src/core/improve/searchPlan';
import { measureCommand } from './command';
import { withServer } from './peer';
import { readRows, smolLM2 } from './tasks';
import { against, bundleFolder, type Options } from './workbench';

type Rows = { text: string; label: string }[];

interface ImprovingTask {
  name: string;
  minutes: number;
  /** What the peers are told of the task. */
  instructions: string;
  /** It reads `data.csv` and `train.csv`. */
  prompt: string;
  train: Rows;
  dev: Rows;
  test: Rows;
}

const repository = path.join(bundleFolder, '..');
const settings = 'data: { file: data.csv, split: { column: part } }';

function tasksOf(options: Options): ImprovingTask[] {
  const read = (file: string, text: string, label: string): Rows =>
    readRows(file).map((row) => ({ text: row[text]!, label: row[label]! }));
  const example = (name: string) => path.join(repository, 'examples', 'tickets', name);
  // The lots of `data.split`, so that the tickets have the parts that they have in the example.
  const between = (rows: Rows, from: number, to: number) =>
    rows.filter(({ text }) => {
      const lot = lotOf('split', 0, copyKeyOf({ cells: [text] }, [0]));
      return from <= lot && lot < to;
    });
  const ofEachLabel = (rows: Rows, from: number, to: number) => {
    const shuffled = seededOrder(rows, 0, ({ text }) => text);
    const kept = new Set(
      [...groupBy(shuffled, ({ label }) => label).values()].flatMap((own) => own.slice(from, to)),
    );
    return shuffled.filter((row) => kept.has(row));
  };
  const plainly = (instructions: string) => ({
    instructions,
    prompt: `---\nmodel: ${smolLM2('360M')}\nmetadata:\n  assay:\n    ${settings}\n---\nsystem:\n${instructions}\nuser:\n{{ text }}\n`,
  });
  const tickets = read(example('tickets.csv'), 'text', 'team');
  const payees = read(path.join(options.data, 'payees', 'sample.csv'), 'payee', 'category');
  const banking = (name: string) => read(path.join(options.data, 'banking77', name), 'text', 'category');
  const tasks = [
    {
      name: 'tickets',
      minutes: 3,
      instructions: 'Name the topic of the message in one word.',
      prompt: readFileSync(example('zero-shot.prompty'), 'utf8').replace(/data: .*/, settings),
      train: read(example('train.csv'), 'text', 'team'),
      dev: between(tickets, 0.5, 1),
      test: between(tickets, 0, 0.5),
    },
    {
      name: 'payees',
      minutes: 3,
      ...plainly('Say what kind of business the name belongs to.'),
      train: between(payees, 0.4, 0.7),
      dev: between(payees, 0.7, 1),
      test: between(payees, 0, 0.4),
    },
    {
      name: 'banking77',
      minutes: 5,
      ...plainly('Name what this bank customer wants, in a few words.'),
      train: ofEachLabel(banking('train.csv'), 0, 8),
      dev: ofEachLabel(banking('train.csv'), 8, 10),
      test: ofEachLabel(banking('test.csv'), 0, 2),
    },
  ];
  return tasks.filter(({ name }) => options.tasks?.includes(name) ?? true);
}

/** A new folder, so that nothing is cached. */
function folderFor(task: ImprovingTask, name: string, { scratch }: Options): string {
  const folder = path.join(scratch, `${task.name}-${name}`);
  mkdirSync(folder);
  const { train, dev, test } = task;
  const data = [
    ...dev.map((row) => ({ ...row, part: 'dev' })),
    ...test.map((row) => ({ ...row, part: 'test' })),
  ];
  for (const [file, rows] of Object.entries({ train, dev, test, data }))
    writeFileSync(path.join(folder, `${file}.csv`), stringify(rows, { header: true }));
  writeFileSync(path.join(folder, 'p.prompty'), task.prompt);
  return folder;
}

async function onTest(folder: string, ...words: string[]) {
  const { stdout, seconds } = await measureCommand(folder, ['eval', ...words, '--test', '--json']);
  const { accuracy, accuracyInterval, rows } = (JSON.parse(stdout) as { runs: RunJson[] }).runs[0]!;
  const text = `${percent(accuracy)} (${interval(accuracyInterval!)}) of ${rows} test rows`;
  return { accuracy: accuracy!, range: accuracyInterval!, text, seconds };
}

async function search(
  task: ImprovingTask,
  options: Options,
  flags: string[],
  target?: number,
): Promise<void> {
  const folder = folderFor(task, flags.join(''), options);
  const given = ['--set', 'examples.from=train.csv', '--out', 'new.prompty', '--json', ...flags];
  const { stdout, seconds } = await measureCommand(folder, ['improve', 'p.prompty', ...given]);
  const { before, after, rows, changes, candidates, notes } = JSON.parse(stdout) as Improvement;
  const { accuracy, range, text } = await onTest(folder, 'new.prompty');
  console.log(
    `${task.name} ${flags.join(' ')}: ${text} ${target ? against(accuracy >= target, percent(target, 0)) : ''}\n` +
      `  ${candidates} candidates in ${seconds.toFixed(0)} s. It reported ${percent(before)} to ${percent(after)} on ${rows} rows`,
    against(range[0] <= after! && after! <= range[1], "the test's interval"),
  );
  for (const line of [...changes.map(({ description }) => description), ...notes]) console.log(`  ${line}`);
}

/** Each search, and then the test part. `learn` alone is beside it, for its time. */
export async function improve(options: Options): Promise<void> {
  for (const task of tasksOf(options)) {
    await search(
      task,
      options,
      ['--minutes', String(task.minutes)],
      task.name === 'tickets' ? 0.9 : undefined,
    );
    const alone = ['p.prompty', '--set', 'learn.from=train.csv'];
    for (const [name, flags] of [
      ['learn', alone],
      ['embedding', [...alone, '--set', 'model={ baseline: embedding }']],
    ] as const) {
      const { text, seconds } = await onTest(folderFor(task, name, options), ...flags);
      console.log(`  ${name} alone: ${text}, in ${seconds.toFixed(0)} s with the test`);
    }
  }
}

export async function plain(options: Options): Promise<void> {
  const [tickets] = tasksOf({ ...options, tasks: ['tickets'] });
  await search(tickets!, options, ['--minutes', '10', '--plain'], 0.8);
}

async function runPeer(
  script: string,
  words: string[],
  { python }: Options,
  mostSeconds = 0,
): Promise<string> {
  if (!python) throw new Error('Name a Python that has the peer, with --python.');
  const file = path.join(repository, 'bench', 'peers', script);
  const limits = { maxBuffer: 2 ** 28, timeout: 1000 * mostSeconds };
  const { stdout } = await promisify(execFile)(python, [file, ...words], limits).catch((error: unknown) => {
    if ((error as ExecFileException).killed) return { stdout: undefined };
    throw error;
  });
  if (stdout === undefined) return `no result after ${mostSeconds} s`;
  const { accuracy, seconds } = JSON.parse(stdout.trim().split('\n').at(-1)!) as Record<string, number>;
  return `${percent(accuracy!)}, after ${seconds!.toFixed(0)} s`;
}

export async function setfit(options: Options): Promise<void> {
  for (const task of tasksOf(options))
    console.log(
      `${task.name}: ${await runPeer('with_setfit.py', [folderFor(task, 'setfit', options)], options)}`,
    );
}

const withDspy = (optimiser: string) => async (options: Options) => {
  if (!options.peer) throw new Error("Name llama.cpp's server, with --llama-server.");
  const setup = { size: '360M', slots: 1, longestPrompt: 8000, flashAttention: 'off' } as const;
  await withServer(options.peer, setup, async (url) => {
    for (const task of tasksOf(options)) {
      const words = [
        folderFor(task, optimiser, options),
        url,
        optimiser,
        String(60 * task.minutes),
        task.instructions,
      ];
      // Its preparation cannot be cut short, so it may take three times as long as it was given.
      console.log(`${task.name}: ${await runPeer('with_dspy.py', words, options, 3 * 60 * task.minutes)}`);
    }
  });
};

export const [mipro, gepa] = [withDspy('MIPROv2'), withDspy('GEPA')];

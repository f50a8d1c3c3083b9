import { mkdtempSync, readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { bytes, count } from '../src/core/format';
import { writeReleasedLog } from '../test/support/largeCache';
import { startMockServer } from '../test/support/mockServer';
import {
  csvOf,
  linesWithOwnKeys,
  parquetOfOneText,
  sheetWithCellAt,
  workbookOf,
} from '../test/support/oversized';
import { measureCommand } from './command';
import { exampleTurns, promptFile, smolLM2, writeRows } from './tasks';
import { gigabytes, measure, planOf, type Options } from './workbench';

/** Inputs that could cost far more than the job that they are for. Each comes in several sizes, so that growth shows. */
export async function limits(options: Options): Promise<void> {
  // The engine's peak includes this process's size when it is started, so it goes before the large files are made.
  await longCell(options);
  await refusals(options);
  const mock = await startMockServer(() => 'yes');
  try {
    const model = { id: 'mock', url: mock.url };
    await randomExamples(options, model);
    await largeCache(options, model);
  } finally {
    mock.close();
  }
}

function show(what: string, { seconds, peak }: { seconds: number; peak: number }): void {
  console.log(`${what}: ${seconds.toFixed(1)} s, ${gigabytes(peak)}`);
}

const rowsOf = (size: number, name: string) =>
  Array.from({ length: size }, (_, i) => ({ text: `${name} ${i}`, label: i % 2 ? 'yes' : 'no' }));

async function longCell(options: Options): Promise<void> {
  for (const length of [50, 500_000, 5_000_000]) {
    const long = { text: ''.padEnd(length, 'My card has not arrived yet. '), label: 'yes' };
    const data = writeRows(options, `cell-${length}.csv`, [...rowsOf(2, 'Request'), long]);
    const plan = await planOf(promptFile({ data }, 'Is it about a card?'), smolLM2('135M'));
    const { seconds, peakMemory } = await measure(options, plan);
    show(`Three rows, one with a cell of ${count(length)} characters`, { seconds, peak: peakMemory });
  }
}

const oversized: [file: string, what: string, make: () => string | Buffer][] = [
  ['d.xlsx', 'one cell at XFD1024', () => workbookOf([sheetWithCellAt('XFD', 1024)])],
  ['d.xlsx', 'one cell at XFD1048576', () => workbookOf([sheetWithCellAt('XFD', 1_048_576)])],
  ['d.parquet', '1 GB unpacked', () => parquetOfOneText(100_000, 'a'.repeat(1000), 10)],
  ['d.parquet', '10 GB unpacked', () => parquetOfOneText(1_000_000, 'a'.repeat(1000), 10)],
  ['d.csv', '51 million cells', () => csvOf(510_000, 100)],
  ['d.csv', '102 million cells', () => csvOf(1_020_000, 100)],
  ['d.jsonl', '10,000 rows with keys of their own', () => linesWithOwnKeys(10_000)],
  ['d.jsonl', '1,000,000 rows with keys of their own', () => linesWithOwnKeys(1_000_000)],
];

async function refusals({ scratch }: Options): Promise<void> {
  for (const [file, what, make] of oversized) {
    const content = make();
    writeFileSync(path.join(scratch, file), content);
    const refused = await measureCommand(scratch, ['data', file], 2);
    if (!refused.stderr.includes('which is the limit')) throw new Error(refused.stderr);
    show(`Refusing ${path.extname(file)} of ${bytes(content.length)}, ${what}`, refused);
  }
}

/** Returns a way to evaluate a prompt on these rows, in a folder with a store of its own. */
function workspaceFor(options: Options, files: Record<string, object[]>, settings: object, turns = '') {
  const folder = mkdtempSync(path.join(options.scratch, 'limits-'));
  for (const [name, rows] of Object.entries(files)) writeRows({ ...options, scratch: folder }, name, rows);
  writeFileSync(path.join(folder, 'p.prompty'), promptFile(settings, 'Say yes or no.', turns));
  return { folder, evaluate: () => measureCommand(folder, ['eval', 'p.prompty']) };
}

async function randomExamples(options: Options, model: object): Promise<void> {
  const settings = { data: 'rows.csv', examples: { from: 'pool.csv', pick: 'random' }, model };
  for (const pool of [1000, 100_000]) {
    for (const rows of [1000, 10_000]) {
      const files = { 'rows.csv': rowsOf(rows, 'Request'), 'pool.csv': rowsOf(pool, 'Example') };
      const { evaluate } = workspaceFor(options, files, settings, exampleTurns);
      show(`Random examples for ${count(rows)} rows, from a pool of ${count(pool)}`, await evaluate());
    }
  }
}

async function largeCache(options: Options, model: object): Promise<void> {
  for (const size of [300, 30_000, 300_000]) {
    const { folder, evaluate } = workspaceFor(
      options,
      { 'rows.csv': rowsOf(20, 'Request') },
      { data: 'rows.csv', model },
    );
    // A first run makes the folder that this model's answers are looked up in.
    await evaluate();
    const answers = path.join(folder, '.assay', 'answers');
    writeReleasedLog(path.join(answers, readdirSync(answers)[0]!), size);
    for (const state of ['not yet indexed', 'indexed']) {
      const run = await evaluate();
      if (!run.stdout.includes('20 from the cache')) throw new Error(run.stdout);
      show(`20 cached rows beside ${count(size)} other answers, ${state}`, run);
    }
  }
}

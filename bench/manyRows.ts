import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout } from 'node:timers/promises';
import { runOnNewThread } from '../src/api/datasetThread';
import { createServices } from '../src/api/services';
import { count } from '../src/core/format';
import { evaluate } from '../src/core/runner/evaluate';
import { RunExplorer } from '../src/core/views/explorer';
import { firstQuery } from '../src/core/views/resultsPage';
import { RunStore } from '../src/node/store/runStore';
import { measureCommand } from './command';
import { promptFile, writeRows } from './tasks';
import { against, bundleFolder, gigabytes, quietly, timed, Workbench, type Options } from './workbench';

/** Short rows whose predictions are in a column, so that all of the time is Assay's own. */
export async function manyRows(options: Options): Promise<void> {
  const { scratch } = options;
  for (const size of options.rows ? [options.rows] : [200_000, 400_000, 1_000_000]) {
    const rows = Array.from({ length: size }, (_, i) => ({
      text: `Request number ${i}, about a card that has not arrived yet`,
      guess: `team ${i % 10 ? i % 7 : i % 3}`,
      label: `team ${i % 7}`,
    }));
    const jsonl = path.join(scratch, 'many.jsonl');
    writeFileSync(jsonl, rows.map((row) => JSON.stringify(row)).join('\n'));
    const file = path.join(scratch, 'many.prompty');
    const text = promptFile(
      { data: writeRows(options, 'many.csv', rows), model: { column: 'guess' } },
      'Route it.',
    );
    writeFileSync(file, text);
    rows.length = 0;

    for (const data of ['many.csv', 'many.jsonl']) {
      const { stdout, seconds, peak } = await measureCommand(scratch, [
        'eval',
        file,
        '--set',
        `data.file=${data}`,
        '--json',
      ]);
      if (!stdout.includes(`"rows": ${size},`)) throw new Error(stdout);
      const verdict =
        size === 200_000 ? `${against(seconds < 10, '10 s')} ${against(peak < 1e9, '1 GB')}` : '';
      console.log(`${count(size)} rows of ${data}: ${seconds.toFixed(1)} s, ${gigabytes(peak)} ${verdict}`);
    }
    if (size === (options.rows ?? 200_000)) await asTheEditor(options, file, text);
  }
}

/** The calls that the extension host makes, and the longest time that its thread was busy. */
async function asTheEditor({ scratch }: Options, file: string, text: string): Promise<void> {
  const delays = monitorEventLoopDelay();
  delays.enable();
  const { seconds } = await timed(async () => {
    const request = { input: { file, text, overrides: [] }, useCache: true, store: '' };
    const { plans } = await runOnNewThread(bundleFolder, { name: 'planEvaluation', request });
    const services = createServices(new RunStore(path.join(scratch, '.assay')), new Workbench(scratch).host);
    const run = await evaluate(plans[0]!, services, { ...quietly, useCache: true });
    new RunExplorer(run).view(firstQuery);
  });
  await setTimeout(50);
  delays.disable();
  console.log(
    `As the editor does it: ${seconds.toFixed(1)} s, and the host's thread is busy for at most ${(delays.max / 1e6).toFixed(0)} ms at a time`,
  );
}

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { text as readAll } from 'node:stream/consumers';
import { startMockServer } from '../test/support/mockServer';
import { promptFile, writeRows } from './tasks';
import { against, bundle, timed, type Options } from './workbench';

// Models that are not the engine's: a server and a baseline.

/** Runs `assay eval --json` with an empty cache. `cpu` is all of its threads', in seconds. */
async function evaluateCommand({ scratch }: Options, settings: object) {
  const [file, reportCpu] = [path.join(scratch, 'other.prompty'), path.join(scratch, 'cpu.cjs')];
  writeFileSync(file, promptFile(settings, 'Name the intent.'));
  writeFileSync(reportCpu, "process.on('exit', () => console.error(JSON.stringify(process.cpuUsage())));");
  const start = performance.now();
  const child = spawn(
    process.execPath,
    ['-r', reportCpu, bundle('cli.js'), 'eval', file, '--json', '--no-cache'],
    { cwd: scratch },
  );
  const [stdout, stderr] = await Promise.all([
    readAll(child.stdout),
    readAll(child.stderr),
    once(child, 'close'),
  ]);
  if (child.exitCode !== 0) throw new Error(stderr);
  const { user, system } = JSON.parse(stderr.trim().split('\n').at(-1)!) as NodeJS.CpuUsage;
  const [run] = (JSON.parse(stdout) as { runs: [{ accuracy: number }] }).runs;
  return { start, cpu: (user + system) / 1e6, accuracy: run.accuracy };
}

export async function server(options: Options): Promise<void> {
  const mock = await startMockServer(() => 'yes');
  const run = (size: number) => {
    const rows = Array.from({ length: size }, (_, i) => ({
      text: `Request ${i}`,
      label: i % 2 ? 'yes' : 'no',
    }));
    return evaluateCommand(options, {
      data: writeRows(options, 'served.csv', rows),
      model: { id: 'mock', url: mock.url },
    });
  };
  try {
    const starts: number[] = [];
    for (let trial = 0; trial < 7; trial++) {
      mock.requests.length = 0;
      const { start } = await run(2);
      starts.push((mock.requests[0]!.time - start) / 1000);
    }
    const start = starts.sort((a, b) => a - b)[3]!;
    console.log(
      `From starting the command to its first request: ${start.toFixed(2)} s, the median of 7 ${against(start < 0.5, '0.5 s')}`,
    );
    const size = options.rows ?? 5000;
    const each = (1000 * (await run(size)).cpu) / size;
    console.log(
      `${size} rows: ${each.toFixed(2)} ms of CPU a row, starting included ${against(each < 2, '2 ms')}`,
    );
  } finally {
    mock.close();
  }
}

export async function baseline(options: Options): Promise<void> {
  const file = (name: string) => path.join(options.data, 'banking77', name);
  const settings = {
    data: { file: file('test.csv'), label: 'category' },
    examples: file('train.csv'),
    model: { baseline: 'tfidf' },
  };
  const { result, seconds } = await timed(() => evaluateCommand(options, settings));
  console.log(
    `tfidf on Banking77: accuracy ${result.accuracy.toFixed(3)} ${against(result.accuracy >= 0.874, "scikit-learn's 0.894 less 0.02")}, ${seconds.toFixed(1)} s ${against(seconds < 30, '30 s')}`,
  );
}

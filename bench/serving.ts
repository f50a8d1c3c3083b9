import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { count, percent } from '../src/core/format';
import { readRows, smolLM2, snips, writeRows } from './tasks';
import { against, bundle, timed, type Options } from './workbench';

const clients = 32;

function assay({ scratch }: Options, ...args: string[]): string {
  return execFileSync(process.execPath, [bundle('cli.js'), ...args], {
    cwd: scratch,
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'ignore'],
  });
}

/** In megabytes, of the server and of its engine. */
function memoryOf(pid: number): number[] {
  const sizes = execFileSync('ps', ['-o', 'rss=', '-p', String(pid), '--ppid', String(pid)], {
    encoding: 'utf8',
  });
  return sizes
    .trim()
    .split(/\s+/)
    .map((size) => Math.round(Number(size) / 1024));
}

/** `assay serve` with many clients that each send one row at a time, beside `assay label` on as many rows. */
export async function serving(options: Options): Promise<void> {
  const requests = options.rows ?? 10_000;
  const texts = readRows(path.join(options.data, 'snips', 'intents.csv')).map(({ text }) => text!);
  // No two are equal, since equal prompts are computed once.
  const rows = Array.from({ length: requests }, (_, i) => ({
    text: `${texts[(i * 101) % texts.length]!} #${1000 + i}`,
  }));
  const some = rows.slice(0, 1000);
  writeFileSync(path.join(options.scratch, 'p.prompty'), snips(options));
  const flags = [
    '--model',
    smolLM2(options.models[0]!),
    '--set',
    'model.device=cpu',
    '--set',
    'data.limit=40',
  ];
  assay(options, 'freeze', 'p.prompty', '--out', 'p.assay.json', ...flags);
  const labelSpeed = () => {
    const file = writeRows(options, 'new.csv', some);
    const summary = assay(
      options,
      'label',
      'p.assay.json',
      '--data',
      file,
      '--out',
      'out.csv',
      '--no-cache',
      '--json',
    );
    return (JSON.parse(summary) as { rowsPerSecond: number }).rowsPerSecond;
  };
  const ofLabel = labelSpeed();
  console.log(`assay label: ${ofLabel.toFixed(1)} rows a second`);

  const server = spawn(process.execPath, [bundle('cli.js'), 'serve', 'p.assay.json', '--port', '0'], {
    cwd: options.scratch,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const [url] = (await once(createInterface(server.stdout), 'line')) as [string];
  const send = async (row: object) => {
    const response = await fetch(`${url}/classify`, {
      method: 'POST',
      body: JSON.stringify({ rows: [row] }),
    });
    if (!response.ok) throw new Error(await response.text());
    await response.json();
  };
  try {
    console.log(`One row alone: ${(1000 * (await timed(() => send(rows.at(-1)!))).seconds).toFixed(0)} ms`);
    const [queue, start] = [rows.values(), performance.now()];
    let done = 0;
    const client = async () => {
      for (const row of queue) {
        await send(row);
        if (++done % some.length) continue;
        const speed = done / ((performance.now() - start) / 1000);
        console.log(
          `${count(done, 'request')}: ${speed.toFixed(1)} a second, ${percent(speed / ofLabel, 0)} ${against(speed >= 0.8 * ofLabel, '80%')}, ${memoryOf(server.pid!).join(' + ')} MB`,
        );
      }
    };
    await Promise.all(Array.from({ length: clients }, client));
  } finally {
    server.kill();
  }
}

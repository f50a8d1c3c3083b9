import { rmSync } from 'node:fs';
import path from 'node:path';
import type { Plan } from '../src/core/plans/plan';
import { builtModel } from '../src/node/models/builtModel';
import { trueShapes, writeRandomCheckpoint } from './randomCheckpoint';
import { promptFile, readRows, smolLM2, writeRows } from './tasks';
import {
  against,
  gigabytes,
  measure,
  planOf,
  quietly,
  timed,
  using,
  Workbench,
  type Options,
} from './workbench';

// Building, long prompts and large models.

function shortPrompt(options: Options, system = 'Say yes or no.'): string {
  const rows = ['Is water wet?', 'Is fire cold?', 'Do birds fly?', 'Do stones sing?'].map((text, i) => ({
    text,
    label: i % 2 ? 'no' : 'yes',
  }));
  return promptFile({ data: writeRows(options, 'short.csv', rows) }, system);
}

async function build(bench: Workbench, plan: Plan) {
  const { host, engine } = bench;
  const checkpoint = await bench.checkpoint(plan);
  const { seconds } = await timed(() => builtModel(checkpoint, false, host, quietly));
  return { seconds, peak: engine.usage.peakMemory };
}

export async function building(options: Options): Promise<void> {
  const cache = path.join(options.scratch, 'cache');
  for (const weights of ['int8', 'int4']) {
    const plan = await planOf(shortPrompt(options), smolLM2('1.7B'), `model.weights=${weights}`);
    const { seconds, peak } = await build(new Workbench(options.scratch, cache), plan);
    console.log(
      `1.7B as ${weights}: ${seconds.toFixed(1)} s ${against(seconds < 45, '45 s')}, ${gigabytes(peak)} ${against(peak < 1.5e9, '1.5 GB')}`,
    );
    rmSync(cache, { recursive: true });
  }
}

export async function longPrompt(options: Options): Promise<void> {
  const requests = readRows(path.join(options.data, 'snips', 'intents.csv'))
    .slice(0, 300)
    .map((row) => row.text!);
  const plan = await planOf(
    shortPrompt(options, `Say yes or no.\n${requests.join('\n')}`),
    smolLM2('1.7B'),
    'model.weights=int8',
  );
  const { tokens, seconds, peakMemory } = await measure(options, plan);
  console.log(
    `1.7B, ${tokens} tokens: ${seconds.toFixed(0)} s, ${gigabytes(peakMemory)} ${against(peakMemory < 5.5e9, '5.5 GB')}`,
  );
}

export async function large(options: Options): Promise<void> {
  const folder = path.join(options.scratch, 'large');
  for (const [name, shape] of Object.entries(trueShapes)) {
    writeRandomCheckpoint(path.join(folder, name), shape);
    const plan = await planOf(shortPrompt(options), path.join(folder, name), 'model.weights=int4');
    await using(new Workbench(options.scratch, path.join(folder, 'cache')), async (bench) => {
      const built = await build(bench, plan);
      const loading = await timed(() => bench.load(plan));
      const { rows, tokens, seconds, peakMemory } = await bench.evaluate(plan);
      console.log(
        `${name}'s shape as int4: built in ${built.seconds.toFixed(0)} s and ${gigabytes(built.peak)}, loaded in ${loading.seconds.toFixed(0)} s, ${rows.size} rows scored at ${(tokens / seconds).toFixed(1)} tokens a second in ${gigabytes(peakMemory)} ${against(peakMemory < 8e9, '8 GB')}`,
      );
    });
    rmSync(folder, { recursive: true });
  }
}

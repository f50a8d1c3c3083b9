import { readFileSync } from 'node:fs';
import path from 'node:path';
import { createServices } from '../src/api/services';
import { seededOrder } from '../src/core/data/hash';
import { ratio } from '../src/core/format';
import type { Plan } from '../src/core/plans/plan';
import { evaluate } from '../src/core/runner/evaluate';
import { summarize } from '../src/core/runs/summary';
import { RunStore } from '../src/node/store/runStore';
import { exampleTurns, promptFile, smolLM2, writeRows } from './tasks';
import { against, measure, planOf, quietly, timed, using, Workbench, type Options } from './workbench';

const linesOf = (file: string) => readFileSync(file, 'utf8').trimEnd().split('\n');

/** The same rows as `multiple`, and as `single` with each row's first label. */
function emotions(options: Options, trainingRows: number, judgedRows: number) {
  const labels = linesOf(path.join(options.data, 'emotions', 'labels.txt'));
  const fileOf = (name: string, amount: number) => {
    const rows = linesOf(path.join(options.data, 'emotions', `${name}.tsv`)).map((line) => {
      const [text, numbers] = line.split('\t') as [string, string];
      const names = numbers.split(',').map((number) => labels[Number(number)]!);
      return { text, single: names[0], multiple: names.join(',') };
    });
    return writeRows(
      options,
      `emotions-${name}.csv`,
      seededOrder(rows, 0, ({ text }) => text).slice(0, amount),
    );
  };
  const [training, judged] = [fileOf('dev', trainingRows), fileOf('test', judgedRows)];
  return {
    training,
    promptOf: (task: 'single' | 'multiple', settings: object, between = '') =>
      promptFile(
        { data: { file: judged, label: task }, task, labels, ...settings },
        'Say which emotions the comment shows: {{ labels | join(", ") }}.',
        between,
      ),
  };
}

/** What seven labels a row cost, beside one. */
export async function severalLabels(options: Options): Promise<void> {
  const { training, promptOf } = emotions(options, 100, options.rows ?? 300);
  const ways = [
    ['zero-shot', {}, '', 2.5],
    ['with examples', { examples: { from: training, count: 7 } }, exampleTurns, 2.5],
    ['with learn', { learn: { from: training } }, '', 1.2],
  ] as const;
  for (const size of options.models)
    for (const [name, settings, between, most] of ways) {
      const costOf = async (task: 'single' | 'multiple') =>
        measure(
          options,
          await planOf(promptOf(task, settings, between), smolLM2(size), 'model.weights=int8'),
        );
      const [one, seven] = [await costOf('single'), await costOf('multiple')];
      const times = seven.seconds / one.seconds;
      console.log(
        `${size}, ${name}: ${seven.seconds.toFixed(1)} s against ${one.seconds.toFixed(1)} s, ${times.toFixed(2)} times ${against(times <= most, `${most} times`)}, ${seven.tokens} tokens against ${one.tokens}`,
      );
    }
}

/** Micro F1 with 500 training rows, beside the baselines. */
export async function tagging(options: Options): Promise<void> {
  const { training, promptOf } = emotions(options, 500, options.rows ?? 1000);
  const store = new RunStore(options.store ?? path.join(options.scratch, 'store'));
  await using(new Workbench(options.scratch), async (bench) => {
    const microF1 = async (name: string, plan: Plan) => {
      const { result: run, seconds } = await timed(() =>
        evaluate(plan, createServices(store, bench.host), { ...quietly, useCache: true }),
      );
      const { value, interval } = summarize(run).figures.metric;
      console.log(`${name}: ${ratio(value)} (${interval!.map(ratio).join(' to ')}), ${seconds.toFixed(0)} s`);
      return value!;
    };
    const promptWith = (answer: object) =>
      promptOf('multiple', { metric: 'microF1', learn: { from: training }, answer });
    const tfidf = await microF1('TF-IDF', await planOf(promptWith({}), 'x/y', 'model={ baseline: tfidf }'));
    for (const [way, prompt] of [
      ['default thresholds', promptWith({})],
      ['fitted thresholds', promptWith({ threshold: 'best' })],
    ] as const) {
      await microF1(`Embedding, ${way}`, await planOf(prompt, 'x/y', 'model={ baseline: embedding }'));
      for (const size of options.models) {
        const value = await microF1(
          `${size}, ${way}`,
          await planOf(prompt, smolLM2(size), 'model.weights=int8'),
        );
        console.log(against(value > tfidf, 'more than TF-IDF'));
      }
    }
  });
}

import path from 'node:path';
import { createServices } from '../src/api/services';
import { confidenceReport } from '../src/core/analysis/confidence';
import { groupBy } from '../src/core/counting';
import { seededOrder } from '../src/core/data/hash';
import { count, percent } from '../src/core/format';
import type { Plan } from '../src/core/plans/plan';
import { zeros } from '../src/core/readout/matrix';
import { evaluate } from '../src/core/runner/evaluate';
import { summarize } from '../src/core/runs/summary';
import { fitAndStore } from '../src/node/models/readouts';
import { RunStore } from '../src/node/store/runStore';
import { promptFile, readRows, smolLM2, writeRows } from './tasks';
import {
  against,
  bundleFolder,
  gigabytes,
  planOf,
  quietly,
  timed,
  using,
  Workbench,
  type Options,
} from './workbench';

interface LearningTask {
  name: string;
  prompt: string;
  /** By the model's size. */
  targets: Record<string, number>;
}

function tasksOf(options: Options): LearningTask[] {
  const shared = (...parts: string[]) => path.join(options.data, ...parts);
  const tickets = (name: string) => path.join(bundleFolder, '..', 'examples', 'tickets', name);
  const ofEachLabel = (file: string, label: string, amount: number) => {
    const byLabel = groupBy(
      seededOrder(readRows(file), 0, (row) => row.text!),
      (row) => row[label]!,
    );
    return writeRows(
      options,
      `${amount}-of-${path.basename(file)}`,
      [...byLabel.values()].flatMap((rows) => rows.slice(0, amount)),
    );
  };
  return [
    {
      name: 'tickets',
      targets: { '360M': 0.9, '1.7B': 0.95 },
      prompt: promptFile(
        {
          data: { file: tickets('tickets.csv'), label: 'team' },
          labels: {
            billing: 'payment',
            technical: 'bug',
            account: 'login',
            shipping: 'delivery',
            feedback: 'suggestion',
          },
          learn: { from: tickets('train.csv') },
        },
        'Name the topic of the message. Reply with one word: {{ labels | join(", ") }}.',
      ),
    },
    {
      name: 'payees',
      targets: { '360M': 0.84, '1.7B': 0.87 },
      prompt: promptFile(
        {
          data: { file: shared('payees', 'sample.csv'), label: 'category', inputs: { text: 'payee' } },
          learn: true,
        },
        'Say what kind of business the name belongs to. Reply with one word: Restaurant, Bar, Hotel or Other.',
      ),
    },
    {
      name: 'sexism',
      targets: { '360M': 0.67, '1.7B': 0.7 },
      prompt: promptFile(
        {
          data: { file: shared('sexism', 'a2_test.csv'), label: 'label_sexist' },
          labels: { sexist: 'YES', 'not sexist': 'NO' },
          learn: { from: ofEachLabel(shared('sexism', 'demonstrations.csv'), 'label_sexist', 250) },
        },
        'Decide whether the post is sexist. Reply with YES or NO only.',
      ),
    },
    {
      name: 'banking77',
      targets: { '360M': 0.79 },
      prompt: promptFile(
        {
          data: { file: ofEachLabel(shared('banking77', 'test.csv'), 'category', 10), label: 'category' },
          learn: { from: ofEachLabel(shared('banking77', 'train.csv'), 'category', 8) },
        },
        'Name what this bank customer wants, in a few words.',
      ),
    },
  ];
}

/** Accuracy with `learn`, beside the embedding alone. With `--store`, hidden states are kept for the next time. */
export async function learn(options: Options): Promise<void> {
  const store = new RunStore(options.store ?? path.join(options.scratch, 'store'));
  await using(new Workbench(options.scratch), async (bench) => {
    const measure = async (plan: Plan) => {
      const { result: run, seconds } = await timed(() =>
        evaluate(plan, createServices(store, bench.host), { ...quietly, useCache: true }),
      );
      const { judged, figures } = summarize(run);
      const { calibrationError } = confidenceReport(judged)!;
      const text = `${percent(figures.accuracy)} of ${figures.rows}, calibration error ${calibrationError.toFixed(3)}, ${seconds.toFixed(0)} s, uses ${run.header.learning!.uses.join(' + ')}`;
      return { accuracy: figures.accuracy!, text };
    };
    for (const { name, prompt } of tasksOf(options))
      console.log(
        `${name}, embedding: ${(await measure(await planOf(prompt, 'x/y', 'model={ baseline: embedding }'))).text}`,
      );
    for (const size of options.models)
      for (const { name, prompt, targets } of tasksOf(options)) {
        const target = targets[size];
        if (target === undefined) continue;
        const { accuracy, text } = await measure(await planOf(prompt, smolLM2(size), 'model.weights=int8'));
        console.log(`${name}, ${size}: ${text} ${against(accuracy >= target, percent(target, 0))}`);
      }
  });
}

/** The time and memory of fitting alone, on made-up features as wide as SmolLM2-1.7B's. */
export async function fitting({ scratch }: Options): Promise<void> {
  for (const [rows, labelCount] of [
    [5000, 5],
    [5000, 77],
    [10_000, 5],
  ] as const) {
    const gold = Array.from({ length: rows }, (_, row) => row % labelCount);
    const madeUp = (columns: number) => {
      const matrix = zeros(rows, columns);
      matrix.values.forEach(
        (_, i) =>
          (matrix.values[i] =
            Math.random() + 0.2 * Number((i % columns) % labelCount === gold[Math.floor(i / columns)])),
      );
      return matrix;
    };
    const features = { states: madeUp(2 * 2048), embedding: madeUp(384), words: madeUp(labelCount) };
    await using(new Workbench(scratch), async (bench) => {
      const request = {
        features,
        gold: gold.map((label) => [label]),
        sizes: [labelCount],
        groups: [...gold.keys()],
        folds: [],
      };
      const { seconds } = await timed(() =>
        fitAndStore(request, { store: path.join(scratch, 'store'), id: 'made-up' }, bench.host, quietly),
      );
      const { peakMemory } = bench.engine.usage;
      const verdict = rows === 5000 ? against(seconds < 30 && peakMemory < 1e9, '30 s and 1 GB') : '';
      console.log(
        `${count(rows, 'row')}, ${labelCount} labels: ${seconds.toFixed(1)} s, ${gigabytes(peakMemory)} ${verdict}`,
      );
    });
  }
}

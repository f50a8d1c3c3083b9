import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { withThreshold, withUnsure } from '../../src/core/authoring/decisionEdits';
import { lotOf } from '../../src/core/data/hash';
import { evaluate } from '../../src/core/runner/evaluate';
import { summarize } from '../../src/core/runs/summary';
import { fitThreshold, type Scored } from '../../src/core/tasks/thresholds';
import type { Message } from '../../src/core/template/messages';
import { planOf, promptText, type Setup } from '../support/prompts';
import { quietly } from '../support/services';
import { dataSaying, scriptedRun, scriptedServices, type Said } from '../support/taskRuns';

describe('a threshold that is fitted', () => {
  const scored = fc
    .array(fc.record({ probability: fc.nat(20).map((step) => step / 20), isPositive: fc.boolean() }), {
      maxLength: 25,
    })
    .filter((rows) => rows.some(({ isPositive }) => isPositive));
  const target = fc.constantFrom(0.3, 0.5, 0.8, 0.95, 1);
  function at(threshold: number, rows: Scored[]) {
    const given = rows.filter(({ probability }) => probability! >= threshold);
    const [hits, support] = [given, rows].map((own) => own.filter((row) => row.isPositive).length);
    return {
      precision: hits! / given.length,
      recall: hits! / support!,
      f1: (2 * hits!) / (support! + given.length),
      given: given.length,
    };
  }
  const everyCut = (rows: Scored[]) => rows.map(({ probability }) => at(probability!, rows));
  const check = (holds: (rows: Scored[], least: number) => void) =>
    fc.assert(fc.property(scored, target, holds), { seed: 1, numRuns: 200 });

  test('reaches a recall with the fewest false alarms', () => {
    check((rows, recall) => {
      const enough = everyCut(rows).filter((cut) => cut.recall >= recall);
      const found = at(fitThreshold('a', { recall }, rows), rows);
      expect(found.recall).toBeGreaterThanOrEqual(recall);
      expect(found.given).toBe(Math.min(...enough.map(({ given }) => given)));
    });
  });

  test('reaches a precision with the most rows found, or says that none does', () => {
    check((rows, precision) => {
      const leastGiven = Math.min(10, rows.filter(({ isPositive }) => isPositive).length / 4);
      const enough = everyCut(rows).filter((cut) => cut.precision >= precision && cut.given >= leastGiven);
      const fit = () => at(fitThreshold('a', { precision }, rows), rows);
      if (enough.length === 0) expect(fit).toThrow(/none reaches a precision/);
      else {
        expect(fit().precision).toBeGreaterThanOrEqual(precision);
        expect(fit().recall).toBe(Math.max(...enough.map(({ recall }) => recall)));
      }
    });
  });

  test('has the highest F1 if it is the best', () => {
    check((rows) => {
      expect(at(fitThreshold('a', 'best', rows), rows).f1).toBe(
        Math.max(...everyCut(rows).map(({ f1 }) => f1)),
      );
    });
  });
});

const parted = 'data: { file: data.csv, split: { column: part } }';
const kinds = { single: 'labels: [a, b]\npositive: a', multiple: 'task: multiple\nlabels: [a, b]' };

describe.each(['single', 'multiple'] as const)('with task: %s', (task) => {
  function rowsOf(part: string, seed: string): [Said, string, string][] {
    return Array.from({ length: 30 }, (_, i) => {
      const has = [0, 1].map((label) => lotOf(`${seed} gold ${label}`, i) < 0.4);
      const [a, b] = has.map((one, label) => 0.05 + 0.6 * lotOf(`${seed} ${label}`, i) + (one ? 0.3 : 0));
      return task === 'single'
        ? [[a!, 1 - a!], has[0] ? 'a' : 'b', part]
        : [[a!, b!], JSON.stringify(['a', 'b'].filter((_, label) => has[label])), part];
    });
  }
  const fileOf = (...parts: [Said, string, string][][]) => dataSaying(parts.flat(), ['label', 'part']);
  const training = rowsOf('train', 'training');
  const runOn = (data: string, rule: string, source = parted, setup?: Setup) =>
    scriptedRun(data, `${source}\n${kinds[task]}\nanswer: { threshold: ${rule} }`, setup);
  const thresholdsOn = async (...given: Parameters<typeof runOn>) =>
    summarize(await runOn(...given)).fitted!.thresholds!;

  test.each(['best', '{ recall: 0.9 }', '{ precision: 0.8 }'])(
    'the threshold %s follows the training rows, and never the dev or test rows',
    async (rule) => {
      const data = fileOf(training, rowsOf('dev', 'one'), rowsOf('test', 'two'));
      const fitted = await thresholdsOn(data, rule);
      expect(fitted.map((one) => typeof one)).toEqual(['number', task === 'single' ? 'object' : 'number']);
      const other = fileOf(training, rowsOf('dev', 'three'), rowsOf('test', 'four'));
      expect(await thresholdsOn(other, rule)).toEqual(fitted);
      expect(await thresholdsOn(other, rule, parted, { split: 'test' })).toEqual(fitted);
      expect(await thresholdsOn(other, rule, parted, { set: ['data.limit=5'] })).toEqual(fitted);
      expect(await thresholdsOn(fileOf(rowsOf('train', 'five'), rowsOf('dev', 'one')), rule)).not.toEqual(
        fitted,
      );
    },
  );

  test.each(['recall', 'precision'] as const)('a %s holds on rows like the training rows', async (name) => {
    const alike = training.map(([said, gold]): [Said, string, string] => [said, gold, 'dev']);
    const { labels } = summarize(await runOn(fileOf(training, alike), `{ ${name}: 0.9 }`)).figures;
    for (const label of task === 'single' ? labels.slice(0, 1) : labels)
      expect(label[name]).toBeGreaterThanOrEqual(0.9);
  });

  test('a training row is neither a copy of a judged one, nor its own example', async () => {
    const [asked, judged] = [[] as Message[][], fileOf(rowsOf('', 'one'))];
    const prompt = promptText(
      `data: data.csv\n${kinds[task]}\nexamples: { from: train.csv, pick: random }\nanswer: { threshold: best }`,
      '{% for e in examples %}\nuser:\n{{ e.text }}\nassistant:\n{{ e.expected }}\n{% endfor %}\nuser:\n{{ text }}',
    );
    const fitOn = async (rows: string) => {
      const plan = await planOf({ prompt, data: judged, files: { 'train.csv': rows } });
      return (await evaluate(plan, scriptedServices(asked), quietly)).header.fitted;
    };
    expect(await fitOn(fileOf(training) + judged.replace(/.*\n/, ''))).toEqual(await fitOn(fileOf(training)));
    for (const messages of asked)
      expect(messages.filter(({ content }) => content === messages.at(-1)!.content)).toHaveLength(1);
  });

  test('nothing is fitted without training rows', async () => {
    for (const source of ['data: data.csv', 'data: data.csv\nlearn: true'])
      await expect(runOn(fileOf(training), 'best', source)).rejects.toThrow(/fitted on training rows, never/);
  });
});

test("the best threshold is the metric's", async () => {
  // From 0.9 down: the first row alone has the best accuracy, and the rows down to 0.5 the best F1.
  const rows = 'abbbabb'.split('').map((gold, i): [Said, string] => [[0.9 - i / 10, 0.1 + i / 10], gold]);
  const more = [...rows.slice(0, 5), rows[4]!, ...rows.slice(5)];
  const data = dataSaying(
    ['train', 'dev'].flatMap((part) => more.map((row): [Said, string, string] => [...row, part])),
    ['label', 'part'],
  );
  const bestBy = async (metric: string) =>
    (await scriptedRun(data, `${parted}\n${kinds.single}\n${metric}\nanswer: { threshold: best }`)).header
      .fitted;
  expect(await bestBy('')).toEqual({ thresholds: [0.45, null] });
  expect(await bestBy('metric: accuracy')).toEqual({ thresholds: [0.85, null] });
});

test.each<[string, number[], string]>([
  ['positive: a\nanswer: { threshold: 0.2 }', [0.25, 0.5, 0.25], 'a'],
  ['positive: a\nanswer: { threshold: 0.7 }', [0.6, 0.1, 0.3], 'c'],
  ['positive: a\nanswer: { threshold: 0 }', [0.01, 0.9, 0.09], 'a'],
  ['task: multiple', [0.6, 0.4, 0.5], '["a"]'],
  ['task: multiple\nanswer: { threshold: 0.3 }', [0.6, 0.4, 0.2], '["a","b"]'],
  ['task: multiple\nanswer: { threshold: { a: 0.7, c: 0.1 } }', [0.6, 0.6, 0.2], '["b","c"]'],
])('%j turns %j into %s', async (settings, shares, predicted) => {
  const run = await scriptedRun(dataSaying([[shares, 'a']]), `labels: [a, b, c]\n${settings}`);
  expect(summarize(run).judged[0]!.predicted).toBe(predicted);
});

describe('a click', () => {
  const data = 'text,label,part\nw,a,train\nx,b,train\ny,a,dev\nz,b,dev\n';
  const planFor = (prompt: string) => planOf({ prompt, data });

  test.each<[keyof typeof kinds, string, object]>([
    ['single', '', { a: 0.25 }],
    ['single', 'answer: { threshold: { recall: 0.9 } }', { a: 0.25 }],
    ['multiple', '', { a: 0.25 }],
    ['multiple', 'answer:\n  threshold:', { a: 0.25 }],
    ['multiple', 'answer: { threshold: 0.4 }', { a: 0.25, b: 0.4 }],
    ['multiple', 'answer:\n  threshold: best', { a: 0.25, b: 'best' }],
    ['multiple', 'answer:\n  threshold:\n    recall: 0.9', { a: 0.25, b: { recall: 0.9 } }],
    ['multiple', 'answer: { threshold: { b: 0.4 } }', { a: 0.25, b: 0.4 }],
    ['multiple', 'answer: { threshold: { A: 0.1, B: 0.4 } }', { a: 0.25, b: 0.4 }],
  ])('sets one threshold of %s after %j, and leaves the others', async (task, before, after) => {
    const text = promptText(`${parted} # kept\n${kinds[task]}\n${before}`);
    const edited = withThreshold('p.prompty', text, (await planFor(text)).header, 'a', 0.25);
    const { thresholds } = (await planFor(edited)).answer;
    expect(thresholds!.map(({ label, rule }) => [label, rule]).sort()).toEqual(Object.entries(after));
    expect(edited).toContain('# kept');
  });

  test.each(['', 'unsure: { below: 0.5 }'])('sets unsure after %j', async (before) => {
    const edited = withUnsure('p.prompty', promptText(`${parted}\n${before}`), 0.8);
    expect((await planFor(edited)).answer.unsure).toBe(0.8);
  });
});

import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import type { MetricName } from '../../src/core/settings/schema';
import { valueOn } from '../../src/core/statistics/statistic';
import type { Figures } from '../../src/core/tasks/figures';
import { taskFor } from '../../src/core/tasks/kinds/taskFor';
import type { Field, Judgement, Task, TaskShape } from '../../src/core/tasks/task';
import { fieldsText, setText, type TaskName } from '../../src/core/tasks/values';
import { rounded } from '../support/taskRuns';

const names = ['a', 'b', 'c', 'd'];
const labelsOf = (own: string[]) => own.map((name) => ({ name, answers: [name] }));
const fieldsOf = (own: string[]): Field[] => [
  { name: 'team', task: 'single', labels: labelsOf(own), columns: ['team'] },
  { name: 'order', task: 'text', labels: [], columns: ['order'] },
];

/** How each task makes a value of a number from 0 to 15. */
const kinds: Record<TaskName, (own: string[], pick: number) => string> = {
  single: (own, pick) => own[pick % 4]!,
  graded: (own, pick) => own[pick % 4]!,
  multiple: (own, pick) => setText(own.filter((_, i) => pick & (1 << i))),
  text: (own, pick) => ['', ...own][pick % 4]!,
  fields: (own, pick) =>
    fieldsText(fieldsOf(own).map((field, i) => [field, kinds[field.task](own, pick >> (2 * i))])),
};

const shapeOf = (task: TaskName, own = names): TaskShape =>
  task === 'fields'
    ? { task, labels: [], fields: fieldsOf(own) }
    : { task, labels: task === 'text' ? [] : labelsOf(own) };

const row = fc.record({
  gold: fc.nat(15),
  said: fc.oneof(fc.nat(15), fc.constantFrom('right', 'right', 'right', 'unparsed', 'failed')),
  isDeferred: fc.constantFrom(false, false, true),
});
type Row = typeof row extends fc.Arbitrary<infer Value> ? Value : never;
const rows = fc.array(row, { minLength: 1, maxLength: 12 });
const answered = (all: Row[]) => all.map((one) => ({ ...one, isDeferred: false }));
const check = (holds: (all: Row[]) => void, numRuns = 30) =>
  fc.assert(
    fc.property(rows, (all) => {
      holds(all);
    }),
    { seed: 1, numRuns },
  );

function judged(kind: TaskName, task: Task, all: Row[], own = names): Judgement[] {
  return all.map(({ gold: pick, said, isDeferred }, group) => {
    const gold = kinds[kind](own, pick);
    if (said === 'unparsed' || said === 'failed') return { gold, group, predicted: null, outcome: said };
    const predicted = typeof said === 'number' ? kinds[kind](own, said) : gold;
    return isDeferred
      ? { gold, group, predicted: null, guess: predicted, outcome: 'deferred' }
      : { gold, group, predicted, outcome: task.isRight(gold, predicted) ? 'right' : 'wrong' };
  });
}

/** Without names, and without the commonest answer, among which names break a tie. */
const numbersIn = (figures: Figures) =>
  rounded(
    JSON.parse(
      JSON.stringify(figures, (key, value: unknown) =>
        ['name', 'positive', 'ofMajority', 'label', 'labelErrors'].includes(key) ? undefined : value,
      ),
    ),
  );

const figureOf = (figures: Figures, name: MetricName): number | null | undefined => {
  if (name === 'microF1') return figures.averages.micro.f1;
  if (name === 'weightedKappa') return figures.grades?.weightedKappa;
  if (name === 'f1' || name === 'precision' || name === 'recall')
    return (figures.values ?? figures.labels[0]!)[name];
  return figures[name];
};

describe.each(Object.keys(kinds) as TaskName[])('%s', (kind) => {
  const { metrics } = taskFor(shapeOf(kind));
  const taskWith = (metric?: MetricName, own = names) =>
    taskFor({ ...shapeOf(kind, own), metric, positive: shapeOf(kind, own).labels[0]?.name });
  const figuresOf = (all: Row[], metric?: MetricName, own = names) => {
    const task = taskWith(metric, own);
    return task.figuresOf(judged(kind, task, all, own));
  };

  test('has the same figures in any order of the rows', () => {
    check((all) => expect(rounded(figuresOf(all.toReversed()))).toEqual(rounded(figuresOf(all))));
  });

  test('has the same figures with other names for the labels', () => {
    const others = ['z "q", y', '__proto__', 'unparsed', '好'];
    check((all) => expect(numbersIn(figuresOf(all, undefined, others))).toEqual(numbersIn(figuresOf(all))));
  });

  test('accounts for every row, and leaves deferred ones out of the figures', () => {
    check((all) => {
      const figures = figuresOf(all);
      const kept = all.filter(
        ({ isDeferred, said }) => !isDeferred || said === 'unparsed' || said === 'failed',
      );
      const { accuracy, labels, averages, grades, values, fields, right } = figuresOf(kept);
      expect(figures).toMatchObject({
        rows: all.length,
        deferred: all.length - kept.length,
        accuracy,
        right,
      });
      expect([figures.labels, figures.averages, figures.grades, figures.values, figures.fields]).toEqual([
        labels,
        averages,
        grades,
        values,
        fields,
      ]);
    });
  });

  test('reads the answer that an example shows as its gold', () => {
    const task = taskWith();
    const read = task.readerFor({ model: { kind: 'server', name: 'm', url: '' }, answer: {} });
    for (let pick = 0; pick < 16; pick++) {
      const gold = kinds[kind](names, pick);
      expect(task.isGold(gold)).toBe(true);
      for (const text of [task.expected(gold), task.expectedIfScored?.(gold, pick) ?? []].flat())
        expect(read({ kind: 'replies', replies: [{ text, isCutOff: false }] }).predicted).toBe(gold);
    }
  });

  test.each(metrics)('has a finite %s or none on a single row, and none if that is deferred', (metric) => {
    for (const said of ['right', 'unparsed', 'failed', 0, 6])
      for (const gold of [0, 1, 5]) {
        JSON.stringify(
          figuresOf([{ gold, said, isDeferred: false } as Row], metric),
          (key, value: unknown) => {
            if (typeof value === 'number') expect(Number.isFinite(value), key).toBe(true);
            return value;
          },
        );
      }
    expect(figuresOf([{ gold: 1, said: 'right', isDeferred: true }], metric)).toMatchObject({
      accuracy: null,
      metric: { value: null, interval: null, deferred: 1 },
    });
  });

  test.each(metrics)('has the metric %s equal to that figure, and inside its interval', (metric) => {
    check((all) => {
      const figures = figuresOf(answered(all), metric);
      const [{ value, interval }, figure] = [figures.metric, figureOf(figures, metric)];
      // A metric that is undefined only because of the predictions is 0, so that the prompt can be ranked.
      if (figure === null) expect(value ?? 0).toBe(0);
      else if (figure !== undefined) expect(value).toBeCloseTo(figure, 9);
      if (interval) expect(interval[0] - 1e-9 <= value! && value! <= interval[1] + 1e-9).toBe(true);
    }, 12);
  });

  test.each(metrics)('never gains %s by deferring, where prompts compete', (metric) => {
    const task = taskWith(metric);
    const chosen = task.metric();
    const valueFor = (all: Row[]) =>
      valueOn(
        chosen.statistic,
        judged(kind, task, all).map((one) => chosen.termsOf(one.gold, one)),
      );
    check((all) => {
      const without = valueFor(answered(all));
      // Under chance, agreement has no order that matters.
      if (without !== null && without >= 0)
        expect(valueFor(all) ?? 0).toBeLessThanOrEqual(Math.max(0, without) + 1e-9);
    }, 300);
  });
});

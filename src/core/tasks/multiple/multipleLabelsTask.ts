import * as z from 'zod';
import type { Label } from '../../data/labels';
import { positiveMetrics } from '../../settings/schema';
import { changesByLabel, recallFalls } from '../labelChanges';
import type { Task, TaskSettings } from '../task';
import { fitThreshold, givenThresholds } from '../thresholds';
import { jsonIn, noLabels, setIn, setText } from '../values';
import { errorsIn, setFigures, setMetric } from './figures';
import { goldSetsOf, setReaderOf } from './gold';
import { decidedSet, setReader, setReaders, verdicts } from './reading';

const list = z.array(z.string());
const mostLinesShown = 8;
const leadOf = ({ answers }: Label) => `${answers[0]!}:`;

/** Each row has any number of labels. */
export function multipleLabelsTask(settings: TaskSettings): Task {
  const { labels } = settings;
  const names = labels.map(({ name }) => name);
  return {
    goldOf: (dataset) => goldSetsOf(dataset, labels),
    goldReader: (dataset) => setReaderOf(dataset, labels),
    isGold: (value) => list.safeParse(jsonIn(value)).data?.every((name) => names.includes(name)) ?? false,
    classesOf: (value) => (value === setText([]) ? [noLabels] : setIn(value)),
    expected(gold) {
      const answers = labels.flatMap(({ name, answers: [first] }) =>
        setIn(gold).includes(name) ? first! : [],
      );
      const needsJson = labels.some(({ answers: [first] }) => /[,;|\n]|^none$/i.test(first!));
      return needsJson ? JSON.stringify(answers) : answers.join(', ') || 'none';
    },

    expectedIfScored(gold, place) {
      // Each label is scored as the first line of the reply, so each example begins with another.
      const turned = labels.map((_, i) => labels[(i + place) % labels.length]!);
      const has = ({ name }: Label) => setIn(gold).includes(name);
      return turned
        .filter((label, i) => i < mostLinesShown || has(label))
        .map((label) => `${leadOf(label)} ${has(label) ? 'yes' : 'no'}`)
        .join('\n');
    },

    scoring: () => ({ leads: labels.map(leadOf), answers: verdicts }),
    choices: () => ({
      sizes: labels.map(() => 2),
      picksIn: (value) => names.map((name) => Number(setIn(value).includes(name))),
      valueOf: (picks) => setText(names.filter((_, i) => picks[i])),
      sharesIn: (probabilities) => probabilities.map((probability) => [1 - probability, probability]),
      scoresOf: (logProbabilities) => logProbabilities.flatMap(([no, yes]) => [yes!, null, no!, null]),
    }),
    readerFor: (rules) => setReader(labels, rules),
    jsonReader: () => setReaders(labels).json,
    extrasOf: () => ({}),

    fit(_, answer) {
      const thresholds = givenThresholds(labels, answer);
      return thresholds && { thresholds };
    },
    fitThresholds: (rows, { thresholds }) =>
      names.map((name, i) => {
        const rule = thresholds!.find(({ label }) => label === name)?.rule;
        const scored = rows.map(({ probabilities, gold }) => ({
          probability: probabilities?.[i] ?? null,
          isPositive: setIn(gold).includes(name),
        }));
        // With no row of it, nothing says what would be better than the default.
        const isUnseen = rule === 'best' && !scored.some(({ isPositive }) => isPositive);
        return rule === undefined || isUnseen ? null : fitThreshold(name, rule, scored);
      }),
    decide: (reading, { thresholds }) =>
      thresholds && reading.probabilities
        ? { ...reading, ...decidedSet(labels, reading.probabilities, thresholds) }
        : reading,

    isRight: (gold, predicted) => gold === predicted,
    wrongPartOf: (gold, predicted) => setText(errorsIn(gold, predicted).added),
    distance: (gold, predicted) => Object.values(errorsIn(gold, predicted)).flat().length,
    metrics: ['accuracy', 'microF1', 'macroF1', 'weightedF1', ...positiveMetrics],
    metric: () => setMetric(settings),
    figuresOf: (judgements) => setFigures(settings, judgements),
    changesByLabel: (pairs) => changesByLabel(names, pairs, setIn, true),
    recallFalls: (pairs) => recallFalls(pairs, setIn),
  };
}

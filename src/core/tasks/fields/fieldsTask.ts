import { mean } from 'd3-array';
import { inPieces } from '../../counting';
import { repliesOf } from '../../models/answer';
import { fold } from '../../names';
import { withoutThinking } from '../../replies/thinking';
import { asMistake } from '../deferring';
import { changeOf } from '../labelChanges';
import { accuracyMetric, measure } from '../measure';
import { valueAtPath, wholeReplyReader } from '../readings';
import type { Choices, JudgedTwice, Reading, ReadingRules, Task, TaskSettings, TaskShape } from '../task';
import { fieldsIn, fieldsText, jsonIn } from '../values';
import { entryText, formFieldOf } from './form';
import { fieldsReaderOf, goldOfFields, judgedIn, type Part } from './parts';

/** Each row has a JSON object, whose fields are each judged by a task of their own. */
export function fieldsTask({ fields = [] }: TaskSettings, taskFor: (shape: TaskShape) => Task): Task {
  const parts = fields
    .filter(({ columns }) => columns.length)
    .map((field): Part => ({ field, task: taskFor(field) }));
  const wrongIn = (gold: string, predicted: string) => {
    const [has, given] = [fieldsIn(gold), fieldsIn(predicted)];
    return parts.filter(({ field: { name }, task }) => !task.isRight(has.get(name)!, given.get(name) ?? null))
      .length;
  };
  const isRight: Task['isRight'] = (gold, predicted) =>
    gold === predicted || (predicted !== null && wrongIn(gold, predicted) === 0);
  const metric = () => accuracyMetric(isRight);
  const leading = parts.find(({ field }) => field.labels.length) ?? parts[0]!;
  return {
    goldOf: (dataset) => goldOfFields(dataset, parts),
    goldReader: (dataset) => fieldsReaderOf(dataset, parts),
    isGold(value) {
      const values = jsonIn(value) ? fieldsIn(value) : undefined;
      return parts.every(
        ({ field: { name }, task }) =>
          typeof values?.get(name) === 'string' && task.isGold(values.get(name)!),
      );
    },
    classesOf(value) {
      const own = fieldsIn(value).get(leading.field.name);
      return own === undefined ? [] : leading.task.classesOf(own);
    },
    expected(gold) {
      const values = fieldsIn(gold);
      return `{${parts.map(({ field, task }) => entryText(field, values.get(field.name)!, task.expected(values.get(field.name)!))).join(', ')}}`;
    },

    form: () => fields.map(formFieldOf),
    choices: () => choicesOf(parts),
    readerFor: (rules) => fieldsReader(parts, rules),
    jsonReader: () => () => null,
    extrasOf({ predicted }) {
      const values = predicted === null ? undefined : fieldsIn(predicted);
      return Object.fromEntries(
        parts.map(({ field: { name } }) => [`predicted_${name}`, values?.get(name) ?? null]),
      );
    },

    fit: () => undefined,
    decide: (reading) => reading,

    isRight,
    wrongPartOf(gold, predicted) {
      const [has, given] = [fieldsIn(gold), fieldsIn(predicted)];
      return fieldsText(
        parts.map(({ field, task }) => {
          const one = { predicted: null, outcome: 'deferred', guess: given.get(field.name) } as const;
          return [field, asMistake(task, has.get(field.name)!, one).predicted];
        }),
      );
    },
    unreadPartsOf: (predicted) =>
      parts.map(({ field }) => field.name).filter((name) => !fieldsIn(predicted).has(name)),
    distance: wrongIn,
    metrics: ['accuracy'],
    metric,
    figuresOf: (judgements) => ({
      ...measure('fields', metric(), judgements),
      fields: parts.map((part) => ({
        name: part.field.name,
        figures: part.task.figuresOf(judgements.map((one) => judgedIn(part, one))),
      })),
      validJson:
        mean(judgements, ({ isValidJson }) =>
          isValidJson === undefined ? undefined : Number(isValidJson),
        ) ?? null,
    }),
    changesByLabel: (pairs) =>
      parts.flatMap((part) =>
        part.task
          .changesByLabel(pairsIn(part, pairs))
          .map((one) => ({ ...one, name: `${part.field.name}: ${one.name}` })),
      ),
    recallFalls: (pairs) =>
      parts.flatMap((part) =>
        part.task
          .recallFalls(pairsIn(part, pairs))
          .map((one) => ({ ...one, label: `${part.field.name}: ${one.label}` })),
      ),
  };
}

function pairsIn(part: Part, pairs: readonly JudgedTwice[]): JudgedTwice[] {
  return pairs.map((pair) => {
    const [first, second] = [
      judgedIn(part, { ...pair.first, gold: pair.gold }),
      judgedIn(part, { ...pair.second, gold: pair.gold }),
    ];
    return {
      first,
      second,
      gold: first.gold,
      group: pair.group,
      change: changeOf(first.outcome === 'right', second.outcome === 'right'),
    };
  });
}

function choicesOf(parts: Part[]): Choices | undefined {
  const all = parts.map(({ task }) => task.choices());
  if (!all.every((own) => own !== undefined)) return undefined;
  const lengths = all.map(({ sizes }) => sizes.length);
  return {
    sizes: all.flatMap(({ sizes }) => sizes),
    picksIn: (value) =>
      all.flatMap((own, i) => {
        const inner = fieldsIn(value).get(parts[i]!.field.name);
        return inner === undefined ? own.sizes.map(() => -1) : own.picksIn(inner);
      }),
    valueOf: (picks) =>
      fieldsText(inPieces(picks, lengths).map((own, i) => [parts[i]!.field, all[i]!.valueOf(own)])),
    scoresOf: (logProbabilities) =>
      inPieces(logProbabilities, lengths).flatMap((own, i) => all[i]!.scoresOf(own)),
  };
}

function fieldsReader(parts: Part[], rules: ReadingRules): ReturnType<Task['readerFor']> {
  const readers = parts.map(({ task }) => task.jsonReader());
  const ofScores = parts.map(({ task }) => task.readerFor({ model: rules.model, answer: {} }));
  const read = wholeReplyReader(rules, {
    json: () => null,
    keyOf: fold,
    text(text) {
      const values = parts.map(({ field }, i) => valueAtPath(text, field.name, readers[i]!));
      if (values.every((value) => typeof value !== 'string' && value.reason === 'noField'))
        return {
          reason: text.includes('{') && !jsonIn(text) ? 'brokenJson' : 'noObject',
        };
      return fieldsText(
        values.map((value, i) => [parts[i]!.field, typeof value === 'string' ? value : null]),
      );
    },
    // A readout's, which has every field's in turn.
    scores(scores): Partial<Reading> {
      const lengths = parts
        .map(({ task }) => task.scoring!())
        .map(({ answers, leads = [''] }) => answers.length * leads.length);
      const readings = inPieces(scores, lengths).map((logProbabilities, i) =>
        ofScores[i]!({ kind: 'scores', logProbabilities }),
      );
      return {
        predicted: fieldsText(readings.map(({ predicted }, i) => [parts[i]!.field, predicted])),
        confidence: readings.reduce((product, { confidence }) => product * (confidence ?? 0), 1),
      };
    },
  });
  return (answer) => {
    const reading = read(answer);
    const isValid = repliesOf(answer).map(({ text }) => jsonIn(withoutThinking(text).text) !== undefined);
    return {
      ...reading,
      replies: reading.replies?.map((reply, i) => ({ ...reply, isValidJson: isValid[i] })),
    };
  };
}

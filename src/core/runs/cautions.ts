import { whereIn } from '../data/table';
import { count } from '../format';
import { reasoningOf, repliesOf } from '../models/answer';
import { quote, quoteAll } from '../names';
import { aboutModel, isPrompted, predictorOf } from '../predictors/kinds/predictorFor';
import type { Figures } from '../tasks/figures';
import { isThin, leastRowsToMeasure } from '../tasks/figures';
import { absentLabels } from './gaps';
import type { JudgedRow } from './judge';
import type { RunHeader } from './run';
import { noteOnUnparsed } from './unparsed';

const lowLabelMass = 0.5;
// Where the interval of macro F1 falls short in simulation.
const leastRowsForMacroF1 = 10;
const manyThinLabels = 10;

/** Reasons to read the figures with care. */
export function cautionsFor(header: RunHeader, figures: Figures, judged: readonly JudgedRow[]): string[] {
  const { model, settings, subset } = header;
  const own = {
    answers: () => judged.map(({ row }) => row.answer),
    plan: settings.answer,
    unparsed: figures.unparsed,
  };
  const cautions = [
    ...aboutReplies(judged),
    ...(predictorOf(model).cautions?.(model, own) ?? []),
    ...noteOnUnparsed(header, judged),
    ...aboutDecisions(header, judged),
  ];
  if (subset === 'mistakes')
    cautions.unshift(
      'Not a fair estimate: these are only the rows that the last run got wrong. An edit that fixes them may break others, so evaluate all rows before you believe it.',
    );
  const failure = judged.find(({ outcome }) => outcome === 'failed')?.row;
  if (failure?.answer.kind === 'failed') {
    const rows = count(figures.failed, 'row');
    cautions.push(
      `${rows} failed, such as the one on ${whereIn(settings.data.file, failure.line)}, and failed rows count as mistakes. They lower no label's precision, so they can flatter F1, kappa and MCC. Why that one failed: ${failure.answer.reason}`,
    );
  }
  const absent = figures.deferred ? [] : absentLabels(header, figures);
  if (absent.length && judged.length === header.counts.planned)
    cautions.push(
      `No evaluated row has ${quoteAll(absent)}, though other rows of the file do, so the averages do not measure ${absent.length > 1 ? 'those labels' : 'that label'}. Evaluate more rows.`,
    );
  const thin = figures.labels.filter(({ support }) => support > 0 && support < leastRowsForMacroF1).length;
  if (figures.metric.name === 'macroF1' && thin >= manyThinLabels)
    cautions.push(
      `${count(thin, 'label')} have under ${leastRowsForMacroF1} rows. Macro F1 then comes out too low, and its interval can miss the true figure. Evaluate more rows.`,
    );
  const reluctant = judged.filter(
    ({ labelMass, replies }) => !replies && labelMass !== null && labelMass < lowLabelMass,
  ).length;
  if (isPrompted(model) && reluctant > figures.rows / 4) {
    cautions.push(
      `On ${count(reluctant)} of ${count(figures.rows, 'row')}, the model would rather have said something other than a label. ` +
        'The figures take its likeliest label, so free text from this prompt would do worse. To measure free text, set answer.mode: generate. To get better labels, try Improve Prompt, examples or learn.',
    );
  }
  if (figures.unparsed && settings.answer.unparsed !== undefined)
    cautions.push(
      `${count(figures.unparsed, 'row')} gave no label, and answer.unparsed counts each as ${quote(settings.answer.unparsed)}.`,
    );
  const only = onlyPrediction(figures);
  if (only !== undefined && !aboutModel(model).mayBeConstant)
    cautions.push(`Every row was given the same label, ${quote(only)}.`);
  return cautions;
}

/** The label that all of many rows were given, if there is one and it is not always right. */
export function onlyPrediction({ labels, rows, confusion }: Figures): string | undefined {
  if (confusion.length === 0) return undefined;
  return labels.find(({ predicted, support }) => rows >= 20 && predicted === rows && support < predicted)
    ?.name;
}

/** Undefined if every label that occurs has enough rows. */
export function noteOnThinLabels({ labels }: Figures): string | undefined {
  const thin = labels.filter(isThin).map(({ name }) => name);
  if (thin.length === 0) return undefined;
  const which =
    thin.length === labels.length
      ? 'Every label has'
      : `${quoteAll(thin)} ${thin.length > 1 ? 'have' : 'has'}`;
  return `${which} under ${leastRowsToMeasure} rows, so ${thin.length > 1 ? 'their' : 'its'} figures can be off by 20 points or more.`;
}

function aboutDecisions({ settings: { answer } }: RunHeader, judged: readonly JudgedRow[]): string[] {
  const rowsThat = (test: (one: JudgedRow) => boolean) => judged.filter(test).length;
  const unweighed = answer.thresholds
    ? rowsThat((one) => !one.probabilities && !one.isUnread && one.outcome !== 'failed')
    : 0;
  const unrated = rowsThat(({ outcome, confidence }) => outcome === 'deferred' && confidence === null);
  const unfinished = answer.reason ? rowsThat(({ row }) => reasoningOf(row.answer)?.isCutOff === true) : 0;
  return [
    unweighed > 0 &&
      `The server gave no probabilities for ${count(unweighed, 'row')}, so answer.threshold played no part in those. With learn: true, every row has probabilities.`,
    unrated > 0 &&
      `The server gave no confidence for ${count(unrated, 'row')}, and such rows are deferred. With answer.samples above 1, every row has a confidence.`,
    unfinished > 0 &&
      `answer.reason cut off the reasoning on ${count(unfinished)} of ${count(judged.length, 'row')}. Their answers follow what was written by then.`,
  ].filter((note) => note !== false);
}

function aboutReplies(judged: readonly JudgedRow[]): string[] {
  const replied = judged
    .filter(({ replies }) => replies)
    .map(({ row, replies }) => repliesOf(row.answer).map((reply, i) => ({ ...reply, ...replies![i]! })));
  const all = replied.flat();
  const cutOff = all.filter(({ isCutOff }) => isCutOff);
  const read = cutOff.filter(({ found }) => found).length;
  const abstaining = replied.flatMap((replies) =>
    replies.length > 1 ? replies.filter(({ found }) => !found) : [],
  ).length;
  const refused = all.filter(({ isRefusal }) => isRefusal).length;
  const retried = replied.filter(([first]) => first!.item?.isRetry).length;
  const ofAll = (amount: number) => `${count(amount)} of ${count(all.length)} replies`;
  const unfinished = read
    ? ` A label was read from ${count(read)} of those, and may not be the one that the model would have ended on.`
    : '';
  return [
    ...(cutOff.length ? [`answer.maxTokens cut off ${ofAll(cutOff.length)}.${unfinished}`] : []),
    ...(refused ? [`The server refused or filtered ${ofAll(refused)}, which gives no label.`] : []),
    ...(abstaining ? [`${ofAll(abstaining)} could not be read, and did not vote.`] : []),
    ...(retried
      ? [
          `Lists came back with the wrong length or labels, or failed, so ${count(retried, 'row')} had to be asked about one at a time.`,
        ]
      : []),
  ];
}

import { labelsWithCurves } from '../analysis/curves';
import { isCorrectable } from '../correction/cellToCorrect';
import { textOf } from '../data/text';
import { hasCutOffReply, outputOf } from '../models/answer';
import { describeModel, isPrompted, predictorOf } from '../predictors/kinds/predictorFor';
import { whyUnparsed } from '../replies/whyUnparsed';
import { answerDetailsOf } from '../runs/answerDetails';
import { cautionsFor, noteOnThinLabels } from '../runs/cautions';
import { describeCost } from '../runs/cost';
import {
  describeCounts,
  describeExamples,
  describeGeneration,
  describeGroups,
  describeMajorityUnbeaten,
  describeOrder,
  describeSplit,
  describeTries,
  describeDeferred,
  describeThresholds,
  describeVaried,
  describeWork,
} from '../runs/describe';
import { describeFaults } from '../runs/faults';
import { absentLabels } from '../runs/gaps';
import type { JudgedRow } from '../runs/judge';
import { describeLearning } from '../runs/learning';
import { describeDataset } from '../runs/listing';
import { isFinalTest, messagesOf, statusOf, type Run, type RunHeader } from '../runs/run';
import { markOfSeveralModels, notesOnServerModels } from '../runs/serverModels';
import { describeCalibration, type Summary } from '../runs/summary';
import { columnName, predictionOf } from '../tasks/single/confusion';
import { shapeOf } from '../tasks/task';
import { shownValue } from '../tasks/values';
import type { RowDetails, RowView, RunOutline } from './resultsPage';
import { saidMore, type RowContext } from './rowList';

const longestPreview = 400;
const longestDetail = 20_000;

export function outlineOf(run: Run, { judged, figures, fitted, calibration }: Summary): RunOutline {
  const { header } = run;
  const summary = describeExamples(header, run.rows);
  return {
    id: header.id,
    started: header.started,
    status: statusOf(run),
    subset: header.subset,
    part: describeSplit(header),
    offersTest: header.split === 'dev' && header.counts.otherPart !== undefined,
    isFinalTest: isFinalTest(header),
    isTest: header.triedOnTest !== undefined,
    tries: describeTries(header),
    order: describeOrder(header),
    groups: describeGroups(header, figures),
    majorityUnbeaten: describeMajorityUnbeaten(header, figures.metric),
    isPrompted: isPrompted(header.model),
    dataFile: header.settings.data.file,
    dataset: describeDataset(header),
    columns: header.columns,
    model: describeModel(header.model),
    modelsMark: markOfSeveralModels(run.ending),
    generation: describeGeneration(header),
    study: header.study && { name: header.study.name, varied: describeVaried(header.study) },
    isVote: judged.some(({ agreement }) => agreement !== null),
    hasRaters: header.raters !== undefined && statusOf(run) === 'finished',
    canAskAgain:
      !header.study && header.overrides.length === 0 && predictorOf(header.model).reads !== 'predictions',
    hasConfidence: judged.some(({ confidence }) => confidence !== null),
    unparsedAs: header.settings.answer.unparsed,
    calibration: calibration ? describeCalibration(calibration) : undefined,
    shape: shapeOf(header),
    labelsWithCurves: labelsWithCurves(header, judged),
    canTune: !header.study && header.triedOnTest === undefined && header.ownData === undefined,
    thresholds: describeThresholds(header, fitted),
    deferring: describeDeferred(header, figures),
    learning: describeLearning(header),
    positive: header.settings.positive,
    accounts: describeCounts(header, figures),
    reading: header.reading.join(', '),
    examples:
      summary === undefined
        ? undefined
        : {
            summary,
            file: header.settings.examples!.from.file,
            fixed: header.examples.map((one) => ({ ...one, gold: shownValue(header.task, one.gold) })),
          },
    work: describeWork(run),
    cost: describeCost(run),
    absentLabels: run.ending ? absentLabels(header, figures) : [],
    overrides: header.study ? (header.study.flags ?? []) : header.overrides,
    cautions: [
      ...notesOnServerModels(run.ending),
      ...cautionsFor(header, figures, judged),
      ...header.warnings,
    ],
    thinLabels: noteOnThinLabels(figures),
    figures,
  };
}

export function viewRow(
  header: RunHeader,
  one: JudgedRow,
  context: RowContext,
  isExpanded: boolean,
): RowView {
  const { id, row, gold, predicted, outcome, confidence, isUnread, guess } = one;
  const earlier = context.changed?.get(id)?.first;
  const flip = context.flips?.get(id);
  const output = isUnread || saidMore(one) ? [outputOf(header.model, row.answer)].flat()[0] : undefined;
  return {
    id,
    line: row.line,
    preview: textOf(row, header.textColumns).slice(0, longestPreview),
    gold,
    predicted,
    outcome,
    confidence,
    isUnread,
    guess,
    faults: describeFaults(header, one),
    said: output?.slice(0, longestPreview),
    whyUnparsed: whyUnparsed(one),
    isCutOff: hasCutOffReply(row.answer),
    before: earlier && columnName(header, predictionOf(earlier)),
    flip: flip && { ...flip, text: flip.text?.slice(0, longestPreview) },
    goldWas: context.corrected?.get(id),
    isCorrectable: isCorrectable(header, row),
    agreeingModels: context.suspects?.get(id),
    details: isExpanded ? detailsOf(header, one) : undefined,
  };
}

function detailsOf(header: RunHeader, one: JudgedRow): RowDetails {
  const [{ columns }, { row }] = [header, one];
  // A cell can have millions of characters, which would freeze the page.
  const cut = (text: string) => (text.length > longestDetail ? `${text.slice(0, longestDetail)}…` : text);
  return {
    ...answerDetailsOf(header, one),
    messages: messagesOf(row).map(({ role, content }) => ({ role, content: cut(content) })),
    examples: (row.examples ?? []).map(([id, line, gold]) => ({
      id,
      line,
      gold: shownValue(header.task, gold),
    })),
    cells: columns.flatMap((column, i) => (column ? { column, value: cut(row.cells[i]!) } : [])),
  };
}

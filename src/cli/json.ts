import { evidenceOf, type RunEvidence } from '../core/analysis/evidence';
import { stabilityOf } from '../core/analysis/stability';
import { hasLines } from '../core/data/table';
import { hasCutOffReply, outputOf } from '../core/models/answer';
import { aboutModel } from '../core/predictors/kinds/predictorFor';
import { whyUnparsed } from '../core/replies/whyUnparsed';
import { cautionsFor, noteOnThinLabels } from '../core/runs/cautions';
import { costOfRun } from '../core/runs/cost';
import { describeMajorityUnbeaten, workOf } from '../core/runs/describe';
import { absentLabels } from '../core/runs/gaps';
import { taskOf, type Run, type RunHeader } from '../core/runs/run';
import { notesOnServerModels } from '../core/runs/serverModels';
import { summarize } from '../core/runs/summary';
import { parseYaml } from '../core/settings/tree';
import { asMistake } from '../core/tasks/deferring';
import type { Figures, MetricFigure } from '../core/tasks/figures';
import { beatsMajority } from '../core/tasks/measure';
import { columnName, predictedColumns } from '../core/tasks/single/confusion';
import { valueAsJson } from '../core/tasks/values';
import { showDataset, showPath } from './terminal';

// These fields are public. One that was released keeps its name and meaning.

export function variedJson(vary: Record<string, string>): Record<string, unknown> {
  const valueOf = (text: string): unknown =>
    /^(\d*\.?\d+|null|[[{][^]*)$/.test(text) ? parseYaml(text, () => undefined).data : text;
  return Object.fromEntries(Object.entries(vary).map(([key, text]) => [key, valueOf(text)]));
}

export function headerJson({
  id,
  started,
  prompt,
  model,
  settings,
  study,
  subset,
  split,
  triedOnTest,
  overrides,
  ownData,
  listing,
}: RunHeader) {
  return {
    id,
    prompt: study?.prompt === null ? null : showPath(prompt.file),
    model: model.name,
    data: showPath(settings.data.file),
    dataset: showDataset({ settings, listing }),
    vary: variedJson(study?.vary ?? {}),
    flags: study ? (study.flags ?? []) : overrides,
    ...(ownData && { fittedOn: showPath(ownData) }),
    ...(study && { study: study.id }),
    ...(subset && { part: subset }),
    ...(split && { split }),
    ...(triedOnTest && { triedOnTest: triedOnTest.length }),
    started,
    ...aboutModel(model).fields,
  };
}

export function metricJson(metric: MetricFigure) {
  return {
    metric: metric.name,
    metricValue: metric.value,
    metricInterval: metric.interval,
    beatsMajority: beatsMajority(metric),
    deferredShare: metric.deferred ?? 0,
  };
}

/** The figures of a task, or of one of its fields. */
function figuresJson(figures: Figures, positive?: string) {
  const {
    task,
    unparsed,
    accuracy,
    accuracyInterval,
    macroF1,
    weightedF1,
    averages,
    kappa,
    mcc,
    majority,
    grades,
    values,
  } = figures;
  const labels = Object.fromEntries(
    figures.labels.map(({ name, precision, recall, f1, support }) => [
      name,
      { precision, recall, f1, support },
    ]),
  );
  const columns = predictedColumns(figures);
  const confusion = Object.fromEntries(
    figures.confusion.map((counts, gold) => [
      figures.labels[gold]!.name,
      Object.fromEntries(
        columns.map(({ predicted, column }) => [columnName(figures, predicted), counts[column]!]),
      ),
    ]),
  );
  return {
    task,
    unparsed,
    ...metricJson(figures.metric),
    accuracy,
    accuracyInterval,
    macroF1,
    weightedF1,
    microF1: averages.micro.f1,
    averages,
    kappa,
    mcc,
    majority,
    positive: positive === undefined ? null : { label: positive, ...labels[positive]! },
    labels,
    confusion,
    ...grades,
    ...(values && { precision: values.precision, recall: values.recall, f1: values.f1, values: values.rows }),
    ...(figures.labelErrors && { labelErrors: figures.labelErrors }),
  };
}

function evidenceJson({ raters, slicings, stability }: RunEvidence, positive?: string) {
  const slices = slicings.map(({ name, slices: own }) => {
    const entries = own.map(
      ({ name: shown, choice, figures, isWorse, pValue }) =>
        [
          // In full, since the shown name is cut short.
          choice && 'value' in choice && choice.value ? choice.value : shown,
          {
            rows: figures.rows,
            groups: figures.groups,
            failed: figures.failed,
            ...figuresJson(figures, positive),
            isWorse,
            pValue,
          },
        ] as const,
    );
    return [name, Object.fromEntries(entries)] as const;
  });
  return {
    ...(raters?.overall && { raters: raters.lines, allRaters: raters.overall }),
    ...(raters && raters.pairs.length > 0 && { raterPairs: raters.pairs }),
    ...(raters && { areRatersByPosition: raters.areByPosition }),
    ...(slices.length > 0 && { slices: Object.fromEntries(slices) }),
    ...(stability && {
      stability: stability.effects.map(({ metric, flips, ...effect }) => ({
        ...effect,
        ...metricJson(metric),
      })),
      stabilitySkipped: stability.skipped,
    }),
  };
}

/** `by` names the columns to slice by. */
export function runJson(run: Run, by?: string[], summary = summarize(run)) {
  const { header } = run;
  const { judged, figures, fitted, calibration } = summary;
  const { rows, failed, deferred, fields, validJson } = figures;
  const { computed, rowsPerSecond } = workOf(run);
  const [task, { positive }] = [taskOf(header), header.settings];
  const thresholds = header.labels.flatMap(({ name }, i) =>
    (fitted?.thresholds?.[i] ?? null) === null ? [] : [[name, fitted!.thresholds![i]!] as const],
  );
  return {
    ...headerJson(header),
    read: header.counts.read,
    filteredOut: header.counts.filteredOut,
    merged: header.counts.merged ?? 0,
    tied: header.counts.tied,
    withoutGold: header.counts.withoutGold,
    training: header.counts.training,
    otherPart: header.counts.otherPart ?? 0,
    rows,
    groups: figures.groups,
    failed,
    deferred,
    computed,
    ...figuresJson(figures, positive),
    accuracyAtMost: figures.accuracyAtMost,
    absentLabels: absentLabels(header, figures),
    ...(fields && {
      fields: Object.fromEntries(fields.map(({ name, figures: own }) => [name, figuresJson(own)])),
      validJson,
    }),
    ...(thresholds.length > 0 && { thresholds: Object.fromEntries(thresholds) }),
    ...(deferred > 0 && {
      deferredAsMistakes: figuresJson(
        task.figuresOf(judged.map((one) => asMistake(task, one.gold, one))),
        positive,
      ),
    }),
    ...evidenceJson(evidenceOf(run, summary, by), positive),
    rowsPerSecond,
    cutOff: run.rows.filter(({ answer }) => hasCutOffReply(answer)).length,
    calibration,
    learning: header.learning ?? null,
    usage: run.ending?.usage ?? null,
    cost: costOfRun(run) ?? null,
    warnings: [
      ...notesOnServerModels(run.ending),
      describeMajorityUnbeaten(header, figures.metric) ?? [],
      ...header.warnings,
      ...cautionsFor(header, figures, judged),
      noteOnThinLabels(figures) ?? [],
    ].flat(),
    reportedModels: run.ending?.reportedModels ?? [],
  };
}

export type RunJson = ReturnType<typeof runJson>;

const lineIn = (file: string, line: number) => (hasLines(file) ? line : null);

/** In the dataset's order. */
export function rowsJson(run: Run) {
  const { id, labels, settings, examples } = run.header;
  const fixed = examples.map(({ line }) => line);
  const task = taskOf(run.header);
  const asJson = (value: string) => valueAsJson(run.header.task, value);
  const summary = summarize(run);
  const effects = stabilityOf(run, summary);
  return summary.judged
    .toSorted((a, b) => a.row.index - b.row.index)
    .map((one) => {
      const {
        row,
        gold,
        predicted,
        guess,
        outcome,
        probabilities,
        confidence,
        labelMass,
        agreement,
        isUnread,
        replies,
      } = one;
      return {
        run: id,
        line: lineIn(settings.data.file, row.line),
        id: row.id,
        gold: asJson(gold),
        predicted: predicted === null ? null : asJson(predicted),
        outcome,
        confidence,
        probabilities:
          probabilities && Object.fromEntries(labels.map(({ name }, i) => [name, probabilities[i]!])),
        labelMass,
        output: outputOf(run.header.model, row.answer),
        agreement,
        unparsed: isUnread,
        unparsedReason: whyUnparsed({ isUnread, replies }) ?? null,
        cutOff: hasCutOffReply(row.answer),
        exampleLines: (row.examples?.map(([, line]) => line) ?? fixed).map((line) =>
          lineIn(settings.examples!.from.file, line),
        ),
        failure: row.answer.kind === 'failed' ? row.answer.reason : null,
        ...task.extrasOf(one),
        ...(effects && {
          flippedBy: effects.flatMap(({ change, flips }) => (flips.has(row.id) ? change : [])),
        }),
        ...(settings.answer.unsure !== undefined && { guess: guess === undefined ? null : asJson(guess) }),
      };
    });
}

export type RowJson = ReturnType<typeof rowsJson>[number];

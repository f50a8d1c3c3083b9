import { greatest, mean } from 'd3-array';
import { commonTask, compareRuns, type Comparison } from '../comparison/compare';
import { groupBy } from '../counting';
import { baseName } from '../format';
import { describeModel } from '../predictors/kinds/predictorFor';
import { costOfRun, spendingOf, type Spending } from '../runs/cost';
import { describeSplit, describeVaried } from '../runs/describe';
import { datasetKey, describeDataset } from '../runs/listing';
import type { RunOutcomes } from '../runs/outcome';
import type { RunHeader } from '../runs/run';
import { commonIds } from '../runs/sameRows';
import { notesOnServerModelsOf } from '../runs/serverModels';
import type { Figures } from '../tasks/figures';
import { asMistake } from '../tasks/deferring';
import { taskFor, taskKey } from '../tasks/kinds/taskFor';
import { chosenMetric, type MetricChoice } from '../tasks/metricNames';
import { shapeOf, type TaskSettings } from '../tasks/task';
import type { Entry, Spread } from './entry';
import { isFailure } from './failures';
import { resultsByRow, settleStandings } from './standings';

/** The entries on one dataset, in the study's order. */
export interface Ranking {
  dataset: string;
  /** That of the newest run which chose one. */
  metric: MetricChoice;
  entries: Entry[];
  /** Some entry has a result for a row that the best lacks, or the reverse. */
  hasOtherRows: boolean;
  /** Of a study that was interrupted, how many runs are not here. */
  missingRuns: number;
  /** Says so if a server's name stood for several models, or a cache could not be checked. */
  serverNotes: string[];
  /** Of all runs on the dataset, the failed ones too. Undefined if none has a price. */
  spending?: Spending;
  /** If there are just two runs, the second against the first. */
  comparison?: Comparison;
}

const isSeed = (key: string) => key.endsWith('.seed');

/** Ranks runs by their metric, each dataset's and each part's by themselves. They need not be one study's. A study's failed runs are left out. */
export function rank(runs: readonly RunOutcomes[]): Ranking[] {
  const isOneStudy = runs.every(
    ({ header }) => header.study && header.study.id === runs[0]!.header.study!.id,
  );
  const datasetOf = ({ header }: RunOutcomes) =>
    isOneStudy ? header.study!.dataset : datasetKey(header) + (describeSplit(header) ?? '');
  const missingRuns = isOneStudy
    ? Math.min(...runs.map(({ header }) => header.study!.runs)) - runs.length
    : 0;
  const ranked = runs.filter((run) => !isFailure(run));
  const keyOf = (run: RunOutcomes) => datasetOf(run) + taskKey(run.header);
  return [...groupBy(ranked, keyOf)].map(([key, own]) => {
    const groups = [...groupBy(own, ({ header }) => entryKey(header)).values()];
    const headers = own.map(({ header }) => header);
    const { settings } = greatest(headers, ({ settings, started }) => (settings.metric ? started : ''))!;
    const entries = groups.map((group) => entryOf(group, settings));
    if (!isOneStudy) setAsideParts(entries);
    const comparison = own.length === 2 ? compareRuns(own[0]!, own[1]!).comparison : undefined;
    // A study's runs all read one version of a file. Other runs may give one id to two rows, or two ids to one.
    const common = isOneStudy ? undefined : commonIds(own.map(({ identities }) => identities));
    const idsOf = (run: RunOutcomes) => common?.[own.indexOf(run)] ?? run.outcomes.map(({ id }) => id);
    const metric = commonTask(headers, settings).metric();
    const hasOtherRows = settleStandings(
      entries,
      groups.map((group) => resultsByRow(group, idsOf, metric)),
      metric,
    );
    return {
      dataset: isOneStudy ? datasetOf(own[0]!) : describeDataset(headers[0]!),
      metric: chosenMetric(settings),
      entries,
      hasOtherRows,
      missingRuns,
      serverNotes: notesOnServerModelsOf(own),
      spending: spendingOf(runs.filter((run) => keyOf(run) === key)),
      comparison,
    };
  });
}

function settingsOf({ study }: RunHeader, seeds: boolean): [string, string][] {
  return Object.entries(study?.vary ?? {}).filter(([key]) => isSeed(key) === seeds);
}

function entryKey(header: RunHeader): string {
  const { id, study, model, settings } = header;
  if (settingsOf(header, true).length === 0) return id;
  return JSON.stringify([study!.id, study!.prompt, model, settings.model, settingsOf(header, false)]);
}

function entryOf(
  group: RunOutcomes[],
  { metric, positive }: Pick<TaskSettings, 'metric' | 'positive'>,
): Entry {
  const runs = group.map(({ header, ending, outcomes }) => {
    const task = taskFor({ ...shapeOf(header), metric, positive });
    const answered = task.figuresOf(outcomes);
    const whole = answered.deferred
      ? task.figuresOf(outcomes.map((one) => asMistake(task, one.gold, one)))
      : answered;
    return {
      header,
      figures: { ...answered, metric: whole.metric, accuracy: whole.accuracy, macroF1: whole.macroF1 },
      ofAnswered: answered.metric,
      costPerThousandRows: costOfRun({ header, ending })?.perThousandRows ?? null,
      seed: describeVaried({ vary: Object.fromEntries(settingsOf(header, true)) }),
    };
  });
  const share = mean(runs, ({ ofAnswered }) => ofAnswered.deferred ?? 0)!;
  const spread = (valueOf: (figures: Figures) => number | null): Spread | null => {
    const values = runs.flatMap(({ figures }) => valueOf(figures) ?? []);
    if (values.length < runs.length) return null;
    return {
      mean: mean(values)!,
      low: Math.min(...values),
      high: Math.max(...values),
    };
  };
  const costs = runs.flatMap(({ costPerThousandRows }) => costPerThousandRows ?? []);
  const { header } = runs[0]!;
  return {
    prompt: header.study ? header.study.prompt : baseName(header.prompt.file),
    model: describeModel(header.model),
    vary: Object.fromEntries(settingsOf(header, false)),
    runs,
    score: spread((figures) => figures.metric.value),
    accuracy: spread(({ accuracy }) => accuracy),
    macroF1: spread(({ macroF1 }) => macroF1),
    unparsed: spread(({ unparsed, rows }) => (rows ? unparsed / rows : null)),
    costPerThousandRows: costs.length === runs.length ? mean(costs)! : null,
    ...(share > 0 && {
      deferred: { share, score: mean(runs, ({ ofAnswered }) => ofAnswered.value) ?? null },
    }),
    standing: null,
    decidedByFailures: false,
    pValue: null,
  };
}

/** A sample, a run under a limit or an unfinished one is ranked only with its like, and a run of mistakes never. */
function setAsideParts(entries: Entry[]): void {
  const fair = entries.map(({ runs }) => runs[0]!).filter(({ header }) => header.subset !== 'mistakes');
  const most = Math.max(...fair.map(({ figures }) => figures.rows));
  for (const entry of entries) {
    const { header, figures } = entry.runs[0]!;
    const isPart =
      header.subset === 'sample' ||
      header.settings.data.limit !== undefined ||
      figures.rows < header.counts.planned;
    entry.isUnranked = header.subset === 'mistakes' || (isPart && figures.rows < most);
  }
}

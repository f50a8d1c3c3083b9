import { inputError } from '../core/diagnostics';
import { count, percent } from '../core/format';
import { quote, quoteAll } from '../core/names';
import { taskOf, type Run } from '../core/runs/run';
import { summarize } from '../core/runs/summary';
import { metricNames } from '../core/settings/schema';
import { asMistake } from '../core/tasks/deferring';
import { figureAt } from './figurePath';
import { runJson, type RunJson } from './json';

interface Gate {
  flag: '--min' | '--max';
  /** A path in the run's JSON, or one of the short names in `withShortNames`. */
  figure: string;
  bound: number;
}

const upToOne = new RegExp(
  `(^|\\.)(${[...metricNames, 'coverage', 'metricValue', 'flipped', 'withinOne', 'spearman', 'validJson', 'deferredShare'].join('|')})$`,
);

export function parseGate(given: string, flag: Gate['flag'] = '--min'): Gate {
  const [, figure, value] = /^(.+)=(-?\d*\.?\d+)$/s.exec(given) ?? [];
  if (figure === undefined || (upToOne.test(figure) && Math.abs(Number(value)) > 1))
    throw inputError(
      undefined,
      `${flag} needs a figure and a number${figure ? ' up to 1' : ''}, as in macroF1=0.8, not ${quote(given)}.`,
    );
  return { flag, figure, bound: Number(value) };
}

/** `coverage` is the share of the rows that are not deferred. */
function withShortNames(run: RunJson) {
  const { precision, recall, f1 } = run.positive ?? run;
  const weightedKappa = run.metric === 'weightedKappa' ? run.metricValue : run.weightedKappa;
  return { ...run, precision, recall, f1, weightedKappa, coverage: 1 - run.deferredShare };
}

const remedies: [RegExp, string][] = [
  [
    /^(precision|recall|f1)$/,
    'is about one label. Name it with the setting positive, or as in labels.NAME.recall.',
  ],
  [/^weightedKappa$/, 'needs the setting "metric: weightedKappa", which says that the labels are in order.'],
  [/^slices\./, 'needs --by COLUMN.'],
  [/^stability\./, 'needs --stability.'],
];

/** Throws if the run has no such figure. */
export function gatedValue(run: RunJson, { flag, figure }: Gate): number | null {
  const json: Record<string, unknown> = withShortNames(run);
  const [, remedy] = remedies.find(([pattern]) => pattern.test(figure)) ?? [];
  if (remedy && json[figure.split('.')[0]!] === undefined)
    throw inputError(undefined, `${flag} ${figure} ${remedy}`);
  return figureAt(json, figure, flag);
}

function withDeferredAsMistakes(run: Run, by: string[] | undefined, { stability }: RunJson): RunJson {
  const [task, summary] = [taskOf(run.header), summarize(run)];
  const judged = summary.judged.map((one) => asMistake(task, one.gold, one));
  const json = runJson(run, by, { ...summary, judged, figures: task.figuresOf(judged) });
  // Its flips are those of the rows as they were really judged.
  return { ...json, stability: stability?.map((change) => ({ ...change, ...change.deferredAsMistakes })) };
}

function nameOf({ study, prompt, model, dataset, vary }: RunJson): string {
  const varied = Object.entries(vary).map(([key, value]) => `${key} ${JSON.stringify(value)}`);
  return study ? [prompt ?? [], model, dataset, varied].flat().join(', ') : dataset;
}

/** Why a run misses its gates. Failed rows miss any, since what the model would have said of them is unknown. */
export function missedGates(run: Run, gates: Gate[], by?: string[]): string[] {
  if (gates.length === 0) return [];
  const json = runJson(run, by);
  const name = nameOf(json);
  const needsFurther = gates.some(({ figure }) => /^(raters|allRaters|raterPairs|stability)\./.test(figure));
  const further = needsFurther ? (run.further ?? []) : [];
  const failed = json.failed + further.filter(({ answer }) => answer.kind === 'failed').length;
  if (failed) return [`${name}: ${gates[0]!.flag} is missed, because ${count(failed, 'row')} failed.`];
  // Only a bound on the rows that are answered keeps a prompt from passing by deferring the others.
  const isBounded = gates.some(({ flag, figure }) =>
    (flag === '--min' ? /^coverage$/ : /^deferred(Share)?$/).test(figure),
  );
  const defers = json.deferred > 0 || json.stability?.some(({ deferredShare }) => deferredShare > 0);
  const strict = defers && !isBounded ? withDeferredAsMistakes(run, by, json) : undefined;
  const why = ` That counts the ${json.deferred ? `${percent(json.deferredShare)} of ` : ''}rows that were deferred as mistakes. To judge only the others, add a floor on their share, as in --min coverage=0.8.`;
  const judged = strict ?? json;
  return gates.flatMap((gate) => {
    const { flag, figure, bound } = gate;
    const absent = json.absentLabels.filter((label) => judged.labels[label]!.support === 0);
    const isAverage = /^(\w+F1|averages\..*)$/.test(figure === 'metricValue' ? json.metric : figure);
    if (isAverage && absent.length)
      return `${name}: ${flag} ${figure} is missed, because no ${json.deferred ? 'answered' : 'evaluated'} row has ${quoteAll(absent)}. Evaluate more rows.`;
    const plain = gatedValue(json, gate);
    const value = /(^|\.)(unparsed|deferred|deferredShare)$/.test(figure) ? plain : gatedValue(judged, gate);
    // A mean that is exactly the bound must not miss it by a rounding error.
    if (value !== null && (flag === '--min' ? value - bound : bound - value) >= -1e-12) return [];
    return `${name}: ${figure} is ${value === null ? 'undefined' : Number(value.toFixed(6))}, and ${flag} asks for ${bound}.${value === plain ? '' : why}`;
  });
}

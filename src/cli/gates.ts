import { inputError } from '../core/diagnostics';
import { count, percent } from '../core/format';
import { quote, quoteAll, unknownName } from '../core/names';
import { metricNames } from '../core/settings/schema';
import type { FiguresJson, RunJson } from './json';

/** `coverage` is the share of the rows that are not deferred. */
const figureNames = [...metricNames, 'coverage'] as const;

export interface Gate {
  figure: (typeof figureNames)[number];
  least: number;
}

export function parseGate(given: string): Gate {
  const [, name, value] = /^(\w+)=(-?\d*\.?\d+)$/.exec(given) ?? [];
  if (name === undefined || Math.abs(Number(value)) > 1) {
    throw inputError(
      undefined,
      `--min needs a figure and a number up to 1, as in macroF1=0.8, not ${quote(given)}.`,
    );
  }
  const figure = figureNames.find((known) => known === name);
  if (!figure)
    throw inputError(
      undefined,
      ...unknownName(`--min knows no figure ${quote(name)}.`, name, figureNames, 'figures'),
    );
  return { figure, least: Number(value) };
}

function valueIn(run: FiguresJson, figure: Gate['figure']): number | null {
  if (figure === 'coverage') return 1 - run.deferredShare;
  if (figure === 'f1' || figure === 'precision' || figure === 'recall') {
    const value = (run.positive ?? run)[figure];
    if (value !== undefined) return value;
    throw inputError(undefined, `--min ${figure} is about one label. Name it with the setting positive.`);
  }
  if (figure !== 'weightedKappa') return run[figure];
  if (run.weightedKappa !== undefined) return run.weightedKappa;
  if (run.metric === figure) return run.metricValue;
  throw inputError(
    undefined,
    '--min weightedKappa needs the setting "metric: weightedKappa", which says that the labels are in order.',
  );
}

/** Why a run misses its gates. Failed rows miss any, since what the model would have said of them is unknown. */
export function missedGates(run: RunJson, gates: Gate[]): string[] {
  const name = run.study
    ? [
        run.prompt ?? [],
        run.model,
        run.dataset,
        Object.entries(run.vary).map(([key, value]) => `${key} ${JSON.stringify(value)}`),
      ]
        .flat()
        .join(', ')
    : run.dataset;
  if (gates.length && run.failed)
    return [`${name}: --min is missed, because ${count(run.failed, 'row')} failed.`];
  // Only a floor on the rows that are answered keeps a prompt from passing by deferring the others.
  const strict = gates.some(({ figure }) => figure === 'coverage') ? undefined : run.deferredAsMistakes;
  const why = strict
    ? ` That counts the ${percent(run.deferredShare)} of rows that were deferred as mistakes. To judge only the others, add a floor on their share, as in --min coverage=0.8.`
    : '';
  return gates.flatMap(({ figure, least }) => {
    const absent = run.absentLabels.filter((label) => (strict ?? run).labels[label]!.support === 0);
    if (figure.endsWith('F1') && absent.length)
      return `${name}: --min ${figure} is missed, because no ${run.deferred ? 'answered' : 'evaluated'} row has ${quoteAll(absent)}. Evaluate more rows.`;
    const value = valueIn(strict ?? run, figure);
    // A mean that is exactly the bound must not miss it by a rounding error.
    if (value !== null && value >= least - 1e-12) return [];
    return `${name}: ${figure} is ${value === null ? 'undefined' : Number(value.toFixed(6))}, and --min asks for ${least}.${why}`;
  });
}

import { requireLabel } from '../data/labels';
import { inputError } from '../diagnostics';
import { quote, quoteAll } from '../names';
import type { ReadSettings } from '../settings/read';
import { taskFor } from '../tasks/kinds/taskFor';
import { needsPositive } from '../tasks/metricNames';
import type { TaskSettings, TaskShape } from '../tasks/task';

const mostChoices = 8;

export function planMetric(
  { settings, placeOf }: ReadSettings,
  shape: TaskShape,
): Pick<TaskSettings, 'positive' | 'metric'> {
  const { metric, positive } = settings;
  const { labels, task } = shape;
  const { metrics } = taskFor(shape);
  if (metric && !metrics.includes(metric))
    throw inputError(
      placeOf('metric'),
      `The metric ${metric} has no meaning ${task === 'fields' ? 'with fields' : `for task: ${task!}`}. Use ${metrics.length > 1 ? 'one of ' : ''}${metrics.join(', ')}.`,
    );
  if (labels.length === 0) {
    if (positive === undefined) return { metric };
    throw inputError(
      placeOf('positive'),
      'This task has no labels, so none is the positive one. Remove positive.',
    );
  }
  const names = labels.map(({ name }) => name);
  if (
    metric === 'weightedKappa' &&
    !settings.labels &&
    names.length > 2 &&
    names.some((name) => !Number.isFinite(Number(name)))
  )
    throw inputError(
      placeOf('metric'),
      `Weighted kappa depends on the order of the labels, which cannot be told from ${quoteAll(names)}. List them under labels, from the lowest to the highest.`,
    );
  if (positive !== undefined)
    return { metric, positive: requireLabel(labels, positive, placeOf('positive')) };
  if (metric === undefined || !needsPositive(metric)) return { metric };
  throw inputError(
    placeOf('metric'),
    `The metric ${metric} is about one label. Name it, as in "positive: ${labels.at(-1)!.name}"${metric === 'f1' ? ', or use macroF1 for the mean over all labels' : ''}.`,
    {
      code: 'unsettled',
      choices: labels
        .slice(0, mostChoices)
        .map(({ name }) => ({ title: `Measure ${quote(name)}`, setting: ['positive'], value: name })),
    },
  );
}

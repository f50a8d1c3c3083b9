import { inputError } from '../diagnostics';
import { findName, quote, unknownName } from '../names';
import { columnFor } from '../prompt/variables';
import type { ReadSettings } from '../settings/read';
import type { Bound } from './bind';

/** The columns of the two inputs that a judge compares. Throws if they cannot be swapped. */
export function pairOf(
  { data: { dataset }, prompt }: Bound,
  { settings, placeOf }: ReadSettings,
): [number, number] | undefined {
  if (!settings.pair) return undefined;
  const given = [...prompt.bindings.columnsRead, ...prompt.textColumns];
  const names = [...dataset.inputs.keys(), ...dataset.columns].filter((name) =>
    given.includes(columnFor(dataset, name)),
  );
  const [first, second] = settings.pair.map((name, i) => {
    if (findName(names, name) >= 0) return columnFor(dataset, names[findName(names, name)]!);
    throw inputError(
      placeOf('pair', i),
      ...unknownName(`The prompt reads no input ${quote(name)}.`, name, names, 'inputs'),
    );
  }) as [number, number];
  const fault =
    first === second
      ? 'pair names one input twice. Name the two that the judge compares.'
      : prompt.task !== undefined || prompt.labels.length < 2
        ? 'pair needs task: single, and at least two labels to stand for the two inputs. Remove it.'
        : prompt.labels.length > 2 && !settings.labels
          ? 'With pair, the first two labels stand for the two inputs. List the labels in that order, under labels.'
          : undefined;
  if (fault) throw inputError(placeOf('pair'), fault);
  return [first, second];
}

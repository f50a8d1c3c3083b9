import { labelMatcher, relabeller, statedLabels } from '../data/labels';
import { needsDataSetting } from '../data/neededSetting';
import type { Table } from '../data/table';
import { inputError, type Diagnostic, type Place } from '../diagnostics';
import { baseName } from '../format';
import { findName, nearestName, quoteAll } from '../names';
import type { DatasetSettings } from '../settings/datasetSchema';
import type { LabelSetting } from '../settings/schema';

const rowsLookedAt = 1000;

export const labelRowsAdvice = 'Give some rows their labels with Label Rows, in the editor.';

/** Whether labelling some rows could mend this. */
export function asksForGold({ detail }: Diagnostic): boolean {
  return detail?.code === 'needsSetting' && detail.setting === 'data.label';
}

/** Throws if the file lacks its gold columns, and nothing suggests that the gold is there under another name. */
export function refuseUnlabelled(
  { file, columns, records }: Table,
  { label: names, relabel }: DatasetSettings,
  labels: LabelSetting[],
  place: Place | undefined,
): void {
  if (names.some((name) => findName(columns, name) >= 0 || nearestName(name, columns) !== undefined)) return;
  const [match, relabelled] = [labelMatcher(statedLabels(labels)), relabeller(relabel)];
  const holdsGold = (column: number) => {
    const filled = records.slice(0, rowsLookedAt).flatMap(({ cells }) => cells[column]!.trim() || []);
    return filled.filter((cell) => match(relabelled(cell)) !== undefined).length > filled.length / 2;
  };
  if ([...columns.keys()].some(holdsGold)) return;
  throw inputError(
    place,
    `${baseName(file)} has no gold yet. ${labelRowsAdvice} That adds the column ${quoteAll(names)}. If the gold is in another column, name it in data.label.`,
    needsDataSetting('label'),
  );
}

import type { Row } from '../../data/dataset';
import { labelMatcher, relabeller } from '../../data/labels';
import { inputError, type DiagnosticDetail } from '../../diagnostics';
import { quote } from '../../names';
import type { BoundPrompt } from '../../prompt/boundPrompt';
import type { ReadSettings } from '../../settings/read';

export const howPredictionsAreWritten: DiagnosticDetail = {
  code: 'unsettled',
  choices: [
    { title: 'Read the predictions as gold is read', setting: ['model', 'relabel'], value: true },
    { title: 'Read the predictions as labels', setting: ['model', 'relabel'], value: false },
  ],
};

/**
 * Whether a column's predictions are on gold's scale before `data.relabel`, so that every one goes through it. That
 * matters only where a value is both a label and a key that is mapped to another.
 */
export function relabelsPredictions(
  { settings, placeOf }: ReadSettings,
  { labels }: BoundPrompt,
  { rows, column, relabel }: { rows: Row[]; column: number; relabel?: Record<string, string> },
): boolean {
  if (!relabel || settings.model?.relabel !== undefined) return settings.model?.relabel ?? false;
  const [match, relabelled] = [labelMatcher(labels), relabeller(relabel)];
  const values = [...new Set(rows.map(({ cells }) => cells[column]!))];
  const contested = values.find(
    (value) => match(value) !== undefined && match(value) !== match(relabelled(value)),
  );
  if (contested === undefined) return false;
  if (values.some((value) => match(value) === undefined && match(relabelled(value)) !== undefined))
    return true;
  throw inputError(
    placeOf('model', 'column'),
    `The prediction ${quote(contested)} is a label, and data.relabel also maps it to ${quote(relabelled(contested))}. Set model.relabel to true if predictions are written as gold is, or to false if they are labels already.`,
    howPredictionsAreWritten,
  );
}

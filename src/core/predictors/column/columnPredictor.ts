import { requireColumn, type Row } from '../../data/dataset';
import { labelMatcher, withDecimalPoint } from '../../data/labels';
import { inputError } from '../../diagnostics';
import type { ColumnIdentity } from '../../models/identity';
import { quote } from '../../names';
import { openKnown } from '../asking/known';
import type { Predictor, PredictorPlan } from '../predictor';
import { labelsOfClassPredictions } from './classPredictions';
import { relabelsPredictions } from './relabelling';

export interface ColumnModel {
  kind: 'column';
  name: string;
  column: number;
  hasDecimalCommas?: boolean;
  labelOfCell?: Map<string, string>;
}

const identityOf = ({ name }: ColumnModel): ColumnIdentity => ({ kind: 'column', name });

/** Predictions that are in the dataset already. */
export const columnPredictor: Predictor<ColumnModel, ColumnIdentity> = {
  reads: 'predictions',

  plan({ read, layout, bound, rows }) {
    const name = read.settings.model!.column!;
    const place = read.placeOf('model', 'column');
    const column = requireColumn(layout, name, place);
    if (layout.gold.includes(column))
      throw inputError(
        place,
        `${quote(name)} is the gold column, which is always right. Name the column with the predictions.`,
      );
    const model: ColumnModel = { kind: 'column', name, column, hasDecimalCommas: layout.hasDecimalCommas };
    const labelOfCell = labelsOfClassPredictions(read, bound.labels, { layout, rows, column });
    if (labelOfCell) return { model: { ...model, labelOfCell } };
    const relabelsAll = relabelsPredictions(read, bound, { rows, column, relabel: layout.relabel });
    return { model, answer: relabelsAll ? { relabelsAll } : {} };
  },

  keyOf: ({ name }) => ['column', name],

  identityOf,

  open<R extends Row>({ model, prompt }: PredictorPlan<ColumnModel>) {
    const match = labelMatcher(prompt.labels);
    const valueOf = ({ cells }: Row) => {
      const cell = model.labelOfCell?.get(cells[model.column]!) ?? cells[model.column]!;
      return model.hasDecimalCommas && match(cell) === undefined ? withDecimalPoint(cell) : cell;
    };
    return Promise.resolve(openKnown<R>(identityOf(model), valueOf));
  },

  describe: ({ name }) => ({
    title: `column ${quote(name)}`,
    shortName: `column ${name}`,
    ignoresPromptAs: 'column',
    origin: 'Predictions read from the file',
  }),
};

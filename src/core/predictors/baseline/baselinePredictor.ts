import { textOf } from '../../data/text';
import { count } from '../../format';
import type { BaselineIdentity } from '../../models/identity';
import { shapeOf } from '../../tasks/task';
import { requireChoices } from '../asking/choices';
import { openKnown } from '../asking/known';
import { unclearText } from '../asking/unclearText';
import type { Predictor } from '../predictor';
import type { BaselineRequest } from '../services';
import { trainingFor } from './trainingRows';

export interface BaselineModel extends Omit<BaselineRequest, 'texts' | 'shape'> {
  kind: 'baseline';
}

const identityOf = ({ name, training }: BaselineModel): BaselineIdentity => ({
  kind: 'baseline',
  name,
  trainedOn: training.length,
});

/** A simple classifier for a prompt to beat. Training takes seconds and always ends the same, so only its rows are kept. */
export const baselinePredictor: Predictor<BaselineModel, BaselineIdentity> = {
  reads: 'text',
  learns: true,

  plan({ read, layout, bound, pool, rows, isMeasured }) {
    const name = read.settings.model!.baseline as BaselineModel['name'];
    const place = read.placeOf('model', 'baseline');
    if (name === 'tfidf') requireChoices(bound, place);
    if (name === 'tfidf' && bound.isTextUnclear)
      throw unclearText(
        bound.textColumns.map((column) => layout.columns[column]!),
        place,
      );
    const evaluated = { rows: isMeasured ? rows : [], textColumns: bound.textColumns };
    const { training, warnings } = trainingFor(pool, evaluated, place);
    return { model: { kind: 'baseline', name, training }, warnings };
  },

  keyOf: ({ name }) => name,

  lessonsOf: ({ training }) => training,

  identityOf,

  async open({ model, prompt, rows }, services, options) {
    const { name, training } = model;
    options.onActivity({ title: `Training the ${name} baseline` });
    const texts = rows.map((row) => textOf(row, prompt.textColumns, '\n'));
    const labels = await services.predictBaseline({ name, training, texts, shape: shapeOf(prompt) }, options);
    const byIndex = new Map(rows.map(({ index }, i) => [index, labels[i]!]));
    return openKnown(identityOf(model), ({ index }) => byIndex.get(index)!);
  },

  describe: ({ name, trainedOn }) => ({
    title: `${name} baseline (trained on ${count(trainedOn, 'row')})`,
    shortName: `${name} baseline`,
    ignoresPromptAs: 'baseline',
    origin: 'Predictions of a baseline, which ignores the prompt',
    mayBeConstant: true,
  }),
};

import { groupBy } from '../../../core/counting';
import { fieldOf, itemsOf, listOf, textOf, type Value } from '../jsonValues';
import type { RowTool } from './rowTool';

/** The labels of one result: choices, a rating, the side that won a comparison, or paths in a taxonomy. */
function labelsIn(result: Value): Value[] {
  const value = fieldOf(result, 'value');
  const paths = itemsOf(fieldOf(value, 'taxonomy')).map((path): Value => ({
    kind: 'string',
    text: itemsOf(path).map(textOf).join(' > '),
  }));
  const single = ['rating', 'selected'].flatMap((key) => fieldOf(value, key) ?? []);
  return [...itemsOf(fieldOf(value, 'choices')), ...paths, ...single];
}

const isSet = (annotation: Value, flag: string) => textOf(fieldOf(annotation, flag)) === 'true';

/** Each question becomes a column, with a list of labels for each annotation. One marked as ground truth decides. */
export const labelStudio: RowTool = {
  reading: "Label Studio's export, without cancelled annotations",
  isContent: (column) => column.startsWith('data.'),
  derive(row) {
    const source = ['annotations', 'completions'].find((key) => fieldOf(row, key)?.kind === 'list');
    const all = source && itemsOf(fieldOf(row, source));
    if (!all || fieldOf(row, 'data')?.kind !== 'object' || !all.every((one) => fieldOf(one, 'result')))
      return undefined;
    const kept = all.filter((one) => !isSet(one, 'was_cancelled') && !isSet(one, 'skipped'));
    const truths = kept.filter((one) => isSet(one, 'ground_truth'));
    const answers = (truths.length ? truths : kept).flatMap((annotation) => {
      const results = itemsOf(fieldOf(annotation, 'result'));
      return [...groupBy(results, (result) => textOf(fieldOf(result, 'from_name')) ?? 'label')]
        .map(([question, own]) => ({ question, labels: own.flatMap(labelsIn) }))
        .filter(({ labels }) => labels.length > 0);
    });
    return [...groupBy(answers, ({ question }) => question)].map(([name, raters]) => {
      const [only, another] = raters.flatMap(({ labels }) => labels);
      const value = another ? listOf(raters.map(({ labels }) => listOf(labels))) : only!;
      return { name, otherName: `${source}.${name}`, value, source, role: 'gold' };
    });
  },
};

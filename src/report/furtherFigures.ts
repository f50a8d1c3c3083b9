import { percent, ratio } from '../core/format';
import type { Figures } from '../core/tasks/figures';

/** A figure that only some tasks have, for the headline of a page or a report. */
export interface FurtherFigure {
  name: string;
  value: string;
  note: string;
  explanation: string;
}

/** Without the one that is the run's metric. */
export function furtherFigures({
  task,
  metric,
  averages,
  grades,
  values,
  validJson,
}: Figures): FurtherFigure[] {
  const both = ({ precision, recall }: Figures['averages']['micro']) =>
    `precision ${ratio(precision)}, recall ${ratio(recall)}`;
  const all: (FurtherFigure | false | undefined)[] = [
    task === 'multiple' &&
      metric.name !== 'microF1' && {
        name: 'Micro F1',
        value: ratio(averages.micro.f1),
        note: both(averages.micro),
        explanation:
          'F1 over all labels of all rows together. Unlike accuracy, it gives credit for a set that is partly right.',
      },
    grades &&
      metric.name !== 'weightedKappa' && {
        name: 'Weighted kappa',
        value: ratio(grades.weightedKappa),
        note: '',
        explanation:
          'Agreement with gold beyond chance, in which a prediction costs more the farther off it is. 1 is full agreement, and 0 is none.',
      },
    grades && {
      name: 'Mean absolute error',
      value: ratio(grades.meanAbsoluteError),
      note: `${percent(grades.withinOne)} within one grade`,
      explanation:
        'How many grades a prediction is off, on average. A row without one counts as the farthest.',
    },
    grades && {
      name: 'Spearman',
      value: ratio(grades.spearman),
      note: '',
      explanation: 'How far the predictions put the rows in the same order as gold does, from −1 to 1.',
    },
    values &&
      metric.name !== 'f1' && {
        name: 'F1 of values',
        value: ratio(values.f1),
        note: both(values),
        explanation:
          'Precision is the share of the given values that are right. Recall is the share of the gold values that were found.',
      },
    typeof validJson === 'number' && {
      name: 'Valid JSON',
      value: percent(validJson),
      note: 'of the replies',
      explanation:
        'Replies that a JSON parser takes as they are. Assay also reads JSON that has text or a code fence around it.',
    },
  ];
  return all.filter((figure) => figure !== false && figure !== undefined);
}

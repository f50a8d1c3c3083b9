import { percent, ratio } from '../core/format';
import type { Figures } from '../core/tasks/figures';

/** A figure that only some tasks have, for the headline of a page or a report. */
interface FurtherFigure {
  name: string;
  value: string;
  note: string;
  explanation: string;
}

/** Each of these figures can also be the run's metric, and is then explained in the same words. */
export const taskExplanations = {
  microF1OfSets:
    'Micro F1 is F1 over all labels of all rows together. Unlike accuracy, it gives credit for a row whose labels are partly right.',
  weightedKappa:
    'Weighted kappa measures agreement with the gold grades beyond chance. A prediction that is further off costs more. 1 is perfect, and 0 is no better than chance.',
  f1OfValues:
    'Precision is the share of the extracted values that are right. Recall is the share of the gold values that were found. F1 is high only when both are high.',
};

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
        explanation: taskExplanations.microF1OfSets,
      },
    grades &&
      metric.name !== 'weightedKappa' && {
        name: 'Weighted kappa',
        value: ratio(grades.weightedKappa),
        note: '',
        explanation: taskExplanations.weightedKappa,
      },
    grades && {
      name: 'Mean absolute error',
      value: ratio(grades.meanAbsoluteError),
      note: `${percent(grades.withinOne)} within one grade`,
      explanation:
        'This is how many grades a prediction is off, on average. A row with no prediction counts as the largest possible error.',
    },
    grades && {
      name: 'Spearman',
      value: ratio(grades.spearman),
      note: '',
      explanation:
        "Spearman's correlation says whether the predictions rank the rows as the gold grades do. It goes from −1 to 1.",
    },
    values &&
      metric.name !== 'f1' && {
        name: 'F1 of values',
        value: ratio(values.f1),
        note: both(values),
        explanation: taskExplanations.f1OfValues,
      },
    typeof validJson === 'number' && {
      name: 'Valid JSON',
      value: percent(validJson),
      note: 'of the replies',
      explanation:
        'This is the share of the replies that a JSON parser accepts unchanged. Assay also reads JSON that has text or a code fence around it.',
    },
  ];
  return all.filter((figure) => figure !== false && figure !== undefined);
}

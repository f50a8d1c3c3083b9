import { count, interval, percent, ratio } from '../src/core/format';
import { describeAbsent, describeCeiling } from '../src/core/runs/gaps';
import type { Figures } from '../src/core/tasks/single/figures';
import { Explained } from './Explained';
import { explainAccuracy, explainLabel, explainMajority, explanations } from './explanations';

export function Headline({
  figures,
  positive,
  unparsedAs,
  absentLabels,
  name: accuracyName,
}: {
  figures: Figures;
  positive?: string;
  unparsedAs?: string;
  absentLabels: string[];
  name: string;
}) {
  const { accuracy, accuracyInterval, majority, unparsed, failed, rows } = figures;
  const index = figures.labels.findIndex(({ name }) => name === positive);
  const label = figures.labels[index];
  return (
    <section class="headline" aria-label="Headline figures">
      <Figure
        name={accuracyName}
        value={percent(accuracy)}
        note={accuracyInterval ? `95% interval ${interval(accuracyInterval)}` : ''}
        explanation={explainAccuracy(figures)}
      />
      <Figure
        name="Macro F1"
        value={ratio(figures.macroF1)}
        note={[count(rows, 'row'), describeAbsent(absentLabels)].filter(Boolean).join(', ')}
        explanation={explanations.macroF1}
      />
      {label && (
        <Figure
          name={`F1 of ${label.name}`}
          value={ratio(label.f1)}
          note={`precision ${ratio(label.precision)}, recall ${ratio(label.recall)}`}
          explanation={explainLabel(label, figures.confusion[index]![index]!).f1}
        />
      )}
      {majority && (
        <Figure
          name="Majority label"
          value={percent(majority.share)}
          note={`always ${majority.label}`}
          explanation={explainMajority(majority)}
        />
      )}
      {unparsed > 0 && (
        <Figure
          name="Unparsed"
          value={percent(unparsed / rows)}
          note={count(unparsed, 'row') + (unparsedAs === undefined ? '' : `, as ${unparsedAs}`)}
          explanation={explanations.unparsed}
        />
      )}
      {failed > 0 && (
        <Figure
          name="Failed"
          value={percent(failed / rows)}
          note={`${count(failed, 'row')}: ${describeCeiling(figures)}`}
          explanation={explanations.failed}
        />
      )}
    </section>
  );
}

export function MistakesHeadline({ figures: { right, rows } }: { figures: Figures }) {
  return (
    <section class="headline" aria-label="Headline figures">
      <Figure
        name="Earlier mistakes now right"
        value={`${count(right)} of ${count(rows)}`}
        note="not a fair estimate"
        explanation="Only the last run's mistakes were evaluated, so rows that an edit broke cannot show here."
      />
    </section>
  );
}

function Figure({
  name,
  value,
  note,
  explanation,
}: Record<'name' | 'value' | 'note' | 'explanation', string>) {
  return (
    <Explained class="figure" explanation={explanation}>
      <div class="name">{name}</div>
      <div class="value">{value}</div>
      <div class="quiet">{note}</div>
    </Explained>
  );
}

import { count, percent, ratio } from '../src/core/format';
import { describeInterval, describeMajority } from '../src/core/runs/describe';
import { describeAbsent, describeCeiling } from '../src/core/runs/gaps';
import { answeredRows, type Figures } from '../src/core/tasks/figures';
import { companionOf, metricTitle, metricValue, type MetricChoice } from '../src/core/tasks/metricNames';
import type { RunView } from '../src/core/views/resultsPage';
import { furtherFigures } from '../src/report/furtherFigures';
import { Explained } from './Explained';
import { explainAccuracy, explainLabel, explainMajority, explainMetric, explanations } from './explanations';

export function Headline({ run }: { run: RunView }) {
  const { figures, positive, unparsedAs, groups, majorityUnbeaten } = run;
  const { metric, majority, unparsed, failed, rows } = figures;
  const index = figures.labels.findIndex(({ name }) => name === positive);
  const label = metric.name === 'f1' ? undefined : figures.labels[index];
  const on = [run.subset ? 'a sample' : [], run.part ?? []].flat().join(' of ');
  const companion = companionOf(metric);
  const hasCompanion = figures.labels.length > 0 || companion.name === 'accuracy';
  const explain = ({ name }: MetricChoice) =>
    name === 'accuracy' ? explainAccuracy(figures) : explainMetric(name, figures);
  return (
    <section class="headline" aria-label="Headline figures">
      <Figure
        name={`${metricTitle(metric)}${on ? ` on ${on}` : ''}${run.status === 'finished' ? '' : ' so far'}${run.modelsMark}`}
        value={metricValue(metric, metric.value)}
        note={[describeInterval(metric), run.order, !hasCompanion && count(rows, 'row')]
          .filter(Boolean)
          .join(', ')}
        explanation={
          explain(metric) +
          (groups && ` Related rows are not independent, so the interval is based on ${groups}.`)
        }
      />
      {run.deferring && (
        <Figure
          name="Deferred"
          value={percent(figures.deferred / rows)}
          note={run.deferring}
          explanation={explanations.deferred}
        />
      )}
      {hasCompanion && (
        <Figure
          name={metricTitle(companion)}
          value={metricValue(companion, figures[companion.name])}
          note={[count(answeredRows(figures), 'row'), groups, describeAbsent(run.absentLabels, figures)]
            .filter(Boolean)
            .join(', ')}
          explanation={explain(companion)}
        />
      )}
      {furtherFigures(figures).map((figure) => (
        <Figure {...figure} />
      ))}
      {label && (
        <Figure
          name={`F1 of ${label.name}`}
          value={ratio(label.f1)}
          note={`precision ${ratio(label.precision)}, recall ${ratio(label.recall)}`}
          explanation={explainLabel(label).f1}
        />
      )}
      {majority && (
        <Figure
          name={figures.confusion.length ? 'Majority label' : 'Commonest answer'}
          value={percent(majority.share)}
          note={`always ${describeMajority(metric, majority.label)}`}
          explanation={explainMajority(majority.label)}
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
      {majorityUnbeaten && run.status === 'finished' && <p class="notice warning">{majorityUnbeaten}</p>}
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
        explanation="Only the last run's mistakes were evaluated. If your edit broke rows that were right before, this figure does not show it."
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

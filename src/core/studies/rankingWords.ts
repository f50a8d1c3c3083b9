import { greatest } from 'd3-array';
import { count } from '../format';
import { quote } from '../names';
import { aboutModel } from '../predictors/kinds/predictorFor';
import { onlyPrediction } from '../runs/cautions';
import { describeMajorityUnbeaten, describeTries } from '../runs/describe';
import { significance } from '../statistics/paired';
import { metricName, metricValue, type MetricChoice } from '../tasks/metricNames';
import type { Entry, EntryView } from './entry';
import { reaches } from './standings';

// What a ranking's table comes to, in sentences.

export function verdictOn(entries: EntryView[], metric: MetricChoice): string {
  const having = (standing: Entry['standing']) => entries.filter((entry) => entry.standing === standing);
  const [best, ...tied] = having('best');
  if (!best)
    return entries.some(({ isUnranked }) => isUnranked) ? 'No run can be ranked.' : 'No run has a result.';
  const score =
    (metric.name === 'accuracy' ? '' : `${metricName(metric)} `) + metricValue(metric, best.score!.mean);
  if (entries.length === 1) return `${best.name}: ${score}.`;
  const [close, worse] = [having('not clearly worse').length, having('worse').length];
  const are = (amount: number) => `${count(amount)} ${amount === 1 ? 'is' : 'are'}`;
  const others = [
    ...(close ? [`${are(close)} not clearly worse`] : []),
    ...(worse ? [`${are(worse)} clearly worse`] : []),
  ];
  const sharers = tied.length > 2 ? [`${count(tied.length)} more`] : tied.map(({ name }) => name);
  const rest = entries.length - 1 - tied.length;
  const highest = `${tied.length ? 'Joint highest' : 'Highest'}: ${[best.name, ...sharers].join(' and ')}, at ${score}.`;
  if (rest > 0 && close + worse === rest && close * worse === 0) {
    const subject = rest === 1 ? 'The other is' : close ? 'None of the others is' : 'All the others are';
    return `${highest} ${subject} ${close && rest === 1 ? 'not ' : ''}clearly worse.`;
  }
  return others.length ? `${highest} Of the others, ${others.join(' and ')}.` : highest;
}

export function cautionsOn(views: EntryView[], entries: Entry[], hasOtherRows: boolean): string[] {
  const failing = views.filter(({ failed }) => failed > 0).length;
  const partial = entries
    .flatMap(({ runs }) => runs)
    .filter(({ header, figures }) => figures.rows < header.counts.planned);
  const all = entries.flatMap(({ runs }) => runs);
  const constant = all.filter(
    ({ header, figures }) => !aboutModel(header.model).mayBeConstant && onlyPrediction(figures) !== undefined,
  ).length;
  const best = entries.find(({ standing }) => standing === 'best');
  const isSavedBySeeds = (entry: Entry) =>
    entry.standing === 'not clearly worse' && entry.pValue! < significance && reaches(entry, best!);
  const last = greatest(all, ({ header }) => header.triedOnTest?.length ?? 0)!.header;
  const [onlyRun, otherRun] = best?.runs ?? [];
  return [
    ...[describeTries(last) ?? []].flat(),
    ...(onlyRun && !otherRun && describeMajorityUnbeaten(onlyRun.header, onlyRun.figures.metric)
      ? [`Even the best does not beat always answering ${quote(onlyRun.figures.metric.ofMajority!.label)}.`]
      : []),
    ...(entries.some(isSavedBySeeds)
      ? [
          "A p-value covers the luck of the rows, and not that of the seeds. So a line is not called worse if its range over the seeds overlaps the best line's, however small its p-value.",
        ]
      : []),
    ...(constant
      ? [
          `${count(constant)} of ${count(all.length, 'run')} gave every row the same label. With a local model, try answer.mode: score and answer.calibrate: batch.`,
        ]
      : []),
    ...(views.length > 2
      ? [
          `The best of ${count(views.length)} on one set of rows scores too high: part of its lead is luck. Confirm it on ${last.split === 'dev' && last.counts.otherPart ? 'the test part' : 'rows that played no part in choosing it'}.`,
        ]
      : []),
    ...(views.some(({ deferred }) => deferred)
      ? [
          'The ranking counts deferred rows as mistakes, so that no prompt wins by leaving the hard rows to a person.',
        ]
      : []),
    ...(hasOtherRows
      ? [
          "The runs are not all on the same rows with the same gold. Each figure covers its own run's rows. Each test uses the rows that a run shares with the best run.",
        ]
      : []),
    ...(failing
      ? [
          `Rows failed in ${count(failing)} of these, and count as mistakes. Evaluate again to ask about them once more.`,
        ]
      : []),
    ...(partial.length
      ? [
          `${count(partial.length, 'run')} did not finish, and ${partial.length > 1 ? 'their' : 'its'} figures are for the rows reached.`,
        ]
      : []),
  ];
}

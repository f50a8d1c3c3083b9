import { confidenceOf } from '../analysis/confidence';
import { curveOf, labelsWithCurves } from '../analysis/curves';
import { ratersOf } from '../analysis/raters';
import { slicesOf } from '../analysis/slices';
import { stabilityOf, type ChangeEffect } from '../analysis/stability';
import { opinionsOn, suspectsIn } from '../analysis/suspects';
import { wordsOfMistakes, type LabelWords } from '../analysis/words';
import { corrected, noteOnCorrections } from '../correction/corrected';
import type { GoldNow } from '../correction/rowsNow';
import { judgeUnfitted, type JudgedRow } from '../runs/judge';
import { outcomesOf, type RunOutcomes } from '../runs/outcome';
import type { Run, RunSummary } from '../runs/run';
import { summarize, type Summary } from '../runs/summary';
import { setAgainst, viewComparison, viewHistory, type Against } from './comparisonView';
import { rowsPerPage, type Insight, type RowQuery, type RunOutline, type RunView } from './resultsPage';
import { countKinds, narrowRows, rowKinds, saidMore, sortRows, type RowContext } from './rowList';
import { outlineOf, viewRow } from './runView';

const shownSlices = 20;

/** All that follows from the rows and their gold. Each part is worked out when it is first asked for. */
interface Derived extends Summary {
  outline?: RunOutline;
  against?: Against;
  suspects?: RowContext['suspects'];
  effects?: ChangeEffect[];
  insights: Map<string, Insight>;
  words?: LabelWords[] | 'counting';
}

/** Answers a page's queries about one run, which may still be growing. `onChange` is called when slow work is done. */
export class RunExplorer {
  private unfitted: JudgedRow[] = [];
  private derived: Derived | undefined;
  private judgedSoFar = 0;
  private gold: GoldNow['changed'] = new Map();
  private opinions: Map<string, string>[] = [];
  /** The rows that were last listed, as they were judged when the user chose that list. */
  private listed: { choice: string; rows: JudgedRow[]; isHeld?: boolean } | undefined;
  private context: RowContext = {};
  private compared: { other: RunOutcomes; isLast: boolean } | undefined;
  private history: RunSummary[] = [];

  constructor(
    private readonly run: Run,
    private readonly onChange: () => void = () => undefined,
  ) {}

  correct(gold: GoldNow['changed']): void {
    if (JSON.stringify([...gold]) === JSON.stringify([...this.gold])) return;
    [this.gold, this.unfitted, this.judgedSoFar, this.derived] = [gold, [], 0, undefined];
    if (this.listed) this.listed.isHeld = true;
    this.context.corrected = new Map(
      this.run.rows.filter(({ id }) => gold.get(id)).map((row) => [row.id, row.gold]),
    );
  }

  compareWith(other: RunOutcomes | undefined, isLast: boolean, history: RunSummary[]): void {
    this.compared = other && { other, isLast };
    this.history = history;
    if (this.derived) this.derived.against = undefined;
  }

  consult(others: RunOutcomes[]): void {
    this.opinions = others.length ? opinionsOn(outcomesOf(this.run), others) : [];
    if (this.derived) this.derived.suspects = undefined;
  }

  row(id: string): JudgedRow | undefined {
    return this.current().judged.find((one) => one.id === id);
  }

  view(query: RowQuery): RunView {
    const { run, compared } = this;
    const { header } = run;
    const derived = this.current();
    const against =
      compared &&
      (derived.against ??= setAgainst(compared.other, outcomesOf(run, derived.judged), compared.isLast));
    const suspects = (derived.suspects ??= suspectsIn(derived.judged, this.opinions));
    const effects = (derived.effects ??= stabilityOf(run, derived));
    const flips = effects?.find(({ change }) => change === query.narrowing.flippedBy)?.flips;
    const context = { ...this.context, changed: against?.changed, suspects, flips };
    const narrowed = narrowRows(derived.judged, query.narrowing, header, context);
    const matching = narrowed.filter((one) => rowKinds[query.kind](one, context));
    const { rows, asNow } = this.list(query, matching, derived.judged);
    const page = Math.max(0, Math.min(query.page, Math.ceil(rows.length / rowsPerPage) - 1));
    const [note] = noteOnCorrections(run.rows, this.gold);
    return {
      ...(run.ending ? (derived.outline ??= this.outline(derived)) : this.outline(derived)),
      comparison: against && viewComparison(header, against),
      history: viewHistory(this.history, derived.figures.metric),
      corrections:
        note === undefined ? undefined : { note, valueBefore: run.ending?.headline.metric.value ?? null },
      insight: this.insight(derived, query),
      stability: effects && {
        effects: effects.map(({ flips: _, ...effect }) => effect),
        skipped: run.ending!.stability!.skipped,
      },
      query: { ...query, page },
      counts: countKinds(narrowed, context),
      listed: rows.length,
      saidMore: matching.filter(saidMore).length,
      rows: sortRows(rows, query.order, header, [page * rowsPerPage, (page + 1) * rowsPerPage]).map((one) =>
        viewRow(header, asNow(one), context, query.expanded.includes(one.id)),
      ),
    };
  }

  /**
   * A correction moves no row: until another list is chosen, rows keep the places that they had before it. Otherwise the
   * next row would slide under the pointer, and a page's first rows onto the page before.
   */
  private list({ kind, narrowing, order }: RowQuery, matching: JudgedRow[], judged: JudgedRow[]) {
    const choice = JSON.stringify([kind, narrowing, order]);
    if (this.listed?.choice !== choice || !this.listed.isHeld) {
      this.listed = { choice, rows: matching };
      return { rows: matching, asNow: (one: JudgedRow) => one };
    }
    const now = new Map(judged.map((one) => [one.id, one]));
    const held = new Set(this.listed.rows.map(({ id }) => id));
    this.listed.rows = [...this.listed.rows, ...matching.filter(({ id }) => !held.has(id))];
    return {
      rows: this.listed.rows.filter(({ id }) => now.has(id)),
      asNow: ({ id }: JudgedRow) => now.get(id)!,
    };
  }

  /** Judges only the rows that are new since the last time. */
  private current(): Derived {
    const { run, unfitted } = this;
    const judge = judgeUnfitted(run.header);
    const added = corrected(run.rows.slice(this.judgedSoFar), this.gold);
    this.judgedSoFar = run.rows.length;
    for (const row of added) unfitted.push(judge(row));
    const stored = this.gold.size ? undefined : run.ending?.headline;
    if (added.length || !this.derived)
      this.derived = { ...summarize(run, unfitted, stored), insights: new Map() };
    return this.derived;
  }

  /** A row that has lost its gold counts with those that had none. */
  private outline(derived: Derived): RunOutline {
    const { header, rows } = this.run;
    const lost = rows.length - derived.judged.length;
    const { planned, withoutGold } = header.counts;
    const counts = { ...header.counts, planned: planned - lost, withoutGold: withoutGold + lost };
    return outlineOf({ ...this.run, header: { ...header, counts } }, derived);
  }

  private insight(derived: Derived, { topic, sliceBy, curveOf: chosen }: RowQuery): Insight | undefined {
    const { judged, insights } = derived;
    const { header } = this.run;
    if (topic === 'words') {
      if (!derived.words) {
        derived.words = 'counting';
        void wordsOfMistakes(
          [...judged],
          header,
          (this.context.rowsWith ??= new Map<string, string[]>()),
        ).then((words) => {
          derived.words = words;
          this.onChange();
        });
      }
      return { topic, labels: derived.words === 'counting' ? undefined : derived.words };
    }
    const once = (key: unknown, make: () => Insight) => {
      const name = JSON.stringify([topic, key]);
      return insights.get(name) ?? insights.set(name, make()).get(name);
    };
    if (topic === 'slices')
      return once(sliceBy, () => ({
        topic,
        slices: slicesOf(header, judged, [sliceBy], shownSlices)[0]!.slices.map(
          ({ figures: { rows, metric }, ...slice }) => ({ ...slice, figures: { rows, metric } }),
        ),
      }));
    if (topic === 'raters')
      return once(this.run.ending?.status, () => ({ topic, report: ratersOf(this.run, derived) }));
    if (topic === 'confidence') return once(null, () => ({ topic, report: confidenceOf(header, judged) }));
    const label = topic === 'thresholds' ? (chosen ?? labelsWithCurves(header, judged)[0]) : undefined;
    return label === undefined
      ? undefined
      : once(label, () => ({ topic: 'thresholds', label, curve: curveOf(header, judged, label) }));
  }
}

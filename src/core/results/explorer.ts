import { confidenceReport } from '../analysis/confidence';
import { slicesOf } from '../analysis/slices';
import { agreeingRuns } from '../analysis/suspects';
import { wordsOfMistakes, type LabelWords } from '../analysis/words';
import { setAgainst, viewComparison, viewHistory, type Against } from '../comparison/page';
import { judgeFor, marked, type JudgedRow, type Marked } from './outcome';
import { rowsPerPage, type Insight, type RowQuery, type RunOutline, type RunView } from './page';
import { countKinds, narrowRows, rowKinds, saidMore, sortRows, type RowContext } from './rowList';
import type { Run, RunSummary } from './run';
import { summarize, type Summary } from './summary';
import { outlineOf, viewRow } from './view';

/** All that follows from the rows and their gold. Each part is worked out when it is first asked for. */
interface Derived extends Summary {
  outline?: RunOutline;
  against?: Against;
  insights: Map<string, Insight>;
  words?: LabelWords[] | 'counting';
}

/** Answers a page's queries about one run, which may still be growing. `onChange` is called when slow work is done. */
export class RunExplorer {
  private alone: JudgedRow[] = [];
  private derived: Derived | undefined;
  private gold = new Map<string, string>();
  private context: RowContext = {};
  private compared: { other: Marked; isLast: boolean } | undefined;
  private history: RunSummary[] = [];

  constructor(
    private readonly run: Run,
    private readonly onChange: () => void = () => undefined,
  ) {}

  /** `gold` has, by id, the labels that the dataset has now, where they differ from the run's. */
  correct(gold: Map<string, string>): void {
    if (JSON.stringify([...gold]) === JSON.stringify([...this.gold])) return;
    [this.gold, this.alone, this.derived] = [gold, [], undefined];
    this.context.corrected = new Map(
      this.run.rows.filter(({ id }) => gold.has(id)).map((row) => [row.id, row.gold]),
    );
  }

  compareWith(other: Marked | undefined, isLast: boolean, history: RunSummary[]): void {
    this.compared = other && { other, isLast };
    this.history = history;
    if (this.derived) this.derived.against = undefined;
  }

  consult(others: Marked[]): void {
    this.context.agreeing = agreeingRuns(marked(this.run, this.current().judged), others);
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
      (derived.against ??= setAgainst(compared.other, marked(run, derived.judged), compared.isLast));
    const context = { ...this.context, changed: against?.changed };
    const narrowed = narrowRows(derived.judged, query.narrowing, header, context);
    const matching = narrowed.filter((one) => rowKinds[query.kind](one, context));
    const page = Math.max(0, Math.min(query.page, Math.ceil(matching.length / rowsPerPage) - 1));
    return {
      ...(run.ending ? (derived.outline ??= outlineOf(run, derived)) : outlineOf(run, derived)),
      comparison: against && viewComparison(header, against),
      history: viewHistory(this.history),
      corrections: this.gold.size
        ? { rows: this.gold.size, accuracyBefore: run.ending?.headline.accuracy ?? null }
        : undefined,
      insight: this.insight(derived, query),
      query: { ...query, page },
      counts: countKinds(narrowed, context),
      saidMore: matching.filter(saidMore).length,
      rows: sortRows(matching, query.order, header, [page * rowsPerPage, (page + 1) * rowsPerPage]).map(
        (one) => viewRow(header, one, context, query.expanded.includes(one.id)),
      ),
    };
  }

  /** Judges only the rows that are new since the last time. */
  private current(): Derived {
    const { run, alone, gold } = this;
    const judge = judgeFor(run.header);
    const added = run.rows.slice(alone.length);
    for (const row of added) alone.push(judge(gold.has(row.id) ? { ...row, gold: gold.get(row.id)! } : row));
    if (added.length || !this.derived) this.derived = { ...summarize(run, alone), insights: new Map() };
    return this.derived;
  }

  private insight(derived: Derived, { topic, sliceBy }: RowQuery): Insight | undefined {
    const { judged, insights } = derived;
    const { textColumns } = this.run.header;
    if (topic === 'words') {
      if (!derived.words) {
        derived.words = 'counting';
        void wordsOfMistakes(
          [...judged],
          textColumns,
          (this.context.rowsWith ??= new Map<string, string[]>()),
        ).then((words) => {
          derived.words = words;
          this.onChange();
        });
      }
      return { topic, labels: derived.words === 'counting' ? undefined : derived.words };
    }
    if (topic !== 'slices' && topic !== 'confidence') return undefined;
    const key = topic === 'slices' ? String(sliceBy) : topic;
    if (!insights.has(key))
      insights.set(
        key,
        topic === 'slices'
          ? { topic, slices: slicesOf(judged, sliceBy, textColumns) }
          : { topic, report: confidenceReport(judged) },
      );
    return insights.get(key);
  }
}

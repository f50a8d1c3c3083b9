import { count } from '../format';
import { countsBlankAsGold } from './blankGold';
import { describeForecast } from './forecast';
import { destinationId, type GivenLabel, type RowToLabel } from './labels';
import type { LabelRowsView, Progress } from './page';
import { advanced, type Action, type Queue } from './queue';
import type { Snapshot } from './snapshot';

/** What the page holds, so that it never waits for the next row. They are sent after each label, so long rows are fewer. */
const onPage = { leastRows: 20, mostRows: 300, characters: 100_000 };

/** Above this, the forecast takes long and one label hardly moves it, so it waits for the next reading of the file. */
const mostRowsForecastAtOnce = 2000;

/** One person's way through a dataset: the file as it was last read, and the labels that it does not have yet. */
export class Sitting {
  private queue: Queue;
  private readonly skipped: Set<string>;
  /** The latest for each key. */
  private readonly unsaved = new Map<string, GivenLabel>();
  private readonly open: Map<string, RowToLabel>;
  private outlook: string[] | undefined;
  readonly destination: string;

  /** `earlier` is the sitting before the file was read again. Its next rows stay next, so that none changes unasked. */
  constructor(
    readonly snapshot: Snapshot,
    waiting: GivenLabel[],
    earlier?: Progress & { upcoming?: RowToLabel[] },
  ) {
    this.destination = destinationId(snapshot.destination);
    const kept = earlier?.destination === this.destination ? earlier : undefined;
    for (const label of waiting)
      if (destinationId(label.destination) === this.destination) this.unsaved.set(label.row.key, label);
    this.open = new Map(snapshot.rows.map((row) => [row.key, row]));
    const undone = [...this.unsaved.values()].flatMap(({ row, isUndo }) => (isUndo ? row : []));
    const rows = new Map([...undone, ...snapshot.rows].map((row) => [row.key, row]));
    this.skipped = new Set(kept?.skipped.filter((key) => rows.has(key)));
    const keys = new Set([...(kept?.upcoming ?? []).map(({ key }) => key), ...rows.keys()]);
    const upcoming = [...keys]
      .filter((key) => !this.skipped.has(key) && !this.isLabelled(key))
      .flatMap((key) => rows.get(key) ?? []);
    this.queue = { upcoming, steps: kept?.steps ?? [] };
  }

  /** `keep` must make the label safe, or throw. Only then does it count. */
  act(action: Action, keep: (label: GivenLabel) => void): void {
    const { kind, row, gold } = action;
    if (gold !== undefined) {
      const label = { destination: this.snapshot.destination, row, gold, isUndo: kind === 'undo' };
      keep(label);
      this.unsaved.set(row.key, label);
    } else if (kind === 'undo') this.skipped.delete(row.key);
    else this.skipped.add(row.key);
    this.queue = advanced(this.queue, action);
  }

  showSkipped(): void {
    const rows = [...this.skipped].flatMap((key) => this.open.get(key) ?? this.unsaved.get(key)?.row ?? []);
    this.skipped.clear();
    this.queue = {
      upcoming: [...rows, ...this.queue.upcoming],
      steps: this.queue.steps.filter(({ gold }) => gold !== undefined),
    };
  }

  progress(): Progress {
    return { destination: this.destination, skipped: [...this.skipped], steps: this.queue.steps };
  }

  nextRows(): RowToLabel[] {
    let characters = 0;
    return this.queue.upcoming.slice(0, onPage.mostRows).filter(({ cells }, place) => {
      characters += cells.join('').length;
      return place < onPage.leastRows || characters <= onPage.characters;
    });
  }

  /** `accuracy` is that of the last run. */
  view(accuracy?: number): LabelRowsView {
    const { destination, columns, added, total, part } = this.snapshot;
    const { data, shape } = destination;
    let { labelled } = this.snapshot;
    const evaluated = [...this.snapshot.evaluated];
    for (const [key, { row, isUndo }] of this.unsaved) {
      const open = this.open.get(key);
      if (open && !isUndo) {
        labelled++;
        if (open.group !== undefined) evaluated.push(open.group);
      } else if (!open && isUndo) {
        labelled--;
        if (row.group !== undefined && evaluated.includes(row.group))
          evaluated.splice(evaluated.indexOf(row.group), 1);
      }
    }
    const coming = this.queue.upcoming.map(({ group }) => group);
    if (!this.outlook || evaluated.length <= mostRowsForecastAtOnce)
      this.outlook = describeForecast({ evaluated, coming, limit: data.limit, accuracy }, part);
    const isMisleading = countsBlankAsGold(shape) && labelled < total;
    return {
      destination: this.destination,
      file: data.file,
      shape,
      columns,
      goldColumns: data.label,
      isColumnNew: added.length > 0,
      upcoming: this.nextRows(),
      steps: this.queue.steps,
      total,
      labelled,
      skipped: this.skipped.size,
      unsaved: this.unsaved.size,
      outlook: isMisleading ? [] : this.outlook,
      caution: isMisleading
        ? `For a value to extract, blank gold means that there is none. An evaluation would count the ${count(total - labelled, 'blank row')} in that way. Label every row, or draw a sample with Inspect Dataset and label all of that.`
        : undefined,
    };
  }

  private isLabelled(key: string): boolean {
    const label = this.unsaved.get(key);
    return label !== undefined && !label.isUndo;
  }
}

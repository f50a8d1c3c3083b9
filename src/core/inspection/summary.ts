import { tally } from '../counting';
import type { Row } from '../data/dataset';
import { labelMatcher } from '../data/labels';
import { cleanRows } from '../data/text';
import { agreementOf, type Agreement } from '../gold/agreement';
import type { ColumnProfile } from '../gold/guessColumns';
import { votingRows } from '../gold/items';
import type { Opened } from '../gold/opened';
import { prepare, selectRows, type RowCounts } from '../parts/prepare';
import type { DatasetSettings } from '../settings/datasetSchema';
import { taskFor } from '../tasks/kinds/taskFor';
import { hasOneLabel, type TaskShape } from '../tasks/task';
import { shownValue } from '../tasks/values';
import { listerFor, type Extents, type ListedRow, type Listing } from './listing';
import { repeatsIn, type Repeats } from './repeats';

export interface Summary {
  settings: DatasetSettings;
  reading: string[];
  columns: (ColumnProfile & { role?: 'gold' | 'text' })[];
  /** The rows of `unlabelled.wrongGold` are in none of these but `read`. */
  counts: RowCounts;
  /** How many rows have gold. One with several labels counts once. */
  labelled: number;
  /** `rows` have the label, and `evaluated` of them are left after the split and the limit. */
  labels: { name: string; rows: Listing<ListedRow>; evaluated: number }[];
  /** The rows that count for no label, each with its gold as it is written. */
  unlabelled: Record<'wrongGold' | 'withoutGold' | 'tied', Listing<ListedRow>>;
  repeats: Repeats;
  agreement: Agreement | null;
}

interface Reading {
  opened: Opened;
  /** The same, without the rows whose gold is wrong. */
  sound: Opened;
  shape: TaskShape;
  textColumns: number[];
  profiles: ColumnProfile[];
  /** Which of the subject's datasets it is. */
  index: number;
  extents: Extents;
}

const rowsAtFirst = 20;

export function summarize({ opened, sound, shape, textColumns, profiles, index, extents }: Reading): Summary {
  const { dataset, settings, votesOf } = opened;
  const prepared = prepare(sound, shape, textColumns);
  const { rows, counts } = selectRows(opened, prepared);
  const voting = votingRows({ ...sound.dataset, rows: prepared.cleaned }, votesOf);
  const all = cleanRows(dataset.rows, textColumns, settings.clean);
  const golds = new Map(prepared.labelled.map((row) => [row.index, shownValue(shape.task, row.gold)]));
  const task = taskFor(shape);
  const byLabel = new Map(shape.labels.map(({ name }): [string, Row[]] => [name, []]));
  for (const row of prepared.labelled)
    for (const name of task.classesOf(row.gold))
      (byLabel.get(name) ?? byLabel.set(name, []).get(name)!).push(row);
  const evaluated = tally(rows.flatMap(({ gold }) => task.classesOf(gold)));
  const tied = new Set(prepared.tied.map((row) => row.index));

  const lister = listerFor(index, textColumns, extents);
  const unlabelled = (name: string, some: Row[]) =>
    lister.list([name], dataset.gold.length ? some : [], rowsAtFirst, (row) => {
      const written = dataset.gold.map((column) => row.cells[column]!.trim()).filter(Boolean);
      return lister.row(row, written.join(', ') || null);
    });
  const isSound = new Set(sound.dataset.rows.map((row) => row.index));
  const match = labelMatcher(shape.labels);
  const roleOf = (column: number) =>
    dataset.gold.includes(column) ? 'gold' : textColumns.includes(column) ? 'text' : undefined;
  return {
    settings,
    reading: dataset.table.reading,
    columns: profiles.map((profile, column) => ({ ...profile, role: roleOf(column) })),
    counts,
    labelled: prepared.labelled.length,
    labels: [...byLabel].map(([name, own]) => ({
      name,
      rows: lister.list(['label', name], own, rowsAtFirst, (row) => lister.row(row, null)),
      evaluated: evaluated.get(name) ?? 0,
    })),
    unlabelled: {
      wrongGold: unlabelled(
        'wrongGold',
        all.filter((row) => !isSound.has(row.index)),
      ),
      withoutGold: unlabelled(
        'withoutGold',
        voting.rows.filter((row) => !golds.has(row.index) && !tied.has(row.index)),
      ),
      tied: unlabelled('tied', prepared.tied),
    },
    repeats: repeatsIn(dataset.itemColumn === undefined ? all : voting.rows, golds, textColumns, lister),
    agreement: hasOneLabel(shape)
      ? agreementOf(voting.rows.map((row) => voting.votesOf(row).map((vote) => match(vote)!)))
      : null,
  };
}

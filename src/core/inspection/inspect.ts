import { groupBy, tally } from '../counting';
import { agreementOf, type Agreement } from '../data/agreement';
import { guessGold, guessText, profileColumns, type ColumnProfile } from '../data/columns';
import { openDataset, type Row } from '../data/dataset';
import { votesIn } from '../data/gold';
import { labelMatcher, type Label } from '../data/labels';
import { whereIn } from '../data/table';
import { textKeyOf, textOf } from '../data/text';
import { diagnosticsIn, type Diagnostic } from '../diagnostics';
import { bindToDataset } from '../evaluation/bind';
import { readPrompt } from '../evaluation/plan';
import type { Files } from '../evaluation/ports';
import {
  checkGoldLists,
  checkReviews,
  doubtsAbout,
  labelsFor,
  prepare,
  selectRows,
  type Opened,
  type Prepared,
} from '../evaluation/prepare';
import type { RowCounts } from '../results/run';
import type { DatasetSettings } from '../settings/schema';
import { openSubject, type Subject } from './subject';

export interface RepeatedText {
  text: string;
  rows: number;
  /** The first few, among them one of each label. */
  copies: { id: string; line: number; gold: string | null }[];
}

/** A look at a dataset before running anything on it. */
export interface Inspection {
  settings: DatasetSettings;
  reading: string[];
  columns: (ColumnProfile & { role?: 'gold' | 'text' })[];
  /** No setting named a gold column, so the likeliest one was taken. */
  isGoldGuessed: boolean;
  counts: RowCounts;
  /** `rows` have the label, and `evaluated` of them are left after the split and the limit. */
  labels: { name: string; rows: number; evaluated: number }[];
  repeats: {
    texts: number;
    rows: number;
    conflicting: number;
    commonest: RepeatedText[];
    conflicts: RepeatedText[];
  };
  agreement: Agreement | null;
  warnings: string[];
}

const mostListedTexts = 50;
const mostListedCopies = 8;
const longestText = 300;

/** For a prompt, each of its datasets as the prompt sees it. */
export async function inspect(subject: Subject, files: Files): Promise<Inspection[]> {
  if (subject.text !== undefined) {
    const { prompt, read } = readPrompt({ ...subject, text: subject.text });
    const inspections: Inspection[] = [];
    for (const index of read.settings.data.keys()) {
      const { data, prepared, prompt: bound } = await bindToDataset(prompt, read, index, files);
      inspections.push(summarize(data, prepared, { ...bound, profiles: profileColumns(data.dataset.table) }));
    }
    return inspections;
  }

  const { opened: given, read } = await openSubject(subject, files, { checksGold: true });
  const { table } = given.dataset;
  const profiles = profileColumns(table);
  checkGoldLists(given);
  const guessed = given.dataset.gold.length ? undefined : guessGold(table, profiles).columns[0];
  const likely = guessed === undefined ? given : withGold(given, table.columns[guessed]!);
  // A guess that turns out to be no gold must not keep the user from seeing the file.
  const unfit = guessed === undefined ? [] : faultsOf(() => checkGoldLists(likely));
  const opened = unfit.length ? given : likely;
  const labels = labelsFor(opened, read);
  const textColumns = opened.dataset.text ?? guessText(table, profiles, opened.dataset.gold);
  const inspection = summarize(opened, prepare(opened, labels, textColumns), {
    labels,
    textColumns,
    profiles,
  });
  // These stop a run. Here the counts are the file's own, and help to settle them.
  const faults = [...unfit, ...faultsOf(() => checkReviews(opened)), ...doubtsAbout(opened, labels)];
  const warnings = faults.map(({ message, place }) => `On ${whereIn(table.file, place!.line)}: ${message}`);
  return [{ ...inspection, isGoldGuessed: opened !== given, warnings }];
}

function faultsOf(check: () => void): Diagnostic[] {
  try {
    check();
    return [];
  } catch (thrown) {
    return diagnosticsIn(thrown);
  }
}

function withGold(opened: Opened, column: string): Opened {
  const settings = { ...opened.settings, label: [column] };
  const dataset = openDataset(opened.dataset.table, settings, opened.placeOf);
  return { ...opened, settings, dataset, votesOf: votesIn(dataset, settings.relabel) };
}

function summarize(
  opened: Opened,
  prepared: Prepared,
  { labels, textColumns, profiles }: { labels: Label[]; textColumns: number[]; profiles: ColumnProfile[] },
): Inspection {
  const { dataset, settings, votesOf } = opened;
  const { rows, counts } = selectRows(opened, prepared);
  const [all, evaluated] = [prepared.labelled, rows].map((some) => tally(some.map(({ gold }) => gold)));
  const match = labelMatcher(labels);
  const roleOf = (column: number) =>
    dataset.gold.includes(column) ? 'gold' : textColumns.includes(column) ? 'text' : undefined;
  return {
    settings,
    reading: dataset.table.reading,
    columns: profiles.map((profile, column) => ({ ...profile, role: roleOf(column) })),
    isGoldGuessed: false,
    counts,
    labels: labels.map(({ name }) => ({
      name,
      rows: all!.get(name) ?? 0,
      evaluated: evaluated!.get(name) ?? 0,
    })),
    repeats: repeatsIn(prepared, textColumns),
    agreement: agreementOf(dataset.rows.map((row) => votesOf(row).map((vote) => match(vote)!))),
    warnings: [],
  };
}

function repeatsIn({ cleaned, labelled }: Prepared, textColumns: number[]): Inspection['repeats'] {
  const golds = new Map(labelled.map(({ index, gold }) => [index, gold]));
  const groups = [
    ...groupBy(textColumns.length ? cleaned : [], (row) => textKeyOf(row, textColumns)).values(),
  ]
    .filter(({ length }) => length > 1)
    .sort((a, b) => b.length - a.length);
  const conflicts = groups.filter(
    (rows) => new Set(rows.flatMap(({ index }) => golds.get(index) ?? [])).size > 1,
  );
  const listed = (rows: Row[]): RepeatedText => {
    const firsts = [...groupBy(rows, ({ index }) => golds.get(index) ?? '').values()].map(
      ([first]) => first!,
    );
    const copies = [...new Set([...firsts, ...rows])]
      .slice(0, mostListedCopies)
      .sort((a, b) => a.index - b.index);
    return {
      text: textOf(rows[0]!, textColumns).slice(0, longestText),
      rows: rows.length,
      copies: copies.map(({ id, line, index }) => ({ id, line, gold: golds.get(index) ?? null })),
    };
  };
  return {
    texts: groups.length,
    rows: groups.reduce((sum, { length }) => sum + length, 0),
    conflicting: conflicts.length,
    commonest: groups.slice(0, mostListedTexts).map(listed),
    conflicts: conflicts.slice(0, mostListedTexts).map(listed),
  };
}

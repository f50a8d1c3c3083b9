import { whereIn } from '../core/data/table';
import { count, percent } from '../core/format';
import {
  cautionsAbout,
  describeAgreement,
  describeFaults,
  describeRepeats,
  describeSize,
  unlabelledKinds,
} from '../core/inspection/describe';
import type { Inspection } from '../core/inspection/inspect';
import type { ListedRow, Listing } from '../core/inspection/listing';
import { quote } from '../core/names';
import { leastRowsToMeasure } from '../core/tasks/figures';
import { alignColumns, shorten } from '../report/columns';
import { showPath } from './terminal';

const longestBar = 30;
const shownTexts = 5;
const shownPlaces = 8;

export function dataReport(inspection: Inspection): string {
  const { settings, reading, columns, agreement } = inspection;
  const columnRows = columns.map(({ name, role = '', distinct, blank, firstValue }) => [
    shorten(name, 30) || '(no name)',
    role,
    count(distinct),
    count(blank),
    shorten(firstValue, 50),
  ]);
  return [
    `${showPath(settings.file)}: ${reading.join(', ')}\n${describeSize(inspection)}.`,
    ...[...describeFaults(inspection), ...cautionsAbout(inspection)].map((caution) => `Note: ${caution}`),
    alignColumns([['Column', '', 'Distinct', 'Blank', 'First value'], ...columnRows], 'llrrl'),
    distribution(inspection),
    rowsToLookAt(inspection),
    agreement && describeAgreement(agreement),
    repeats(inspection),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function distribution({ labels, labelled: total }: Inspection): string {
  const most = Math.max(...labels.map(({ rows }) => rows.total));
  const lines = labels.map(({ name, rows: { total: rows } }) => [
    shorten(name, 40),
    count(rows),
    percent(rows / total),
    '█'.repeat(Math.round((longestBar * rows) / most)) || (rows ? '▏' : ''),
  ]);
  return total ? alignColumns([['Label', 'Rows', 'Share'], ...lines], 'lrrl') : '';
}

/** Where to find the rows that count for no label, and those of a label with only a few. */
function rowsToLookAt({ settings, labels, unlabelled }: Inspection): string {
  const lists = [
    ...unlabelledKinds.map(([kind, title]) => [title, unlabelled[kind]] as const),
    ...labels
      .filter(({ rows }) => rows.total < leastRowsToMeasure)
      .map(({ name, rows }) => [`Rows labelled ${quote(name)}`, rows] as const),
  ];
  return lists
    .filter(([, rows]) => rows.total > 0)
    .map(([title, rows]) => `${title}: ${places(settings.file, rows)}`)
    .join('\n');
}

function places(file: string, { items, total }: Listing<ListedRow>): string {
  const shown = items
    .slice(0, shownPlaces)
    .map(({ line, gold }) => whereIn(file, line) + (gold === null ? '' : ` ${shorten(gold, 20)}`));
  return shown.join(', ') + (total > shown.length ? ', …' : '');
}

function repeats(inspection: Inspection): string {
  const { conflicts, commonest } = inspection.repeats;
  const lines = (conflicts.total ? conflicts : commonest).items
    .slice(0, shownTexts)
    .map((copies) => [
      `${count(copies.total)}×`,
      shorten(copies.items[0]!.text, 40) || '(no text)',
      places(inspection.settings.file, copies),
    ]);
  return [describeRepeats(inspection), alignColumns(lines, 'rl')].join('\n').trimEnd();
}

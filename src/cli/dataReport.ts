import { whereIn } from '../core/data/table';
import { count, percent } from '../core/format';
import { cautionsAbout, describeAgreement, describeRepeats, describeSize } from '../core/inspection/describe';
import type { Inspection } from '../core/inspection/inspect';
import { alignColumns, shorten } from './columns';
import { showPath } from './terminal';

const longestBar = 30;
const shownTexts = 5;

export function dataReport(inspection: Inspection): string {
  const { settings, reading, columns, agreement } = inspection;
  const columnRows = columns.map(({ name, role = '', distinct, blank, sample }) => [
    shorten(name, 30) || '(no name)',
    role,
    count(distinct),
    count(blank),
    shorten(sample, 50),
  ]);
  return [
    `${showPath(settings.file)}: ${reading.join(', ')}\n${describeSize(inspection)}.`,
    ...cautionsAbout(inspection).map((caution) => `Note: ${caution}`),
    alignColumns([['Column', '', 'Distinct', 'Blank', 'First value'], ...columnRows], 'llrrl'),
    distribution(inspection),
    agreement && describeAgreement(agreement),
    repeats(inspection),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function distribution({ labels }: Inspection): string {
  const total = labels.reduce((sum, { rows }) => sum + rows, 0);
  const most = Math.max(...labels.map(({ rows }) => rows));
  const lines = labels.map(({ name, rows }) => [
    shorten(name, 40),
    count(rows),
    percent(rows / total),
    '█'.repeat(Math.round((longestBar * rows) / most)) || (rows ? '▏' : ''),
  ]);
  return total ? alignColumns([['Label', 'Rows', 'Share'], ...lines], 'lrrl') : '';
}

function repeats(inspection: Inspection): string {
  const { conflicts, commonest } = inspection.repeats;
  const lines = (conflicts.length ? conflicts : commonest)
    .slice(0, shownTexts)
    .map(({ text, rows, copies }) => {
      const places = copies.map(
        ({ line, gold }) =>
          whereIn(inspection.settings.file, line) + (gold === null ? '' : ` ${shorten(gold, 20)}`),
      );
      return [
        `${count(rows)}×`,
        shorten(text, 40) || '(no text)',
        places.join(', ') + (rows > copies.length ? ', …' : ''),
      ];
    });
  return [describeRepeats(inspection), alignColumns(lines, 'rl')].join('\n').trimEnd();
}

import { commonest } from '../../counting';
import type { Dataset, Row } from '../../data/dataset';
import { relabeller } from '../../data/labels';
import { meansNoValue } from '../../data/noValue';
import { memory } from '../../data/remembered';
import { inputError, wholeLine } from '../../diagnostics';
import { votingRows } from '../../gold/items';
import { collectGold, type Gold } from '../../gold/majority';
import { fold, quote } from '../../names';
import { scalarText } from '../../settings/yamlText';
import type { GoldReader } from '../task';
import { jsonIn } from '../values';

/** How models, programs and people write that there is no value. */
const meansNone = /^[*_"'`]*(?:none|null|nan|n\/a)[*_"'`.]*$/i;

export const valueIn = (text: string): string => (meansNone.test(text.trim()) ? '' : text.trim());

/** Several gold columns, or an item's rows, are raters. */
function winnersAmong(values: string[]): string[] {
  return commonest(values.map(fold)).map((folded) => values.find((value) => fold(value) === folded)!);
}

function valuesIn({ gold, relabel }: Dataset) {
  const relabelled = relabeller(relabel);
  return ({ cells }: Pick<Row, 'cells'>) => gold.map((column) => valueIn(relabelled(cells[column]!)));
}

/** "NA" may be R's mark for no value, or North America. */
function refuseDoubtfulMarks({ rows, gold, file, relabel = {} }: Dataset): void {
  const settled = new Set(Object.keys(relabel).map(fold));
  for (const { cells, line } of rows) {
    const value = gold
      .map((column) => valueIn(cells[column]!))
      .find((one) => one && meansNoValue(one) && !settled.has(fold(one)));
    if (value === undefined) continue;
    const key = scalarText(value);
    throw inputError(
      wholeLine(file, line),
      `The gold value ${quote(value)} may mean that there is none. If it does, set data.relabel: { ${key}: "" }. If it is a value, set { ${key}: ${key} }.`,
      { code: 'doubtfulGold', value },
    );
  }
}

const golds = memory();

export function goldValuesOf(dataset: Dataset): Gold {
  const { rows, gold, table, itemColumn, relabel } = dataset;
  return golds(rows, [gold, itemColumn, relabel], () => {
    for (const column of gold) {
      const row = rows.find(({ cells }) => /^[[{]/.test(cells[column]!) && jsonIn(cells[column]!));
      if (row)
        throw inputError(
          wholeLine(dataset.file, row.line),
          `The column ${quote(table.columns[column]!)} has a list or an object here, and task: text takes one value a row. Put the value in a column of its own, and name it in data.label.`,
        );
    }
    refuseDoubtfulMarks(dataset);
    const voting = votingRows(dataset, valuesIn(dataset));
    return collectGold(dataset, voting.rows, (row) => winnersAmong(voting.votesOf(row)));
  });
}

export function valueReaderOf(dataset: Dataset): GoldReader {
  const valuesOf = valuesIn(dataset);
  return {
    goldOf(raters) {
      const [winner, tied] = winnersAmong(raters.flatMap(valuesOf));
      return tied === undefined ? winner : undefined;
    },
    cellsFor: (gold) => dataset.gold.map((column) => [column, gold]),
  };
}

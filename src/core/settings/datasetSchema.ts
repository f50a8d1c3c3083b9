import * as z from 'zod';
import { cell, group, listOf, number, oneOf, text, texts, wholeNumber } from './kinds';

/** Applied in this order, whatever the setting's order, since a link cannot be found once its punctuation is gone. */
export const cleanings = [
  'urls',
  'mentions',
  'hashtags',
  'emoji',
  'nonletters',
  'lowercase',
  'whitespace',
] as const;

const shareOfRows = number((share) => share > 0 && share < 1, 'must be a share between 0 and 1, as in 0.33');

const oneColumn = z
  .string('must name one column. To go by several, add a column that joins them')
  .min(1, 'must not be empty');

const splitSchema = group({
  dev: shareOfRows
    .optional()
    .describe(
      'The share of the rows in the dev part, as in `0.4`. Assay evaluates this part while you work on the prompt.',
    ),
  test: shareOfRows
    .optional()
    .describe(
      'The share of the rows in the test part, which is kept for the final test. If there is no dev part, every evaluation uses the test part.',
    ),
  seed: wholeNumber(0).default(0).describe('The random seed that assigns rows to the parts.'),
  column: text
    .optional()
    .describe(
      'The column that says which part each row is in: `train`, `dev` (or `validation`) or `test`. Use it instead of the shares.',
    ),
}).superRefine(({ dev, test, column }, context) => {
  const report = (message: string) => context.addIssue({ code: 'custom', message });
  const hasShares = (dev ?? test) !== undefined;
  if (column !== undefined && hasShares) report('has both shares and a column. Remove one or the other');
  else if (column === undefined && !hasShares)
    report('needs shares, as in { dev: 0.4, test: 0.4 }, or a column, as in { column: split }');
  else if ((dev ?? 0) + (test ?? 0) > 1 + 1e-9) report('has shares that add up to more than 1. Lower one');
});

export const datasetSchema = group({
  file: text.describe(
    'The path of the dataset, relative to the file that names it. It can be CSV, TSV, text, JSON Lines, JSON, Parquet or xlsx, and may be gzipped.',
  ),
  label: texts
    .default(['label'])
    .describe(
      'The column with the gold label, which is the right answer. For several raters, list a column for each, or put a list of votes in each cell. The commonest label then wins, and tied rows are left out.',
    ),
  raters: oneColumn
    .optional()
    .describe(
      'The column that names the rater of each vote. Each cell holds a list of names, in the order of the votes, or one name if `data.item` is set. By default, raters are named after their column or their position.',
    ),
  separator: text
    .optional()
    .describe(
      'The text that separates the labels in a gold cell, for `task: multiple`. By default, Assay detects a comma, a semicolon, `#`, a vertical bar or a line break.',
    ),
  id: text
    .optional()
    .describe(
      "The column with a unique id for each row. By default, the id is a hash of the row's cells other than gold.",
    ),
  text: texts
    .optional()
    .describe(
      "The column or columns that hold a row's text. Assay cleans them, and compares them to find duplicates and to split the rows. Baselines and fine-tuned classifiers read only these columns. By default, they are the columns that the template reads, other than an id. If it reads none, Assay looks for the one column of text.",
    ),
  columns: texts
    .optional()
    .describe(
      'The names of the columns, for a file with no header. If `data.header` is also set, they replace the names in that header.',
    ),
  header: wholeNumber(1)
    .optional()
    .describe(
      "The number of the line, or of the sheet's row, that holds the header. Set it if Assay does not find the header by itself.",
    ),
  sheet: text
    .optional()
    .describe(
      'The sheet to read, if an xlsx file has several. For a JSON file with several lists of rows, it is the key of the list to read.',
    ),
  inputs: z
    .record(z.string(), text, 'must map template variables to columns, as in { text: tweet }')
    .optional()
    .describe('Maps a template variable to a column that has another name, as in `{ text: tweet }`.'),
  where: z
    .record(z.string(), listOf(cell, 'value'), 'must map columns to values, as in { lang: en }')
    .optional()
    .describe(
      'Keeps only the rows that have this value in this column, as in `{ lang: en }`. A list allows any of its values.',
    ),
  relabel: z
    .record(z.string(), cell, 'must map gold values to labels, as in { 2: Relevant }')
    .optional()
    .describe(
      'Maps gold values to labels, as in `{ 2: Relevant, 3: Relevant }`. A value that is mapped to `""` counts as a blank cell.',
    ),
  clean: listOf(oneOf(cleanings), 'name', 0)
    .optional()
    .describe(
      `The cleaning steps to apply to the text before the model sees it. List any of ${cleanings.map((name) => `\`${name}\``).join(', ')}.`,
    ),
  item: oneColumn
    .optional()
    .describe(
      'The column that identifies what was rated, for a file with a row for each rater. Rows that share a value in it become one row, and their labels count as votes.',
    ),
  group: oneColumn
    .optional()
    .describe(
      'The column that marks related rows, such as a query or a customer. A group stays in one part of a split. It counts as one unit in confidence intervals and significance tests. By default, rows with the same text form a group.',
    ),
  split: splitSchema
    .optional()
    .describe(
      'Divides the rows into training, dev and test parts, as in `{ dev: 0.4, test: 0.4 }`. The remaining rows are the training part, which supplies examples and trains baselines.',
    ),
  limit: wholeNumber(1)
    .optional()
    .describe(
      'Evaluates only this many rows, as a stratified sample that is the same in every run. A rare label still gets one row, unless many labels are that rare.',
    ),
  encoding: text
    .optional()
    .describe(
      "The file's text encoding, as in `windows-1252`. A byte-order mark in the file overrides it. By default, UTF-8.",
    ),
  delimiter: text
    .optional()
    .describe('The character between cells. Set it if Assay does not detect it by itself.'),
});

export type DatasetSettings = z.infer<typeof datasetSchema>;
export type Cleaning = (typeof cleanings)[number];

import * as z from 'zod';
import {
  cell,
  group,
  listOf,
  number,
  oneOf,
  text,
  texts,
  trueOrFalse,
  truthValues,
  wholeNumber,
} from './kinds';
import { urlFault } from './origins';
import { requestFields } from './requestFields';

/** In the order of applying them, whichever order the setting has: a link is no longer one without its punctuation. */
export const cleanings = [
  'urls',
  'mentions',
  'hashtags',
  'emoji',
  'nonletters',
  'lowercase',
  'whitespace',
] as const;

/** These are figures of one label, which `positive` names. */
export const positiveMetrics = ['f1', 'precision', 'recall'] as const;
export const metricNames = [
  'accuracy',
  'macroF1',
  'weightedF1',
  'microF1',
  'kappa',
  'mcc',
  'weightedKappa',
  ...positiveMetrics,
] as const;

/** What a row's answer, or one field of it, can be. */
export const valueTasks = ['single', 'multiple', 'graded', 'text'] as const;

const shareOfRows = number((share) => share > 0 && share < 1, 'must be a share between 0 and 1, as in 0.33');

const oneColumn = z
  .string('must name one column. To go by several, add a column that joins them')
  .min(1, 'must not be empty');

const splitSchema = group({
  dev: shareOfRows.optional().describe('The share of the rows to evaluate while you work on the prompt.'),
  test: shareOfRows
    .optional()
    .describe(
      'The share of the rows to keep for the final test. With no dev part, every evaluation uses them.',
    ),
  seed: wholeNumber(0).default(0).describe('Chooses those rows.'),
  column: text
    .optional()
    .describe('In place of shares: a column that says `train`, `dev` (or `validation`) or `test`.'),
}).superRefine(({ dev, test, column }, context) => {
  const report = (message: string) => context.addIssue({ code: 'custom', message });
  const hasShares = (dev ?? test) !== undefined;
  if (column !== undefined && hasShares) report('has both shares and a column. Remove one or the other');
  else if (column === undefined && !hasShares)
    report('needs shares, as in { dev: 0.4, test: 0.4 }, or a column, as in { column: split }');
  else if ((dev ?? 0) + (test ?? 0) > 1 + 1e-9) report('has shares that add up to more than 1. Lower one');
});

const datasetSchema = group({
  file: text.describe(
    'A CSV, TSV, text, JSON Lines, JSON, Parquet or xlsx file, which may be gzipped, relative to the file that names it.',
  ),
  label: texts
    .default(['label'])
    .describe(
      'The column with the gold label. A list of columns, or a cell that holds a list, is several raters: the commonest label wins, and ties are left out.',
    ),
  raters: oneColumn
    .optional()
    .describe(
      'The column that says who gave each vote: a list beside a list of votes, or one name with `item`. By default, raters are named by their column or their position.',
    ),
  separator: text
    .optional()
    .describe(
      'With `task: multiple`, what stands between the labels in a cell. By default, whichever of `,`, `;`, `#` and the vertical bar the file uses.',
    ),
  id: text
    .optional()
    .describe(
      'The column that names a row. By default, a hash of its cells other than gold, numbered among equal rows.',
    ),
  text: texts
    .optional()
    .describe(
      "The columns that are a row's text, for cleaning, copies, splits, classifiers and baselines. By default, those that the template reads, other than an id, or else the one column that is plainly the text.",
    ),
  columns: texts
    .optional()
    .describe('Column names, for a file with no header. With `header`, they replace its names.'),
  header: wholeNumber(1)
    .optional()
    .describe("The header's line, or its row in a sheet, for a file whose own cannot be told."),
  sheet: text
    .optional()
    .describe('The sheet of an xlsx file, or the key of the rows in a JSON file, where there are several.'),
  inputs: z
    .record(z.string(), text, 'must map template variables to columns, as in { text: tweet }')
    .optional()
    .describe('Template variable to column, where they differ: `{ text: tweet }`.'),
  where: z
    .record(z.string(), listOf(cell, 'value'), 'must map columns to values, as in { lang: en }')
    .optional()
    .describe('Keep the rows whose column has this value, or one of these: `{ lang: en }`.'),
  relabel: z
    .record(z.string(), cell, 'must map gold values to labels, as in { 2: Relevant }')
    .optional()
    .describe('Gold value to label: `{ 2: Relevant, 3: Relevant }`. A value mapped to `""` is no gold.'),
  clean: listOf(oneOf(cleanings), 'name', 0)
    .optional()
    .describe(
      `What to remove from the text, or make uniform: any of ${cleanings.map((name) => `\`${name}\``).join(', ')}.`,
    ),
  item: oneColumn
    .optional()
    .describe(
      'For a file with a row for each rater: the column that says what was rated. Rows with one value here are one row, and their gold votes.',
    ),
  group: oneColumn
    .optional()
    .describe(
      'The column that ties rows together, such as a query or a customer. A group stays in one part of a split, and counts as one unit in intervals and tests. By default, copies of a text are a group.',
    ),
  split: splitSchema
    .optional()
    .describe(
      'Divides the rows into a training, a dev and a test part. The training part feeds examples and baselines.',
    ),
  limit: wholeNumber(1)
    .optional()
    .describe(
      'Evaluate a seeded, stratified sample of this many rows, with one of each label where there is room.',
    ),
  encoding: text.optional().describe('The encoding of a file with no byte-order mark. By default, UTF-8.'),
  delimiter: text.optional().describe('The character between cells, for a file whose own cannot be told.'),
});

const examplesSchema = group({
  from: datasetSchema
    .optional()
    .describe(
      "The file to take examples from. By default, the training part of `data.split`. A bare path is read with the evaluated dataset's column settings; a map is a whole dataset.",
    ),
  perLabel: wholeNumber(0).optional().describe('How many examples of each label. By default, 2.'),
  count: wholeNumber(0).optional().describe('How many examples in all, in place of `perLabel`.'),
  seed: wholeNumber(0).default(0).describe('Chooses the examples and their order.'),
  pick: oneOf(['fixed', 'random', 'nearest'])
    .default('fixed')
    .describe(
      '`fixed`: the same for every row. `random`: drawn anew for each row. `nearest`: those closest to the row in meaning.',
    ),
}).refine((given) => given.perLabel === undefined || given.count === undefined, {
  path: ['count'],
  error: 'cannot be given together with examples.perLabel. Remove one, or set it to null',
});

const learnSchema = z.preprocess(
  (value) =>
    typeof value === 'string' && truthValues.has(value.toLowerCase())
      ? truthValues.get(value.toLowerCase())
        ? {}
        : undefined
      : value,
  group({
    from: datasetSchema
      .optional()
      .describe(
        'The file to learn from, written as for `examples.from`. By default, the rows that examples come from.',
      ),
    folds: wholeNumber(2, 20)
      .optional()
      .describe(
        'With no rows to learn from, the evaluated rows are cross-validated in this many folds. By default, 5.',
      ),
    seed: wholeNumber(0).optional().describe('Chooses the folds. By default, 0.'),
  }).optional(),
);

const answerSchema = group({
  mode: oneOf(['score', 'generate'])
    .optional()
    .describe(
      "`score`, the default: each label's probability, with no text generated. `generate`: text, from which the label is read. A server, `maxTokens`, `pattern`, `field`, `samples`, `rowsPerRequest` or `thinking: true` implies it.",
    ),
  maxTokens: wholeNumber(1, 100_000)
    .optional()
    .describe(
      "The longest reply. By default the Prompty file's own limit, or else 256, or 32 for each row of a list if that is more.",
    ),
  pattern: text
    .optional()
    .describe('A regular expression whose first group holds the answer. Its last match is read.'),
  field: text
    .optional()
    .describe(
      'The field of a JSON reply that holds the answer. A nested one has a dotted path: `result.team`.',
    ),
  thinking: trueOrFalse
    .optional()
    .describe(
      "Switches a model's thinking on or off, locally and on servers that allow it. By default, a model that generates text does as it would by itself.",
    ),
  samples: wholeNumber(1, 100).optional().describe('How many replies to draw for each row. They vote.'),
  temperature: number((value) => value <= 5, 'must be a number from 0 to 5')
    .optional()
    .describe(
      "By default the Prompty file's own, or else 0, which takes the likeliest token, or 0.7 with several samples.",
    ),
  seed: wholeNumber(0).optional().describe('Chooses the samples. By default, 0.'),
  unparsed: text
    .optional()
    .describe(
      'Count an unreadable reply as this label. By default it is wrong, in a column of its own. It is reported either way.',
    ),
  rowsPerRequest: wholeNumber(1, 1000)
    .optional()
    .describe(
      'Put this many rows in one prompt, whose template loops over `rows`, and read a JSON list back.',
    ),
  reason: wholeNumber(1, 100_000)
    .optional()
    .describe('Let the model write up to this many tokens of reasoning, and then score the labels after it.'),
  // Its keys can be labels, so it is checked once those are known.
  threshold: z
    .unknown()
    .optional()
    .meta({
      enum: ['best'],
      description:
        'The probability from which the `positive` label, or each label of `task: multiple`, is given. It is a number, or is fitted on training rows: `best`, `{ precision: 0.9 }` or `{ recall: 0.95 }`. A map gives each label its own.',
    }),
  calibrate: oneOf(['batch', 'none'])
    .optional()
    .describe(
      "`batch`: divide out each label's mean probability over the run. The default is `none`, since it hurts on skewed data.",
    ),
});

export const keysOfModel = {
  local: ['id', 'revision', 'weights', 'device'],
  server: ['id', 'url', 'service', 'request', 'concurrency', 'requestsPerMinute', 'timeout', 'price'],
  baseline: ['baseline'],
  column: ['column', 'relabel'],
};

export function kindOfModel({
  column,
  baseline,
  url,
}: Partial<Record<'column' | 'baseline' | 'url', unknown>> = {}) {
  return column ? 'column' : baseline ? 'baseline' : url ? 'server' : 'local';
}

const dollars = number(
  (value) => value >= 0,
  'must be the dollars for a million tokens, with no sign, as in 0.15',
);

const priceSchema = group({
  input: dollars.describe('The US dollars that a million tokens of prompts cost.'),
  output: dollars.describe('The US dollars that a million tokens of replies cost, thinking included.'),
});

const modelSchema = group({
  id: text
    .optional()
    .describe(
      'A Hugging Face checkpoint, as `org/name`, or the path of a folder that holds one. For GGUF, `org/name:Q4_K_M` or the path of the file. With `url`, the name that the server knows it by.',
    ),
  revision: text.optional().describe('A branch, tag or commit of the checkpoint. By default, `main`.'),
  weights: oneOf(['auto', 'int8', 'int4', 'float32'])
    .optional()
    .describe(
      '`int8`, `int4` or `float32`. The default, `auto`, is `int8`, or `int4` where memory is short.',
    ),
  device: oneOf(['auto', 'cpu', 'gpu'])
    .optional()
    .describe(
      '`cpu`, or `gpu`, which fails rather than fall back. The default, `auto`, takes a GPU that is faster and agrees with the CPU.',
    ),
  url: text.optional().describe("A server that speaks OpenAI's chat API, as in `http://localhost:8000/v1`."),
  service: oneOf(['azure'])
    .optional()
    .describe(
      "`azure`: Azure OpenAI's address form and `api-key` header. `url` is the resource's endpoint, and `id` is the deployment.",
    ),
  request: requestFields
    .optional()
    .describe(
      'Extra fields for each request to a server, as in `{ reasoning_effort: low, top_p: 0.9 }`. They are part of the cache key.',
    ),
  concurrency: wholeNumber(1, 1024)
    .optional()
    .describe('How many requests a server is sent at a time. By default, 4.'),
  requestsPerMinute: number((value) => value > 0, 'must be a number above 0')
    .optional()
    .describe('The most requests that a server is sent in a minute, evenly spaced.'),
  timeout: wholeNumber(1, 86_400)
    .optional()
    .describe("How many seconds to wait for a server's reply. By default, 120."),
  price: priceSchema
    .optional()
    .describe(
      "A server's price, as in `{ input: 0.15, output: 0.6 }`. Estimates, runs and studies then show the cost. It is no part of the cache key.",
    ),
  baseline: oneOf(['majority', 'tfidf', 'embedding'])
    .optional()
    .describe(
      'In place of a model: `majority`, `tfidf` or `embedding`, trained on the rows that examples come from.',
    ),
  column: text.optional().describe('In place of a model: a column that holds predictions already.'),
  relabel: trueOrFalse
    .optional()
    .describe(
      'Whether every prediction in `column` goes through `data.relabel`. It is needed only where a prediction is both a label and a value that is mapped to another, or could be the number or the name of a class.',
    ),
}).superRefine((model, context) => {
  const given = Object.entries<unknown>(model).flatMap(([key, value]) => (value === undefined ? [] : key));
  const kind = kindOfModel(model);
  const stray = given.find((key) => !keysOfModel[kind].includes(key));
  const fault = model.url === undefined ? undefined : urlFault(model.url, model.service);
  const report = (message: string, ...path: string[]) => context.addIssue({ code: 'custom', message, path });
  if (stray) report(`is not a setting of a ${kind === 'local' ? 'local model' : kind}. Remove it`, stray);
  else if (!given.includes(keysOfModel[kind][0]!))
    report(
      kind === 'server'
        ? "needs an id: the model's name on that server"
        : 'needs an id, a baseline or a column',
    );
  else if (fault) report(fault, 'url');
});

const labelSchema = z.object({
  name: text,
  /** One word also accepts its other letter cases. A list is taken exactly. */
  answer: z.union([text, z.array(text).min(1, 'must not be empty')], 'must be a word or a list of words'),
});

const labelsSchema = z
  .array(labelSchema, 'must be a list of labels, or a map from each label to its answer')
  .min(1, 'must not be empty');

const fieldSchema = group({
  label: listOf(text, 'name', 0)
    .optional()
    .describe(
      "The field's gold column. By default, the one with its name. With `[]`, the field is asked for but not judged.",
    ),
  labels: labelsSchema.optional().describe("The field's labels, written as for `labels`."),
  task: oneOf(valueTasks).optional().describe("The field's task, as for `task`."),
});

export const settingsSchema = group({
  data: z
    .array(datasetSchema, 'is missing. Name a labelled file under metadata.assay, as in "data: tickets.csv"')
    .min(1, 'must name at least one dataset')
    .describe('One dataset, or a list that gives a run each. A path alone is short for `{ file }`.'),
  template: group({
    file: text.describe(
      "The application's own prompt file, relative to this one: text, or a JSON or YAML list of `{ role, content }`.",
    ),
    syntax: oneOf(['jinja', 'format'])
      .optional()
      .describe("`jinja`, the default, or `format` for Python's `{name}`."),
  })
    .optional()
    .describe(
      'Takes the messages from another file, so that this one holds only settings. A path alone is short for `{ file }`.',
    ),
  task: oneOf(valueTasks)
    .optional()
    .describe(
      "What a row's answer is. `single`, the default: one label. `multiple`: any number of labels. `graded`: one of some labels that are in order. `text`: a short value to extract.",
    ),
  fields: z
    .record(
      z.string(),
      fieldSchema.optional(),
      'must be a list of names, or a map as in { order: { task: text } }',
    )
    .optional()
    .describe(
      "In place of `task`: the reply is a JSON object with these fields, each judged by its own task. A Prompty file's `outputs` or `response_format` gives the defaults.",
    ),
  labels: labelsSchema
    .optional()
    .describe(
      "A list, or a map from label to the answer that the model should give. By default, the gold column's values, sorted.",
    ),
  positive: text.optional().describe('The label for binary precision, recall and F1.'),
  metric: oneOf(metricNames)
    .optional()
    .describe(
      'The figure that leads the results, and decides verdicts and rankings: `accuracy` (the default), `macroF1`, `weightedF1`, `microF1`, `kappa`, `mcc`, `weightedKappa`, or, with `positive`, `f1`, `precision` or `recall`.',
    ),
  examples: examplesSchema
    .optional()
    .describe("Labelled rows for the template's `examples`. A path alone is short for `{ from }`."),
  learn: learnSchema
    .optional()
    .describe(
      "`true`, or a map of the settings below: fit a small readout on the model's hidden states, from labelled rows.",
    ),
  answer: answerSchema.optional().describe('How a label is got from the model.'),
  unsure: group({
    below: number(
      (value) => value > 0 && value <= 1,
      'must be a confidence above 0 and up to 1, as in 0.8',
    ).describe('A row under this confidence is deferred.'),
  })
    .optional()
    .describe(
      'Leaves doubtful rows for a person. The figures are then on the other rows, with the share deferred beside them.',
    ),
  pair: z
    .tuple([text, text], 'must name two inputs, as in [answer_a, answer_b]')
    .optional()
    .describe(
      'The two inputs that a judge compares. The first label stands for the first input, and the second for the second. A stability check swaps them.',
    ),
  model: modelSchema
    .optional()
    .describe("Overrides the file's own `model`. A name alone is short for `{ id }`."),
});

export type Settings = z.infer<typeof settingsSchema>;
export type DatasetSettings = z.infer<typeof datasetSchema>;
export type ExampleSettings = z.infer<typeof examplesSchema>;
export type ModelSettings = z.infer<typeof modelSchema>;
export type Price = z.infer<typeof priceSchema>;
export type LabelSetting = z.infer<typeof labelSchema>;
export type Cleaning = (typeof cleanings)[number];
export type MetricName = (typeof metricNames)[number];
export type ValueTask = (typeof valueTasks)[number];
export type FieldSettings = z.infer<typeof fieldSchema>;

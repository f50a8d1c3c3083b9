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

const datasetSchema = group({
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

const examplesSchema = group({
  from: datasetSchema
    .optional()
    .describe(
      'The file to take examples from. A path alone is read with the column settings of `data`. If the file needs other settings, write a map with the same keys as `data`. By default, examples come from the training part of `data.split`.',
    ),
  perLabel: wholeNumber(0)
    .optional()
    .describe('How many examples of each label the prompt shows. By default, 2.'),
  count: wholeNumber(0)
    .optional()
    .describe('How many examples the prompt shows in all. Use it instead of `examples.perLabel`.'),
  seed: wholeNumber(0)
    .default(0)
    .describe('Chooses the examples and their order. Another seed draws other examples.'),
  pick: oneOf(['fixed', 'random', 'nearest'])
    .default('fixed')
    .describe(
      'How examples are picked. `fixed` shows every row the same examples. `random` draws new ones for each row. `nearest` shows those closest to the row in meaning.',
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
        'The file of labelled rows to learn from, in the same form as `examples.from`. By default, Assay learns from the rows that examples come from.',
      ),
    folds: wholeNumber(2, 20)
      .optional()
      .describe(
        'The number of folds for cross-validation. Assay cross-validates the evaluated rows if it has no other rows to learn from. By default, 5.',
      ),
    seed: wholeNumber(0).optional().describe('The random seed that assigns rows to folds. By default, 0.'),
  }).optional(),
);

const answerSchema = group({
  mode: oneOf(['score', 'generate'])
    .optional()
    .describe(
      "How the model answers. With `score`, the default, Assay computes each label's probability, and the model writes no text. With `generate`, the model writes a reply, and Assay reads the label from it. The default changes to `generate` with a server, `task: text`, `fields`, `maxTokens`, `pattern`, `field`, `samples`, `rowsPerRequest` or `thinking: true`.",
    ),
  maxTokens: wholeNumber(1, 100_000)
    .optional()
    .describe(
      "The most tokens that a reply can have. By default, Assay uses the Prompty file's own limit, or else 256. With `rowsPerRequest`, it allows 32 for each row if that is more than 256.",
    ),
  pattern: text
    .optional()
    .describe(
      'A regular expression that finds the answer in a reply. Assay reads the first group of the last match.',
    ),
  field: text
    .optional()
    .describe(
      'The field of a JSON reply that holds the answer. For a nested field, use dots, as in `result.team`.',
    ),
  thinking: trueOrFalse
    .optional()
    .describe(
      "Switches a reasoning model's thinking on or off. It works for local models, and for servers that support it. By default, a model that generates text follows its own default.",
    ),
  samples: wholeNumber(1, 100)
    .optional()
    .describe('How many replies to generate for each row. The commonest label among them wins.'),
  temperature: number((value) => value <= 5, 'must be a number from 0 to 5')
    .optional()
    .describe(
      "The sampling temperature. At 0, the model always takes the likeliest token. By default, Assay uses the Prompty file's own temperature. If the file has none, it uses 0 for one sample and 0.7 for several.",
    ),
  seed: wholeNumber(0).optional().describe('The random seed for sampling replies. By default, 0.'),
  unparsed: text
    .optional()
    .describe(
      'The label to give a row whose reply cannot be read. By default, such a row counts as a mistake. The results report these rows either way.',
    ),
  rowsPerRequest: wholeNumber(1, 1000)
    .optional()
    .describe(
      'How many rows to put in one prompt. The template must loop over `rows`, and ask for a JSON list of answers.',
    ),
  reason: wholeNumber(1, 100_000)
    .optional()
    .describe(
      'Lets the model write up to this many tokens of reasoning first. Assay then scores the labels, or asks a server for its answer.',
    ),
  // Its keys can be labels, so it is checked once those are known.
  threshold: z
    .unknown()
    .optional()
    .meta({
      enum: ['best'],
      description:
        "A row gets the `positive` label if that label's probability reaches this threshold. Give a number, or have Assay fit one on training rows with `best`, `{ precision: 0.9 }` or `{ recall: 0.95 }`. With `task: multiple`, the threshold applies to every label, and a map can give each label its own.",
    }),
  calibrate: oneOf(['batch', 'none'])
    .optional()
    .describe(
      "`batch` corrects the model's bias toward some labels. It divides each label's probability by that label's mean over the run. The default is `none`, because `batch` makes results worse when some labels are much commoner than others.",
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
  input: dollars.describe('The price of a million input tokens, in US dollars.'),
  output: dollars.describe('The price of a million output tokens, in US dollars. Thinking counts as output.'),
});

const modelSchema = group({
  id: text
    .optional()
    .describe(
      "The model's Hugging Face id, as in `org/name`, or the path of its folder. For a GGUF model, write `org/name:Q4_K_M` or the path of the file. With `model.url`, it is the model's name on that server.",
    ),
  revision: text
    .optional()
    .describe('The branch, tag or commit of the model on Hugging Face. By default, `main`.'),
  weights: oneOf(['auto', 'int8', 'int4', 'float32'])
    .optional()
    .describe(
      "The precision of a local model's weights: `int8`, `int4` or `float32`. The default, `auto`, uses `int8`, or `int4` if memory is short.",
    ),
  device: oneOf(['auto', 'cpu', 'gpu'])
    .optional()
    .describe(
      'Where a local model runs: `cpu` or `gpu`. With `gpu`, the run fails if no GPU can be used. The default, `auto`, uses a GPU if it is faster than the CPU and gives the same results.',
    ),
  url: text
    .optional()
    .describe(
      'The address of a server with an OpenAI-compatible chat API, as in `http://localhost:8000/v1`.',
    ),
  service: oneOf(['azure'])
    .optional()
    .describe(
      "Set it to `azure` for Azure OpenAI. `model.url` is then the resource's endpoint, and `model.id` is the deployment. Assay sends the key in the `api-key` header.",
    ),
  request: requestFields
    .optional()
    .describe(
      'Extra fields to send in each request to a server, as in `{ reasoning_effort: low, top_p: 0.9 }`. If you change them, Assay asks about the rows again.',
    ),
  concurrency: wholeNumber(1, 1024)
    .optional()
    .describe('How many requests Assay sends to a server at a time. By default, 4.'),
  requestsPerMinute: number((value) => value > 0, 'must be a number above 0')
    .optional()
    .describe('The most requests that Assay sends to a server in a minute. It spaces them evenly.'),
  timeout: wholeNumber(1, 86_400)
    .optional()
    .describe("How many seconds to wait for a server's reply. By default, 120."),
  price: priceSchema
    .optional()
    .describe(
      "The server's price in US dollars for a million tokens, as in `{ input: 0.15, output: 0.6 }`. Estimates, runs and studies then show the cost. Changing the price keeps the cached replies.",
    ),
  baseline: oneOf(['majority', 'tfidf', 'embedding'])
    .optional()
    .describe(
      'Evaluates a simple baseline instead of a model. `majority` always gives the commonest label. `tfidf` learns from the words of the text, and `embedding` from its sentence embedding. A baseline is trained on the rows that examples come from.',
    ),
  column: text
    .optional()
    .describe(
      'A column of the dataset that already holds predictions. Assay evaluates those instead of a model.',
    ),
  relabel: trueOrFalse
    .optional()
    .describe(
      'Says how the predictions in `model.column` are written. Use `true` if they are written like the gold, so that `data.relabel` applies to them. Use `false` if they are already labels. Assay asks for this setting only when a prediction could be read both ways.',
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
      "The field's gold column. By default, it is the column with the field's name. With `[]`, the model is asked for the field, but Assay does not judge it.",
    ),
  labels: labelsSchema.optional().describe("The field's labels, in the same form as `labels`."),
  task: oneOf(valueTasks).optional().describe("The field's task, with the same choices as `task`."),
});

export const settingsSchema = group({
  data: z
    .array(datasetSchema, 'is missing. Name a labelled file under metadata.assay, as in "data: tickets.csv"')
    .min(1, 'must name at least one dataset')
    .describe(
      'The labelled dataset to evaluate on. With a list of datasets, each gets its own run. A path alone is short for `{ file: PATH }`.',
    ),
  template: group({
    file: text.describe(
      "The path of your application's prompt file, relative to this file. It can hold text, or a JSON or YAML list of `{ role, content }` messages.",
    ),
    syntax: oneOf(['jinja', 'format'])
      .optional()
      .describe(
        "How the file writes its variables. The default, `jinja`, reads `{{ name }}`. `format` reads Python's `{name}`.",
      ),
  })
    .optional()
    .describe(
      'Takes the messages from another file, so that this file holds only settings. A path alone is short for `{ file: PATH }`.',
    ),
  task: oneOf(valueTasks)
    .optional()
    .describe(
      'The kind of answer that each row has. `single`, the default, is one label. `multiple` is any number of labels. `graded` is one label on an ordered scale. `text` is a short value to extract.',
    ),
  fields: z
    .record(
      z.string(),
      fieldSchema.optional(),
      'must be a list of names, or a map as in { order: { task: text } }',
    )
    .optional()
    .describe(
      "The fields of a reply that is a JSON object. Each field is judged by its own task, so use this instead of `task`. By default, the fields come from the Prompty file's `outputs` or `response_format`.",
    ),
  labels: labelsSchema
    .optional()
    .describe(
      "The labels, as a list. A map also gives the word that the model should answer for each label, as in `{ 0: safe, 1: harmful }`. By default, the labels are the gold column's values, sorted.",
    ),
  positive: text
    .optional()
    .describe(
      'The label that counts as positive, for binary precision, recall and F1, and for `answer.threshold`.',
    ),
  metric: oneOf(metricNames)
    .optional()
    .describe(
      'The main metric, which heads the results and decides comparisons and rankings. It is `accuracy` (the default), `macroF1`, `weightedF1`, `microF1`, `kappa`, `mcc` or `weightedKappa`. If `positive` is set, it can also be `f1`, `precision` or `recall`.',
    ),
  examples: examplesSchema
    .optional()
    .describe(
      'Picks labelled rows as few-shot examples. The template shows them by looping over `examples`. A path alone is short for `{ from: PATH }`.',
    ),
  learn: learnSchema
    .optional()
    .describe(
      "Trains a small classifier, called a readout, on the model's hidden states for your labelled rows. The readout then gives the labels. Write `true`, or a map with `from`, `folds` or `seed`.",
    ),
  answer: answerSchema
    .optional()
    .describe('How Assay asks the model for a label, and how it reads the answer.'),
  unsure: group({
    below: number(
      (value) => value > 0 && value <= 1,
      'must be a confidence above 0 and up to 1, as in 0.8',
    ).describe('Assay defers a row whose confidence is below this value, as in `0.8`.'),
  })
    .optional()
    .describe(
      'Defers doubtful rows, which leaves them for a person to label. The figures then cover only the other rows. The results also show the share that was deferred.',
    ),
  pair: z
    .tuple([text, text], 'must name two inputs, as in [answer_a, answer_b]')
    .optional()
    .describe(
      'The two inputs that a judge prompt compares, as in `[answer_a, answer_b]`. The first label stands for the first input, and the second label for the second. A stability check swaps the two inputs.',
    ),
  model: modelSchema
    .optional()
    .describe(
      'The model to evaluate. It overrides the `model` at the top of the Prompty file. A name alone is short for `{ id: NAME }`.',
    ),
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

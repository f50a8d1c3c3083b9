import * as z from 'zod';
import { datasetSchema } from './datasetSchema';
import { group, listOf, number, oneOf, text, trueOrFalse, truthValues, wholeNumber } from './kinds';
import { modelSchema } from './modelSchema';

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
export type ExampleSettings = z.infer<typeof examplesSchema>;
export type LabelSetting = z.infer<typeof labelSchema>;
export type MetricName = (typeof metricNames)[number];
export type ValueTask = (typeof valueTasks)[number];

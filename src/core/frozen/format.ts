import * as z from 'zod';
import { urlFault } from '../settings/origins';
import { cleanings } from '../settings/datasetSchema';
import { metricNames, valueTasks } from '../settings/schema';

// A frozen classifier's file. `docs/storage.md` describes it. What a release wrote, every later one must read.

export const frozenFormat = { format: 'assay-classifier', version: 1 } as const;

const texts = z.array(z.string());
const indices = z.array(z.int().min(0));
const numbers = z.array(z.number());
const share = z.number().nullable();
const labels = z.array(z.object({ name: z.string(), answers: texts.min(1), aliases: texts.optional() }));

const layout = z.object({
  columns: texts,
  gold: indices,
  /** Template variable to column. */
  variables: z.record(z.string(), z.int().min(0)),
  lists: indices,
  nested: texts,
  text: indices,
  clean: z.array(z.enum(cleanings)),
});

const decoding = z.object({
  maxTokens: z.int().min(1),
  temperature: z.number(),
  seed: z.number(),
  thinking: z.boolean().optional(),
  form: z
    .array(
      z.object({
        name: z.string(),
        choices: texts.optional(),
        isList: z.boolean().optional(),
        isNumber: z.boolean().optional(),
      }),
    )
    .optional(),
});

const rule = z.union([
  z.number(),
  z.literal('best'),
  z.object({ precision: z.number() }),
  z.object({ recall: z.number() }),
]);

const answer = z.object({
  unparsed: z.string().optional(),
  calibrate: z.literal('batch').optional(),
  onlyLikeliest: z.literal(true).optional(),
  generate: z
    .object({
      decoding,
      samples: z.int().min(1),
      pattern: z.string().optional(),
      field: z.string().optional(),
      rowsPerRequest: z.int().min(1).optional(),
    })
    .optional(),
  reason: decoding.optional(),
  thresholds: z.array(z.object({ label: z.string(), rule })).optional(),
  unsure: z.number().optional(),
});

const model = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('local'),
    id: z.string(),
    revision: z.string(),
    weights: z.string(),
    engine: z.int(),
  }),
  z.object({
    kind: z.literal('server'),
    id: z.string(),
    service: z.literal('azure').optional(),
    request: z.record(z.string(), z.unknown()).optional(),
    isTemperatureGiven: z.boolean(),
    reportedModels: texts.optional(),
  }),
  z.object({
    kind: z.literal('baseline'),
    name: z.enum(['majority', 'tfidf']),
    training: z.array(z.object({ text: z.string(), gold: z.string() })).min(1),
  }),
  z.object({ kind: z.literal('embedding') }),
]);

/** Where the model is, and how it is reached. Only this may be edited. */
const location = z.strictObject({
  device: z.enum(['auto', 'cpu', 'gpu']).optional(),
  paths: texts.optional(),
  url: z.string().optional(),
  concurrency: z.int().min(1).max(1024).optional(),
  requestsPerMinute: z.number().positive().optional(),
  timeout: z.int().min(1).optional(),
  price: z.strictObject({ input: z.number().min(0), output: z.number().min(0) }).optional(),
});

const measurement = z.object({
  data: z.string(),
  split: z.enum(['dev', 'test']).nullable(),
  isCrossValidated: z.boolean(),
  date: z.string(),
  rows: z.int(),
  failed: z.int(),
  deferredShare: z.number(),
  metric: z.enum(metricNames),
  positive: z.string().nullable(),
  metricValue: share,
  metricInterval: z.tuple([z.number(), z.number()]).nullable(),
  accuracy: share,
  macroF1: share,
});

export const frozenSchema = z
  .object({
    name: z.string(),
    assay: z.string(),
    location,
    measured: z.array(measurement).min(1),
    /** The names of the columns that each row must have. */
    inputs: texts,
    task: z.enum([...valueTasks, 'fields']).optional(),
    labels,
    fields: z
      .array(
        z.object({
          name: z.string(),
          task: z.enum(valueTasks),
          labels,
          columns: texts,
          type: z.enum(['string', 'number']).optional(),
        }),
      )
      .optional(),
    /** `constants` is YAML, which unlike JSON keeps the order of keys that are numbers. */
    prompt: z.object({
      template: z.string(),
      constants: z.string(),
      isScored: z.boolean(),
      /** In place of `template`, for messages that came from an application's file. */
      passages: z
        .array(
          z.object({
            role: z.enum(['system', 'developer', 'user', 'assistant']).optional(),
            text: z.string(),
            syntax: z.enum(['jinja', 'format', 'literal']),
          }),
        )
        .optional(),
    }),
    answer,
    fitted: z
      .object({
        bias: numbers.optional(),
        thresholds: z.array(share).optional(),
        unsure: z.number().optional(),
      })
      .optional(),
    model,
    embeddingRevision: z.string().optional(),
    data: layout.extend({ goldNames: texts, needsText: indices }),
    examples: layout
      .extend({
        settings: z.object({
          pick: z.enum(['fixed', 'random', 'nearest']),
          seed: z.number(),
          perLabel: z.int().optional(),
          count: z.int().optional(),
        }),
        candidates: z.array(
          z.array(
            z.object({
              cells: texts,
              gold: z.string(),
              textKey: z.string(),
              of: z.string(),
              lot: z.number(),
            }),
          ),
        ),
        /** Places among all the candidates, one list after another. */
        chosen: indices,
      })
      .optional(),
    readout: z
      .object({
        trainedOn: z.int(),
        weights: z.partialRecord(z.enum(['states', 'embedding', 'words']), z.array(numbers)),
        intercepts: numbers,
      })
      .optional(),
    typicalRows: z.array(texts),
    goldSample: z.object({
      rows: z.array(z.tuple([z.string(), z.string().nullable(), z.int()])),
      fitted: z.array(z.tuple([z.string(), z.string()])),
    }),
  })
  .superRefine(({ model: own, location: { url = '' } }, context) => {
    const message = own.kind === 'server' && urlFault(url, own.service);
    if (message) context.addIssue({ code: 'custom', path: ['location', 'url'], message });
  });

export type Frozen = z.infer<typeof frozenSchema>;
export type FrozenLayout = z.infer<typeof layout>;

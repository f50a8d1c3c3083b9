import * as z from 'zod';
import type { Answer } from '../../core/models/answer';
import { changeNames, type FurtherAnswer } from '../../core/runs/further';
import type { RunEnding, RunHeader } from '../../core/runs/run';
import { metricNames, valueTasks } from '../../core/settings/schema';
import { fromStoredPath, toStoredPath } from './location';

// The lines of a run file. `docs/storage.md` describes them. What a release wrote, every later one must read.

export const formatName = 'assay-run';
export const formatVersion = 1;

export const formatLine = z.object({ format: z.literal(formatName), version: z.int() });

const share = z.number().nullable();
const dataset = z.looseObject({ file: z.string(), label: z.array(z.string()) });

const interval = z.tuple([z.number(), z.number()]).nullable();
const fitted = z.object({
  bias: z.array(z.number()).optional(),
  thresholds: z.array(share).optional(),
  unsure: z.number().optional(),
});
const labels = z.array(
  z.object({ name: z.string(), answers: z.array(z.string()), aliases: z.array(z.string()).optional() }),
);

export const headerLine = z.object({
  header: z
    .looseObject({
      id: z.string(),
      started: z.string(),
      study: z
        .looseObject({
          id: z.string(),
          file: z.string(),
          index: z.int(),
          runs: z.int(),
          dataset: z.string(),
          vary: z.record(z.string(), z.string()),
        })
        .optional(),
      part: z.enum(['sample', 'mistakes']).optional(),
      split: z.enum(['dev', 'test']).optional(),
      triedOnTest: z.array(z.string()).optional(),
      fitted: fitted.optional(),
      listing: z
        .object({
          index: z.int(),
          of: z.int(),
          differsIn: z.array(z.string()).optional(),
          folders: z.string().optional(),
        })
        .optional(),
      overrides: z.array(z.string()).optional(),
      sources: z.array(z.object({ file: z.string(), digest: z.string() })).optional(),
      prompt: z.object({
        file: z.string(),
        name: z.string(),
        text: z.string(),
        fingerprint: z.string(),
        template: z.looseObject({ file: z.string(), text: z.string() }).optional(),
      }),
      raters: z.object({ names: z.array(z.string()), areByPosition: z.boolean() }).optional(),
      settings: z.looseObject({
        data: dataset,
        answer: z.looseObject({}),
        metric: z.enum(metricNames).optional(),
        examples: z.looseObject({ from: dataset }).optional(),
      }),
      model: z.looseObject({ kind: z.string(), name: z.string() }),
      task: z.enum([...valueTasks, 'fields']).optional(),
      labels,
      fields: z
        .array(
          z.looseObject({ name: z.string(), task: z.enum(valueTasks), labels, columns: z.array(z.string()) }),
        )
        .optional(),
      reading: z.array(z.string()),
      examples: z.array(z.looseObject({ id: z.string(), line: z.int(), gold: z.string() })),
      columns: z.array(z.string()),
      textColumns: z.array(z.int()),
      counts: z.object({
        read: z.int(),
        filteredOut: z.int(),
        merged: z.int().optional(),
        tied: z.int(),
        withoutGold: z.int(),
        training: z.int(),
        otherPart: z.int().optional(),
        planned: z.int(),
      }),
      warnings: z.array(z.string()),
    })
    .refine(({ task, labels, fields }) =>
      task === 'fields'
        ? fields?.some(({ columns }) => columns.length)
        : task === 'text' || labels.length > 0,
    ),
});

const reply = z.object({
  text: z.string(),
  isCutOff: z.boolean(),
  probability: z.number().optional(),
  isRefusal: z.boolean().optional(),
  thinking: z.string().optional(),
  hasServerTemperature: z.boolean().optional(),
  reportedModel: z.string().nullish(),
  assumedModel: z.string().optional(),
  tokens: z.object({ prompt: z.int(), reply: z.int(), thinking: z.int().optional() }).optional(),
  choices: z
    .array(z.object({ start: z.int(), end: z.int(), top: z.array(z.tuple([z.string(), z.number()])) }))
    .optional(),
  match: z.tuple([z.int(), z.int()]).nullish(),
  item: z.object({ index: z.int(), of: z.int(), isRetry: z.boolean().optional() }).optional(),
});

const reasoning = reply.pick({ text: true, isCutOff: true }).optional();

export const answerSchema: z.ZodType<Answer> = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('scores'), logProbabilities: z.array(z.number().nullable()), reasoning }),
  z.object({ kind: z.literal('replies'), replies: z.array(reply).min(1), reasoning }),
  z.object({ kind: z.literal('cell'), value: z.string() }),
  z.object({ kind: z.literal('failed'), reason: z.string() }),
]);

export const votesSchema = z.array(z.tuple([z.int(), z.string(), z.string().nullable()]));
const change = z.enum(changeNames);

export const furtherLine: z.ZodType<FurtherAnswer> = z.union([
  z.object({
    of: z.literal('tied'),
    index: z.int(),
    group: z.int().optional(),
    votes: votesSchema,
    answer: answerSchema,
  }),
  z.object({ of: change, index: z.int(), text: z.string().optional(), answer: answerSchema }),
]);

const usage = z.object({
  requests: z.int(),
  promptTokens: z.int().nullable(),
  replyTokens: z.int().nullable(),
});

const measurement = usage.extend({
  way: z.string(),
  maxTokens: z.int().optional(),
  pace: z.string().optional(),
  size: z.int(),
  cutOff: z.int(),
  seconds: z.number(),
});

export const endingLine: z.ZodType<{ ending: RunEnding }> = z.object({
  ending: z.object({
    status: z.enum(['finished', 'cancelled', 'failed']),
    reason: z.string().optional(),
    seconds: z.number(),
    reportedModels: z.array(z.string()).optional(),
    uncheckedCache: z.string().optional(),
    usage: usage.optional(),
    usageOfRows: usage.optional(),
    measured: z.array(measurement).optional(),
    fitted: fitted.optional(),
    stability: z
      .object({
        made: z.array(z.object({ change, fitted: fitted.optional() })),
        skipped: z.array(z.object({ change, reason: z.string() })),
      })
      .optional(),
    headline: z.object({
      rows: z.int(),
      failed: z.int(),
      accuracy: share,
      accuracyInterval: interval,
      metric: z
        .object({
          name: z.enum(metricNames),
          positive: z.string().optional(),
          value: share,
          interval,
          ofMajority: z.object({ label: z.string(), value: z.number() }).nullable(),
          deferred: z.number().optional(),
        })
        // The first release stored none. Its headlines are outdated, and are worked out again.
        .default({ name: 'accuracy', value: null, interval: null, ofMajority: null }),
      macroF1: share,
    }),
    rules: z.int().optional(),
  }),
});

/** A subset is stored under the name that it has in the public JSON. */
type StoredHeader = Omit<RunHeader, 'subset'> & { part?: RunHeader['subset'] };

export function toStoredHeader(header: RunHeader, store: string): StoredHeader {
  const { subset, ...rest } = mapPaths(header, (file) => toStoredPath(store, file));
  return { ...rest, part: subset };
}

export function fromStoredHeader({ part, ...header }: StoredHeader, store: string): RunHeader {
  return mapPaths({ ...header, subset: part }, (file) => fromStoredPath(store, file));
}

export function mapPaths(header: RunHeader, convert: (file: string) => string): RunHeader {
  // Through JSON, since the examples' dataset may be the same object as the evaluated one.
  const copy = JSON.parse(JSON.stringify(header)) as RunHeader;
  for (const holder of [
    copy.prompt,
    copy.prompt.template,
    copy.study,
    copy.settings.data,
    copy.settings.examples?.from,
    copy.settings.learn?.from,
    ...(copy.sources ?? []),
  ]) {
    if (holder) holder.file = convert(holder.file);
  }
  if (copy.ownData !== undefined) copy.ownData = convert(copy.ownData);
  return copy;
}

export function pathsIn(header: RunHeader): string[] {
  const paths: string[] = [];
  mapPaths(header, (file) => (paths.push(file), file));
  return paths;
}

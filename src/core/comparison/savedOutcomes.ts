import * as z from 'zod';
import { inputError, wholeLine } from '../diagnostics';
import { baseName } from '../format';
import { describeModel } from '../predictors/kinds/predictorFor';
import { describeDataset } from '../runs/listing';
import type { RunOutcomes } from '../runs/outcome';
import type { RunHeader } from '../runs/run';
import { fileShapeOf } from '../runs/sameRows';
import { valueTasks } from '../settings/schema';
import { taskFor } from '../tasks/kinds/taskFor';
import { shapeOf } from '../tasks/task';
import { jsonIn } from '../tasks/values';

// The file of `eval --save`. `docs/storage.md` describes it. It has no date and no row's text, so that it can be committed.

const format = { format: 'assay-outcomes', version: 1 } as const;

const labels = z.array(z.object({ name: z.string(), answers: z.array(z.string()) }));

const savedRun = z.object({
  dataset: z.string(),
  model: z.string(),
  split: z.enum(['dev', 'test']).optional(),
  task: z.enum([...valueTasks, 'fields']).optional(),
  labels,
  fields: z
    .array(z.object({ name: z.string(), task: z.enum(valueTasks), labels, columns: z.array(z.string()) }))
    .optional(),
  read: z.int(),
  idColumn: z.string().optional(),
  cleaning: z.string(),
  /** `saved` and `cleaned` are places among a row's hashes. */
  columns: z.array(
    z.object({
      name: z.string(),
      role: z.enum(['text', 'other', 'none']),
      isText: z.boolean(),
      isMain: z.boolean(),
      saved: z.int().optional(),
      cleaned: z.int().optional(),
    }),
  ),
  rows: z.array(
    z.object({
      id: z.string(),
      index: z.int(),
      group: z.int().optional(),
      gold: z.string(),
      predicted: z.string().nullable(),
      outcome: z.enum(['right', 'wrong', 'unparsed', 'deferred']),
      guess: z.string().optional(),
      isEmpty: z.literal(true).optional(),
      hashes: z.array(z.string()),
    }),
  ),
});

export type SavedRun = z.infer<typeof savedRun>;

function toSaved({ header, outcomes, identities }: RunOutcomes): SavedRun {
  const hashed: Float64Array[] = [];
  const placeOf = (hashes?: Float64Array) => hashes && hashed.push(hashes) - 1;
  const columns = [...identities.columns].map(([name, { saved, cleaned, ...column }]) => ({
    name,
    ...column,
    saved: placeOf(saved),
    cleaned: placeOf(cleaned),
  }));
  const rows = outcomes.map(({ id, group, gold, predicted, outcome, guess, isEmpty }, i) => {
    const index = identities.indices[i]!;
    const hashes = hashed.map((all) => all[i]!.toString(36));
    return {
      id,
      index,
      group: group === index ? undefined : group,
      gold,
      predicted,
      outcome,
      guess,
      isEmpty: isEmpty ? true : undefined,
      hashes,
    };
  });
  return savedRun.parse({
    dataset: describeDataset(header),
    model: describeModel(header.model),
    split: header.split,
    ...shapeOf(header),
    read: header.counts.read,
    idColumn: identities.idColumn,
    cleaning: identities.cleaning,
    columns,
    rows: rows.sort((a, b) => a.index - b.index),
  });
}

/** A row takes a line, so that a diff shows which changed. No run may have a failed row. */
export function savedText(runs: RunOutcomes[]): string {
  const each = runs
    .map(toSaved)
    .map(
      ({ rows, ...about }) =>
        `${JSON.stringify(about).slice(0, -1)},"rows":[\n${rows.map((row) => JSON.stringify(row)).join(',\n')}\n]}`,
    );
  return `${JSON.stringify(format).slice(0, -1)},"runs":[\n${each.join(',\n')}\n]}\n`;
}

export function readSaved(file: string, text: string): SavedRun[] {
  const refusal = (fault: string) => inputError(wholeLine(file, 1), `${baseName(file)} ${fault}`);
  const remedy = 'Write it with "assay eval --save", on the version of the prompt to compare with.';
  const { format: name, version, runs } = (jsonIn(text) ?? {}) as Record<string, unknown>;
  if (name !== format.format)
    throw refusal(`is not a file of saved outcomes, or is damaged, as by a merge conflict. ${remedy}`);
  if (version !== format.version)
    throw refusal(
      `has format version ${JSON.stringify(version)}, and this Assay reads version ${format.version}. Upgrade Assay.`,
    );
  const { data, error } = z.array(savedRun).min(1).safeParse(runs);
  if (!data) throw refusal(`has a wrong runs.${error.issues[0]!.path.join('.')}. ${remedy}`);
  for (const run of data) {
    const task = taskFor(run);
    const odd = run.rows.find(
      ({ gold, predicted }) =>
        !task.isGold(gold) || (predicted !== null && !run.fields && !task.isGold(predicted)),
    );
    if (odd) throw refusal(`has a row, ${odd.id}, whose labels are not among its own. ${remedy}`);
  }
  return data;
}

/** As the earlier of two runs. All that the file does not hold is taken to be as it is `now`. */
export function asEarlierRun(saved: SavedRun, now: RunHeader): RunOutcomes {
  const { split, task, labels: own, fields, read, idColumn, cleaning, columns, rows } = saved;
  const hashesAt = (place?: number) =>
    place === undefined
      ? undefined
      : Float64Array.from(rows, ({ hashes }) => parseInt(hashes[place] ?? '', 36));
  return {
    header: { ...now, started: '', split, task, labels: own, fields },
    outcomes: rows.map(({ index, group = index, hashes, ...outcome }) => ({ ...outcome, group })),
    identities: {
      ids: rows.map(({ id }) => id),
      indices: rows.map(({ index }) => index),
      columns: new Map(
        columns.map(({ name, ...column }) => [
          name,
          { ...column, saved: hashesAt(column.saved), cleaned: hashesAt(column.cleaned) },
        ]),
      ),
      idColumn,
      cleaning,
      fileShape: fileShapeOf(now.settings.data.file, read),
    },
  };
}

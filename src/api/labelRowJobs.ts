import { readFile } from 'node:fs/promises';
import { unlabelledPrompt, type UnlabelledChoices } from '../core/authoring/unlabelledPrompt';
import type { Files } from '../core/data/files';
import { inputError, unlessBroken } from '../core/diagnostics';
import { baseName } from '../core/format';
import { datasetsIn } from '../core/gold/opened';
import { cellChangesFor } from '../core/labelRows/cellChanges';
import type { GivenLabel } from '../core/labelRows/labels';
import { openToLabel } from '../core/labelRows/openToLabel';
import { snapshotOf, type Snapshot } from '../core/labelRows/snapshot';
import { readPrompt, type PromptInput } from '../core/plans/plan';
import { describeDataset, listingOf } from '../core/runs/listing';
import { editableDataset } from '../node/datasets/editableDataset';
import { isWritable } from '../node/datasets/replaceDataset';
import { contentDigest } from '../node/system/digest';

// The work of Label Rows that reads a whole dataset.

interface RowsRequest {
  input: PromptInput;
  /** Which of the prompt's datasets. */
  index: number;
  skipped?: number;
  /** Also tries a label on a copy in memory, so that a file that cannot take one is refused before any is given. */
  triesWriting?: boolean;
}

export async function readRowsToLabel(request: RowsRequest, files: Files): Promise<Snapshot> {
  const opened = await openToLabel(request.input, request.index, files);
  const snapshot = snapshotOf(opened, request.skipped);
  const { data, shape } = snapshot.destination;
  if (request.triesWriting && snapshot.rows.length) {
    await requireWritable(data.file);
    const dataset = await editableDataset(await readFile(data.file), data);
    const names = [shape, ...(shape.fields ?? [])].flatMap(({ labels }) => labels.map(({ name }) => name));
    // All labels at once, since the encoding may lack a letter of any.
    const value = names.join(' ') || 'none';
    await dataset.withCells(data.label.map((column) => ({ record: 0, column, value })));
  }
  return snapshot;
}

async function requireWritable(file: string): Promise<void> {
  if (!(await isWritable(file)))
    throw inputError(undefined, `${baseName(file)} is read-only. Make it writable, or label a copy.`);
}

export interface PlannedLabels {
  /** Absent if the file has them all already. `digest` is of the contents that it follows from. */
  replacement?: { digest: string; content: Uint8Array };
  refusals: string[];
}

/** The labels have one destination. Nothing is written. */
export async function planLabels(labels: GivenLabel[]): Promise<PlannedLabels> {
  const { destination } = labels.at(-1)!;
  const bytes = await readFile(destination.data.file);
  const dataset = await editableDataset(bytes, destination.data);
  const { changes, refusals } = cellChangesFor(dataset.table, destination, labels);
  if (changes.length === 0) return { refusals };
  return {
    replacement: { digest: contentDigest(bytes), content: await dataset.withCells(changes) },
    refusals,
  };
}

/** A first prompt for a file without gold. It is refused if Label Rows could not go on from it. */
export async function draftUnlabelledPrompt(choices: UnlabelledChoices, files: Files) {
  const written = await unlabelledPrompt(choices, files);
  // An application's template may have variables whose values the user has still to give.
  const { text } = choices.template
    ? await unlabelledPrompt({ ...choices, template: undefined }, files)
    : written;
  const input = { file: choices.promptFile, text, overrides: [] };
  const { labelled, total } = await readRowsToLabel({ input, index: 0, triesWriting: true }, files);
  return { ...written, labelled, total };
}

/** The datasets of these prompts. One whose settings are broken has none. */
export function listPromptDatasets(inputs: PromptInput[], files: Files) {
  return inputs.flatMap((input) => {
    const all = unlessBroken(() => datasetsIn(readPrompt(input).read, files)) ?? [];
    return all.map((data, index) => ({
      prompt: input.file,
      index,
      file: data.file,
      name: describeDataset({ settings: { data }, listing: listingOf(all, index) }),
    }));
  });
}

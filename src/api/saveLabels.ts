import { existsSync } from 'node:fs';
import { inputError } from '../core/diagnostics';
import { baseName } from '../core/format';
import { destinationId, type GivenLabel } from '../core/labelRows/labels';
import type { LabelJournal } from '../node/datasets/labelJournal';
import { isWritable, replaceUnchanged } from '../node/datasets/replaceDataset';
import type { PlannedLabels } from './labelRowJobs';

export interface Saving {
  journal: LabelJournal;
  /** `planLabels`, on whichever thread suits the caller. */
  plan: (labels: GivenLabel[]) => Promise<PlannedLabels>;
  hasUnsavedEdits: () => boolean;
  onRefusal: (message: string) => void;
}

const mostAttempts = 5;

/** Moves the labels that wait for a dataset into it. If it throws, those that were not saved still wait. */
export async function saveLabels(file: string, saving: Saving): Promise<void> {
  const { journal } = saving;
  if (journal.waiting(file).length === 0) return;
  await journal.whileLocked(file, async () => {
    const waiting = journal.waiting(file);
    while (waiting.length) {
      const id = destinationId(waiting[0]!.destination);
      const other = waiting.findIndex(({ destination }) => destinationId(destination) !== id);
      const labels = waiting.splice(0, other < 0 ? waiting.length : other);
      const refusals = await write(file, labels, saving);
      journal.remove(labels);
      refusals.forEach((message) => saving.onRefusal(message));
    }
  });
}

async function write(
  file: string,
  labels: GivenLabel[],
  { plan, hasUnsavedEdits }: Saving,
): Promise<string[]> {
  const held = (fault: string) => inputError(undefined, `${baseName(file)} ${fault}`);
  for (let attempt = 0; attempt < mostAttempts; attempt++) {
    if (!existsSync(file)) throw held('has been moved or deleted. Put it back.');
    if (hasUnsavedEdits()) throw held('has unsaved edits in the editor. Save or revert them.');
    if (!(await isWritable(file))) throw held('is read-only. Make it writable.');
    const { replacement, refusals } = await plan(labels);
    if (!replacement || (await replaceUnchanged(file, replacement, () => !hasUnsavedEdits())))
      return refusals;
  }
  throw held('keeps changing. Stop the program that writes to it.');
}

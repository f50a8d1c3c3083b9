import { readFileSync } from 'node:fs';
import path from 'node:path';
import { planLabels, readRowsToLabel } from '../../src/api/labelRowJobs';
import { saveLabels, type Saving } from '../../src/api/saveLabels';
import { Sitting } from '../../src/core/labelRows/sitting';
import { LabelJournal } from '../../src/node/datasets/labelJournal';
import { diskFiles } from '../../src/node/files';
import { promptText } from './prompts';
import { scratchFolder } from './scratch';

/** A dataset on disk, with the steps that Label Rows takes on it. */
export async function startLabelling(
  name: string,
  content: string | Uint8Array,
  settings: string,
  body?: string,
) {
  const folder = scratchFolder({ [name]: content });
  const file = path.join(folder, name);
  const input = { file: path.join(folder, 'p.prompty'), text: promptText(settings, body), overrides: [] };
  const journal = new LabelJournal(path.join(folder, 'journal'));
  const read = () => readRowsToLabel({ input, index: 0, triesWriting: true }, diskFiles(folder));
  const sitting = new Sitting(await read(), []);
  const keep = journal.add.bind(journal);
  return {
    folder,
    file,
    input,
    journal,
    sitting,
    read,
    saved: (encoding: BufferEncoding = 'utf8') => readFileSync(file, encoding),
    /** The first open row that has this text. */
    label: (text: string, gold: string) => {
      const row = sitting.nextRows().find(({ cells }) => cells.join().includes(text))!;
      sitting.act({ kind: 'step', row, gold }, keep);
    },
    undo: () => sitting.act({ kind: 'undo', ...sitting.view().steps.at(-1)! }, keep),
    /** Gives the refusals. */
    save: async (changes: Partial<Saving> = {}) => {
      const refusals: string[] = [];
      const onRefusal = (message: string) => refusals.push(message);
      await saveLabels(file, {
        journal,
        plan: planLabels,
        hasUnsavedEdits: () => false,
        onRefusal,
        ...changes,
      });
      return refusals;
    },
  };
}

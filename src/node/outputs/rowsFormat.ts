import { readFile } from 'node:fs/promises';
import { parse } from 'csv-parse/sync';
import * as z from 'zod';
import { fold } from '../../core/names';
import { parseLine } from '../store/lines';

/** The first columns of the table that `eval --rows` writes. After them come `text`, and `p(LABEL)` for each label. */
export const rowFields = [
  'run',
  'line',
  'id',
  'gold',
  'predicted',
  'outcome',
  'confidence',
  'labelMass',
  'agreement',
  'output',
  'failure',
] as const;

const jsonFields = [...rowFields, 'probabilities', 'unparsedReason', 'unparsed', 'cutOff', 'exampleLines'];
/** Those that only some tasks and settings add. */
const furtherFields = /^(guess|flippedBy|expectedGrade|predicted_.*)$/s;
const rowSchema = z.looseObject({
  run: z.string().regex(/^\d{8}-\d{6}-\w+$/),
  gold: z.json(),
  predicted: z.json(),
  outcome: z.string(),
});

/** Somebody who corrects gold in the file leaves an outcome that no longer follows. Extracted text is right in any letter case. */
function isAsJudged({ gold, predicted, outcome }: z.infer<typeof rowSchema>): boolean {
  const [has, given] = [JSON.stringify(gold), JSON.stringify(predicted)];
  return outcome === 'right' ? fold(has) === fold(given) : has !== given || gold === '';
}

/** Whether a file is what `eval --rows` writes, on any machine, with no sign that somebody has worked in it. */
export async function isRowsFile(file: string): Promise<boolean> {
  const isJson = /\.jsonl$/i.test(file);
  const isOwnField = (name: string) =>
    furtherFields.test(name)
      ? true
      : isJson
        ? jsonFields.includes(name)
        : [...rowFields, 'text'].includes(name) || /^p\(.*\)$/s.test(name);
  const isOwnRow = (value: unknown) => {
    const row = rowSchema.safeParse(value).data;
    return row && Object.keys(row).every(isOwnField) && isAsJudged(row);
  };
  try {
    const text = await readFile(file, 'utf8');
    if (!/^(run[,\t]line|\{"run":)/.test(text)) return false;
    const rows: unknown[] = isJson
      ? text.trimEnd().split('\n').map(parseLine)
      : parse(text, { columns: true, delimiter: /\.tsv$/i.test(file) ? '\t' : ',' });
    return rows.every(isOwnRow);
  } catch {
    // What cannot be read as such a file is none.
    return false;
  }
}

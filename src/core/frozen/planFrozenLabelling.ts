import { requireColumn, requireComputed } from '../data/dataset';
import type { Files } from '../data/files';
import { inputError, wholeLine, type Diagnostic } from '../diagnostics';
import { baseName } from '../format';
import type { LabellingPlan } from '../labelling/planLabelling';
import { rowsToLabel } from '../labelling/rowsToLabel';
import type { PromptInput } from '../plans/plan';
import { splitFormFlags } from '../plans/savedForm';
import { textOverride } from '../settings/overrides';
import { readSettings } from '../settings/read';
import { mapOf } from '../settings/tree';
import { inFrozenLayout, thaw } from './thaw';

/** As `planLabelling`, where `input` is a frozen file. Flags can only say how `file` is saved. */
export async function planFrozenLabelling(
  input: PromptInput,
  file: string,
  files: Files,
  wantsShares = false,
): Promise<{ plans: [LabellingPlan]; diagnostics: Diagnostic[] }> {
  const { form, others } = splitFormFlags(input.overrides);
  if (others.length)
    throw inputError(
      undefined,
      `A frozen classifier is used as it was measured, so ${others[0]!.key} cannot be changed. Change it in the prompt, and freeze that.`,
    );
  const { frozen, plan } = thaw(input.file, input.text, files);
  const path = files.resolve(file, undefined);
  const [settings] = readSettings(mapOf([]), [textOverride('data', path), ...form]).settings.data;
  const table = await files.readTable(
    { ...settings!, label: frozen.data.goldNames, text: frozen.inputs, keepsJson: true },
    undefined,
  );
  const { columns, jsonColumns, wantsMark, reading, records } = table;
  if (records.length === 0)
    throw inputError(undefined, `${baseName(path)} has no rows. Add some, or name another file.`);
  const remedy = {
    advice:
      'The classifier reads that column. Add it, or rename one. If the file has no header, name its columns with data.columns.',
    setting: 'data.columns',
  };
  const sources = frozen.inputs.map((name) => requireColumn(table, name, wholeLine(path, 1), remedy));
  // Every column is written out again.
  requireComputed(table, [...columns.keys()]);
  const given = records.map(({ line, cells }) => ({ line, cells: sources.map((column) => cells[column]!) }));
  const labelling: LabellingPlan = {
    ...plan,
    prompt: { ...plan.prompt, dataFile: path, sentFiles: [input.file, path] },
    table: { columns, jsonColumns, wantsMark, reading },
    rows: rowsToLabel(table, inFrozenLayout(frozen, given, path), frozen.data.needsText),
    inputs: [path],
    named: [input.file],
    measured: frozen.measured,
    sample: wantsShares && frozen.labels.length ? frozen.goldSample : undefined,
  };
  return { plans: [labelling], diagnostics: [] };
}

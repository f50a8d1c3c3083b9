import type { Files } from '../data/files';
import { InputError, inputError, isError, warning, type Diagnostic } from '../diagnostics';
import { baseName } from '../format';
import { planRuns, readPrompt } from '../plans/plan';
import { predictorFor } from '../predictors/kinds/predictorFor';
import type { ReadSettings } from '../settings/read';
import { normalizeLineEnds } from '../source';
import { notAPrompt } from './start';
import { planTrials, type TrialPlans } from './trialPlans';
import { planWriter, type WriterModel } from './writer';

export interface SearchRequest {
  file: string;
  text: string;
  isPlain: boolean;
  /** Written as the `model` setting is. */
  writer?: string;
}

/** Checks all that needs no model, and throws what is wrong. */
export async function planSearch(
  { file, text: given, isPlain, writer }: SearchRequest,
  files: Files,
): Promise<{ start: TrialPlans; writer?: WriterModel; warnings: Diagnostic[] }> {
  const input = { file, text: normalizeLineEnds(given), overrides: [] };
  const { read } = readPrompt(input);
  const { settings } = read;
  const { reads } = predictorFor(settings);
  if (reads !== 'prompt') throw notAPrompt(reads === 'text' ? 'baseline' : 'column of predictions');
  const { diagnostics } = await planRuns(input, files);
  if (diagnostics.some(isError)) throw new InputError(diagnostics);

  if (isPlain) requirePlain(read);
  const { template } = settings;
  const noWriter = `A writer changes the instructions, and the search never edits the application's file. So the writer is not asked.`;

  const several = `The prompt has several datasets, and the search uses only the first, ${baseName(settings.data[0]!.file)}.`;
  return {
    start: await planTrials(input, files),
    writer: writer === undefined || template ? undefined : planWriter(writer, files),
    warnings: [
      // The search is about to try those examples.
      ...diagnostics.filter(({ detail }) => detail?.code !== 'unusedExamples'),
      ...(settings.data.length > 1 ? [warning(undefined, several)] : []),
      ...(template && writer !== undefined ? [warning(read.placeOf('template'), noWriter)] : []),
    ],
  };
}

function requirePlain({ settings: { learn, answer, examples }, placeOf }: ReadSettings): void {
  const refuse = (path: string[], remedy = 'Remove it') =>
    inputError(
      placeOf(...path),
      `A plain search uses only what an exported prompt can hold, which excludes ${path.join('.')}. ${remedy}, or search without the plain option.`,
    );
  if (learn) throw refuse(['learn'], learn.from && 'Remove it and name its file in examples.from');
  if (answer?.calibrate === 'batch') throw refuse(['answer', 'calibrate']);
  if (answer?.threshold !== undefined) throw refuse(['answer', 'threshold']);
  if (examples && examples.pick !== 'fixed') throw refuse(['examples', 'pick']);
}

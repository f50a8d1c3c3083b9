import { commonest } from '../counting';
import { isError, type Diagnostic } from '../diagnostics';
import type { PromptInput } from '../evaluation/plan';
import type { Files } from '../evaluation/ports';
import { checkFile } from './check';
import { fixesFor } from './fixes';
import type { Fix } from './offer';

export interface FixRequest {
  input: PromptInput;
  /** The one to fix. */
  diagnostic: Diagnostic;
}

/**
 * The quick fixes that leave no new error, found by checking the file as each would leave it.
 *
 * Checking stops at a file's first errors, so mending one can bring to light another that was there before. Those are
 * told apart by being left by most of the fixes, or by being the same slip in the next dataset.
 */
export async function soundFixesFor({ input, diagnostic }: FixRequest, files: Files): Promise<Fix[]> {
  const fixes = fixesFor(diagnostic, input.file, input.text);
  if (fixes.every((fix) => 'asks' in fix)) return fixes;
  const errorsIn = async (text: string) =>
    (await checkFile({ ...input, text }, files)).diagnostics.filter(isError);
  const before = await errorsIn(input.text);
  const isKnown = ({ message, slip, dataset }: Diagnostic) =>
    before.some((known) => known.message === message) ||
    (isError(diagnostic) &&
      slip?.kind === diagnostic.slip?.kind &&
      dataset?.setting.join() !== diagnostic.dataset?.setting.join());

  const left: string[] = [];
  for (const fix of fixes) {
    const errors = 'text' in fix ? await errorsIn(fix.text) : [];
    left.push(errors.flatMap((one) => (isKnown(one) ? [] : one.message)).join('\n'));
  }
  const allowed = before.length === 0 || left.includes('') ? [''] : commonest(left);
  return fixes.filter((_, i) => allowed.includes(left[i]!));
}

import { commonest } from '../counting';
import type { Files } from '../data/files';
import { isError, type Diagnostic } from '../diagnostics';
import type { PromptInput } from '../plans/plan';
import { checkFile } from './check';
import { fixesFor } from './fixes';
import type { Fix } from './offer';

interface FixRequest {
  input: PromptInput;
  /** The one to fix. */
  diagnostic: Diagnostic;
}

/**
 * The quick fixes that leave no new error, found by checking the file as each would leave it.
 *
 * Checking stops at a file's first errors, so mending one can bring to light another that was there before. Those are
 * told apart by being left by most of the fixes, or by being the same error in the next dataset.
 */
export async function soundFixesFor({ input, diagnostic }: FixRequest, files: Files): Promise<Fix[]> {
  const fixes = fixesFor(diagnostic, input.file, input.text);
  if (fixes.every((fix) => 'asks' in fix)) return fixes;
  const errorsIn = async (text: string) =>
    (await checkFile({ ...input, text }, files)).diagnostics.filter(isError);
  const before = await errorsIn(input.text);
  const isKnown = ({ message, detail, dataset }: Diagnostic) =>
    before.some((known) => known.message === message) ||
    (isError(diagnostic) &&
      detail?.code === diagnostic.detail?.code &&
      dataset?.setting.join() !== diagnostic.dataset?.setting.join());

  const left: string[] = [];
  for (const fix of fixes) {
    const errors = 'text' in fix ? await errorsIn(fix.text) : [];
    left.push(errors.flatMap((one) => (isKnown(one) ? [] : one.message)).join('\n'));
  }
  const allowed = before.length === 0 || left.includes('') ? [''] : commonest(left);
  return fixes.filter((_, i) => allowed.includes(left[i]!));
}

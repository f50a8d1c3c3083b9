import { diagnosticsIn, faultsOf, InputError, isError, wholeLine } from '../diagnostics';
import { baseName } from '../format';
import { messagesFor } from '../prompt/boundPrompt';
import type { Bound } from './bind';

// A prompt that works on its own data is not at fault where it fails on another file.

/** Does `work`, which ties the prompt to `file`. An error that would point into the prompt points at that file. */
export async function blamingFile<T>(file: string, own: Bound, work: () => T | Promise<T>): Promise<T> {
  const promptFiles = [own.prompt.file, own.prompt.source.file];
  const gold = own.data.dataset.file;
  try {
    return await work();
  } catch (thrown) {
    if (file === gold) throw thrown;
    throw new InputError(
      diagnosticsIn(thrown).map((one) => {
        const { severity, message, place, detail } = one;
        if (!place || !promptFiles.includes(place.file) || !isError(one)) return one;
        return {
          severity,
          detail,
          place: wholeLine(file, 1),
          message: `This file does not fit line ${place.line} of ${baseName(place.file)}. ${message} Give it the same columns as ${baseName(gold)}, with cells of the same kind.`,
        };
      }),
    );
  }
}

/** Whether the template can be filled in with a row of the prompt's own data. */
export function fitsOwnData({ prompt, prepared }: Bound): boolean {
  // The nearest examples are not known yet, so any stand in.
  const { settings, candidates = [] } = prompt.examples ?? {};
  const examples = settings?.pick === 'nearest' ? candidates.flat().slice(0, 1) : undefined;
  return faultsOf(() => messagesFor(prompt, prepared.cleaned[0]!, examples)).length === 0;
}

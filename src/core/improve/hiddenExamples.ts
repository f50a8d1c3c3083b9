import type { LabelledRow } from '../data/dataset';
import { whereIn } from '../data/table';
import { textKeyOf } from '../data/text';
import { inputError } from '../diagnostics';
import type { Bound } from '../plans/bind';
import type { BoundPrompt } from '../prompt/boundPrompt';
import type { ReadSettings } from '../settings/read';

// A file of examples can hold copies of rows that the search must not see.

/** Throws if a fixed example is one, since the prompt would be another without it. */
export function withoutTestExamples(
  { prompt }: Bound,
  testRows: LabelledRow[],
  read: ReadSettings,
): BoundPrompt {
  const { examples } = prompt;
  const sealed = withoutCandidates(prompt, testRows);
  const kept = new Set(sealed.examples?.candidates.flat());
  const copy = examples?.chosen.find((example) => !kept.has(example));
  if (!copy) return sealed;
  throw inputError(
    read.placeOf('examples'),
    `The example on ${whereIn(examples!.layout.file, copy.line)} of ${examples!.name} is also in the test part, which a search must not see. Remove that row from ${examples!.name}.`,
  );
}

/** Fixed examples stay, since they are the prompt. The rows that they are get left out of the figures instead. */
export function withoutVaryingExamples(prompt: BoundPrompt, rows: LabelledRow[]): BoundPrompt {
  return prompt.examples?.settings.pick === 'fixed' ? prompt : withoutCandidates(prompt, rows);
}

function withoutCandidates(prompt: BoundPrompt, rows: LabelledRow[]): BoundPrompt {
  const { examples, textColumns } = prompt;
  if (!examples) return prompt;
  const hidden = new Set(rows.map((row) => textKeyOf(row, textColumns)));
  const candidates = examples.candidates.map((own) => own.filter(({ textKey }) => !hidden.has(textKey)));
  return { ...prompt, examples: { ...examples, candidates } };
}

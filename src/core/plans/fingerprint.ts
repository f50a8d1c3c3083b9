import { hash } from '../data/hash';
import type { Prompt } from '../prompt/prompty';
import { withoutSecrets } from '../prompt/secrets';
import type { PromptRecord } from '../runs/promptRecord';
import { hasOneLabel } from '../tasks/task';
import { jsonOfData } from '../template/values';
import type { Bound } from './bind';

/** Equal for two prompts that ask the same of any row, whichever rows are evaluated and however answers are read. */
export function fingerprintOf({ source, bodyStart }: Prompt, { prompt, data }: Bound): string {
  const { labels, bindings, examples, textColumns } = prompt;
  const { columns } = data.dataset;
  const names = [...bindings.variables].map(([name, bound]) => [
    name,
    'column' in bound ? columns[bound.column] : bound,
  ]);
  const shown = examples?.settings.pick === 'fixed' ? examples.chosen : examples?.candidates.flat();
  const parts = [
    labels,
    names,
    textColumns.map((column) => columns[column]),
    data.settings.clean ?? [],
    examples?.settings,
    shown?.map(({ cells, gold }) => [cells, gold]),
    // Grades are asked for as any labels are.
    ...(hasOneLabel(prompt) ? [] : [prompt.task, prompt.fields]),
  ];
  return hash(source.text.slice(bodyStart), jsonOfData(parts));
}

export function recordOf(prompt: Prompt, bound: Bound): PromptRecord {
  const { source, name } = prompt;
  return {
    file: source.file,
    name,
    text: withoutSecrets(source.text),
    fingerprint: fingerprintOf(prompt, bound),
  };
}

import { hash } from '../data/hash';
import type { Prompt } from '../prompt/prompty';
import { withoutSecrets } from '../prompt/secrets';
import { storedTemplateText } from '../prompt/templateFile/storedText';
import type { PromptRecord } from '../runs/promptRecord';
import { hasOneLabel } from '../tasks/task';
import type { TemplateNode } from '../template/syntax';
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
  return hash(
    prompt.templateFile ? withoutPlaces(prompt.template) : source.text.slice(bodyStart),
    jsonOfData(parts),
  );
}

/** So that a list of messages is the same prompt however its file is laid out. */
function withoutPlaces(template: TemplateNode[]): string {
  return JSON.stringify(template, (key, value: unknown) =>
    key === 'start' || key === 'end' ? undefined : value,
  );
}

export function recordOf(prompt: Prompt, bound: Bound): PromptRecord {
  const { source, name } = prompt;
  const { file, text } = bound.prompt.source;
  // A file that reads nothing from the row may be any file of the user's, and must not get into a report.
  const isTemplate = bound.prompt.templateFile && bound.prompt.bindings.columnsRead.length > 0;
  return {
    file: source.file,
    name,
    text: withoutSecrets(source.text),
    fingerprint: fingerprintOf(prompt, bound),
    ...(isTemplate && { template: { file, text: storedTemplateText(file, text) } }),
  };
}

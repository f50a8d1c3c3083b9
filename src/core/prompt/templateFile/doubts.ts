import { holdsGold, type Layout } from '../../data/dataset';
import { InputError, warning, type Diagnostic } from '../../diagnostics';
import type { ReadSettings } from '../../settings/read';
import { placeOf } from '../../source';
import { textOf, valueOf } from '../../template/values';
import type { Prompt } from '../prompty';
import { columnFor, type Bindings } from '../variables';
import { doubtAboutSyntax } from './otherSyntax';
import type { WithTemplateFile } from './withTemplateFile';

/** Once its names are tied to columns: throws if the file may be in the other syntax, and gives its warnings. */
export function checkTemplateFile(
  { prompt, contents }: WithTemplateFile,
  read: ReadSettings,
  data: Layout,
  bindings: Bindings,
): Diagnostic[] {
  const doubts = doubtAboutSyntax(contents, {
    isChosen: read.isGiven('template', 'syntax'),
    readsRow: bindings.columnsRead.length > 0,
    isColumn: (name) => columnFor(data, name) >= 0 && !holdsGold(data, columnFor(data, name)),
  });
  if (doubts.length) throw new InputError(doubts);
  return [...contents.warnings, ...doubtAboutLabels(prompt, bindings)];
}

/** An application may pass its labels as a list or as any text, and only the user knows which. */
function doubtAboutLabels({ source, template, inputs }: Prompt, { variables }: Bindings): Diagnostic[] {
  const labels = variables.get('labels');
  const [whole] = template.flatMap((node) =>
    node.kind === 'output' && node.value.kind === 'name' && node.value.name === 'labels' ? node.value : [],
  );
  if (!whole || labels?.kind !== 'constant' || inputs.get('labels')?.default !== undefined) return [];
  const shown = textOf(valueOf(labels.value)).replace(/(?<=^.{80}).{4,}/s, '…]');
  const message = `This is sent as Python prints a list: ${shown}. If the application passes something else, give that as the default of labels, under inputs.`;
  return [warning(placeOf(source, whole), message)];
}

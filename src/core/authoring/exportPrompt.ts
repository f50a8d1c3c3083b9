import { isMap, isSeq, parseDocument, visit, type Document } from 'yaml';
import { inputError } from '../diagnostics';
import { bindToDataset, type Bound } from '../evaluation/bind';
import { readPrompt, type PromptInput } from '../evaluation/plan';
import type { Files } from '../evaluation/ports';
import { quote } from '../names';
import { referenceIn } from '../prompt/inputs';
import { frontMatterIn } from '../prompt/prompty';
import { exampleData } from '../prompt/rowValues';
import type { Settings } from '../settings/schema';
import { roleIn } from '../template/messages';

/** A plain Prompty file that renders the same. `notes` are what an application must do for itself. */
export async function exportPrompt(
  input: PromptInput,
  files: Files,
): Promise<{ text: string; notes: string[] }> {
  const { prompt, read } = readPrompt(input);
  const bound = await bindToDataset(prompt, read, 0, files);
  const { bindings, labels, examples } = bound.prompt;
  if (examples && examples.settings.pick !== 'fixed')
    throw inputError(
      read.placeOf('examples', 'pick'),
      'These examples differ from row to row, so no one file can hold them. Set examples.pick to fixed.',
    );

  const { text } = prompt.source;
  const yaml = frontMatterIn(text);
  const document: Document = parseDocument(yaml ? text.slice(yaml.start, yaml.end) : '');
  if (document.hasIn(['metadata', 'assay'])) document.deleteIn(['metadata', 'assay']);
  const metadata = document.get('metadata');
  if (isMap(metadata) && metadata.items.length === 0) document.delete('metadata');
  const { id } = read.settings.model ?? {};
  const own = document.get('model');
  if (id !== undefined && id !== (isMap(own) ? own.get('id') : own)) document.set('model', { id });

  const written: string[] = [];
  for (const [name, binding] of bindings.variables) {
    const value =
      binding.kind === 'examples'
        ? examples?.chosen.map((example) => exampleData(bindings, labels, example))
        : binding.kind === 'constant'
          ? binding.value
          : undefined;
    // Without a default, it is the application's to give.
    const kind =
      Array.isArray(value) || binding.kind === 'rows'
        ? 'array'
        : typeof value === 'object' || binding.kind === 'row'
          ? 'object'
          : 'string';
    if (value !== undefined || !prompt.inputs.has(name)) setInput(document, name, kind, value, written);
  }
  const reference = written.find((one) => referenceIn(one));
  if (reference !== undefined)
    throw inputError(
      undefined,
      `Prompty tools would read ${quote(reference)} as a reference, and not as text. Change that label or example.`,
    );
  return {
    text: `---\n${document.toString({ lineWidth: 0 })}---\n${text.slice(prompt.bodyStart)}`,
    notes: notesOn(read.settings, bound, written),
  };
}

/** In the form of the file's own version of Prompty. `written` gets the default's texts. */
function setInput(document: Document, name: string, kind: string, value: unknown, written: string[]): void {
  const node = value === undefined ? undefined : document.createNode(value, { aliasDuplicateObjects: false });
  // In quotes, since some YAML readers take NO for false.
  visit(node ?? null, {
    Scalar(_, scalar) {
      if (typeof scalar.value !== 'string') return;
      scalar.type = 'QUOTE_DOUBLE';
      written.push(scalar.value);
    },
  });
  const inputs = document.get('inputs');
  if (isMap(inputs)) {
    if (isMap(inputs.get(name)) && node) inputs.setIn([name, 'default'], node);
    else inputs.set(name, document.createNode({ type: kind, default: node }));
    return;
  }
  const existing = isSeq(inputs)
    ? inputs.items.find((item) => isMap(item) && item.get('name') === name)
    : undefined;
  if (isMap(existing)) existing.set('default', node);
  else {
    if (!isSeq(inputs)) document.set('inputs', document.createNode([]));
    document.addIn(['inputs'], document.createNode({ name, kind, default: node }));
  }
}

function notesOn({ answer }: Settings, { data: { settings } }: Bound, written: string[]): string[] {
  const inputs = Object.entries(settings.inputs ?? {}).map(
    ([name, column]) => `${name} is the column ${quote(column)}`,
  );
  const notes = [
    inputs.length > 0 && `Of the inputs, ${inputs.join(', and ')}.`,
    settings.clean?.length &&
      `Rows were cleaned (${settings.clean.join(', ')}), so an application must clean its inputs too.`,
    answer?.calibrate === 'batch' && 'Scores were calibrated, which no prompt file can hold.',
    written.some((text) => text.split('\n').some(roleIn)) &&
      'An example or a default has a line such as "user:", at which other Prompty tools start a new message.',
  ];
  return notes.filter((note) => typeof note === 'string');
}

import { parse, stringify } from 'yaml';
import type { Layout } from '../data/dataset';
import { InputError, inputError, isError } from '../diagnostics';
import type { ExampleSource } from '../examples/examples';
import { quote } from '../names';
import type { BoundPrompt } from '../prompt/boundPrompt';
import { parsePrompt, type Prompt } from '../prompt/prompty';
import { laidEndToEnd } from '../prompt/templateFile/passages';
import { templateIn } from '../prompt/templateFile/withTemplateFile';
import { bindVariables } from '../prompt/variables';
import { sourceOf } from '../source';
import { shapeOf } from '../tasks/task';
import type { Frozen, FrozenLayout } from './format';

// A frozen file has the template and the layout of its data. Tying them together again gives the same messages.

export type FrozenTemplate = Pick<
  Frozen,
  'task' | 'labels' | 'fields' | 'prompt' | 'answer' | 'data' | 'examples'
>;

function layoutIn(file: string, { columns, gold, variables, lists, nested }: FrozenLayout): Layout {
  return {
    file,
    columns,
    gold,
    goldNames: [],
    inputs: new Map(Object.entries(variables)),
    lists,
    groups: nested,
  };
}

/** Only what the messages are made of. The front matter may hold a sample row, or a key in a comment. */
export function frozenPromptOf(
  { source, bodyStart, inputs }: Prompt,
  { bindings, isScored, templateFile }: BoundPrompt,
): Frozen['prompt'] {
  const constants = new Map<string, unknown>([...inputs.keys()].map((name) => [name, null]));
  for (const [name, binding] of bindings.variables)
    if (binding.kind === 'constant') constants.set(name, binding.value);
  return {
    template: templateFile ? '' : source.text.slice(bodyStart),
    constants: stringify(constants, { aliasDuplicateObjects: false, lineWidth: 0 }),
    isScored,
    ...(templateFile && { passages: templateFile.passages }),
  };
}

export function boundPromptOf(file: string, frozen: FrozenTemplate): BoundPrompt {
  const { data, answer } = frozen;
  const { prompt, diagnostics: ofText } = parsePrompt(file, `---\n---\n${frozen.prompt.template}`);
  if (frozen.prompt.passages) {
    const { text, placed } = laidEndToEnd(frozen.prompt.passages);
    prompt.source = sourceOf(file, text);
    prompt.template = templateIn({ source: prompt.source, passages: placed, warnings: [] });
  }
  const constants = parse(frozen.prompt.constants, { mapAsMap: true }) as Map<string, unknown>;
  prompt.inputs = new Map([...constants].map(([name, value]) => [name, { default: value ?? undefined }]));
  const examples = frozen.examples && examplesIn(file, frozen.examples);
  const { bindings, diagnostics } = bindVariables(prompt, {
    ...shapeOf(frozen),
    data: layoutIn(file, data),
    examples: examples?.layout,
    areLabelsSet: false,
    hasRows: answer.generate?.rowsPerRequest !== undefined,
    include(path) {
      throw inputError(
        undefined,
        `A frozen classifier reads no other file, such as ${quote(path)}. Remove the reference.`,
      );
    },
  });
  const errors = [...ofText, ...diagnostics].filter(isError);
  if (errors.length) throw new InputError(errors);
  return {
    ...shapeOf(frozen),
    file,
    source: prompt.source,
    template: prompt.template,
    bindings,
    isScored: frozen.prompt.isScored,
    textColumns: data.text,
    examples,
    dataFile: file,
    goldNames: data.goldNames,
    // They are part of the frozen model and answer by now.
    parameters: { request: {}, problems: [] },
    sentFiles: [file],
    fitsOwnData: true,
  };
}

function examplesIn(file: string, stored: NonNullable<Frozen['examples']>): ExampleSource {
  const candidates = stored.candidates.map((some) =>
    some.map((one) => ({ ...one, id: '', index: 0, line: 0 })),
  );
  const all = candidates.flat();
  return {
    name: file,
    isTrainingPart: false,
    layout: layoutIn(file, stored),
    textColumns: stored.text,
    settings: stored.settings,
    candidates,
    chosen: stored.chosen.map((place) => all[place]!),
  };
}

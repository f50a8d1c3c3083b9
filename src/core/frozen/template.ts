import type { Layout } from '../data/dataset';
import { InputError, isError } from '../diagnostics';
import type { ExampleSource } from '../examples/examples';
import type { BoundPrompt } from '../prompt/boundPrompt';
import { parsePrompt } from '../prompt/prompty';
import { bindVariables } from '../prompt/variables';
import { shapeOf } from '../tasks/task';
import type { Frozen, FrozenLayout } from './format';

// A frozen file has the prompt's text and the layout of its data. Tying them together again gives the same messages.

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

/** `include` gives the text of a file that an input's default names. */
export function boundPromptOf(
  file: string,
  frozen: FrozenTemplate,
  include = (path: string) => frozen.prompt.included[path] ?? '',
): BoundPrompt {
  const { data, answer } = frozen;
  const { prompt, diagnostics: ofText } = parsePrompt(file, frozen.prompt.text);
  const examples = frozen.examples && examplesIn(file, frozen.examples);
  const { bindings, diagnostics } = bindVariables(prompt, {
    ...shapeOf(frozen),
    data: layoutIn(file, data),
    examples: examples?.layout,
    areLabelsSet: frozen.prompt.areLabelsSet,
    hasRows: answer.generate?.rowsPerRequest !== undefined,
    include,
  });
  const errors = [...ofText, ...diagnostics].filter(isError);
  if (errors.length) throw new InputError(errors);
  return {
    ...shapeOf(frozen),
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

import type { Layout } from '../data/dataset';
import type { Files } from '../data/files';
import { inputError, unlessBroken, type Diagnostic } from '../diagnostics';
import { fittedGoldOf, type GoldSample } from '../labelling/goldSample';
import { columnsWithText } from '../labelling/rowsToLabel';
import { bindToDataset, type Bound } from '../plans/bind';
import { planRun, readPrompt, type Plan, type PromptInput } from '../plans/plan';
import { columnsShown } from '../plans/textColumns';
import { typicalPromptCount } from '../predictors/asking/loading';
import { checkpointOf, predictorOf } from '../predictors/kinds/predictorFor';
import { messagesFor } from '../prompt/boundPrompt';
import type { Cleaning } from '../settings/datasetSchema';
import { namedFiles } from '../studies/namedFiles';
import { shapeOf } from '../tasks/task';
import type { Frozen, FrozenLayout } from './format';
import { boundPromptOf, frozenPromptOf, type FrozenTemplate } from './template';
import { beginningsOf } from './typicalRows';

/** Plain data, so that it can cross from a worker. */
export interface FreezingPlan {
  /** The run that measures it, and gives all that is fitted. */
  run: Plan;
  /** All that is known before that run. */
  known: FrozenTemplate & Pick<Frozen, 'name' | 'inputs' | 'typicalRows'>;
  fitted: GoldSample['fitted'];
  /** The files that it reads or names. */
  inputs: string[];
  warnings: Diagnostic[];
}

/** A prompt with several datasets is frozen as it is on the first, as it is for labelling. */
export async function planFreezing(input: PromptInput, files: Files): Promise<FreezingPlan> {
  const { prompt, read } = readPrompt(input);
  const { plan, warnings } = await planRun(prompt, read, 0, files);
  const { reads } = predictorOf(plan.model);
  if (reads === 'predictions')
    throw inputError(
      read.placeOf('model'),
      'A column of predictions cannot label new rows. Name a model to freeze.',
    );
  const own = await bindToDataset(prompt, read, 0, files);
  const { dataset, settings } = own.data;
  const { textColumns, bindings, isScored, goldNames } = own.prompt;
  const isPrompted = reads === 'prompt';
  const template: FrozenTemplate = {
    ...shapeOf(own.prompt),
    prompt: isPrompted ? frozenPromptOf(prompt, own.prompt) : { template: '', constants: '{}', isScored },
    answer: plan.answer,
    data: {
      ...layoutOf(dataset, textColumns, settings.clean),
      goldNames,
      needsText: columnsWithText(dataset.table, textColumns),
    },
    examples: examplesOf(own),
  };
  const thawed = boundPromptOf(input.file, template);

  const columns = [...new Set([...textColumns, ...(isPrompted ? bindings.columnsRead : [])])];
  const first = (plan.model.kind === 'learned' ? plan.model.teaching.rows : plan.rows).slice(
    0,
    checkpointOf(plan) ? typicalPromptCount * (plan.answer.generate?.rowsPerRequest ?? 1) : 0,
  );
  // A template that takes a text apart may need more of it than its beginning.
  const typicalRows = beginningsOf(first, columns, dataset.lists).filter((cells, i) =>
    unlessBroken(() => messagesFor(thawed, { ...first[i]!, cells, textKey: undefined })),
  );
  return {
    run: plan,
    known: {
      ...template,
      name: prompt.name,
      inputs: columns.map((column) => dataset.columns[column]!),
      typicalRows,
    },
    fitted: fittedGoldOf(own, read),
    inputs: [...own.sources, ...namedFiles(input, files)],
    warnings,
  };
}

function layoutOf(
  { columns, gold, inputs, lists, groups }: Layout,
  text: number[],
  clean: Cleaning[] = [],
): FrozenLayout {
  return { columns, gold, variables: Object.fromEntries(inputs), lists, nested: groups, text, clean };
}

/** With only the cells that the prompt shows, or that examples are picked by. */
function examplesOf({ prompt: { examples, bindings }, pool }: Bound): Frozen['examples'] {
  if (!examples) return undefined;
  const { layout, textColumns, settings, candidates, chosen } = examples;
  const kept = [...textColumns, ...columnsShown(bindings)];
  const all = candidates.flat();
  return {
    ...layoutOf(layout, textColumns, pool!.settings.clean),
    settings,
    candidates: candidates.map((some) =>
      some.map(({ cells, gold, textKey, of, lot }) => ({
        cells: cells.map((cell, i) => (kept.includes(i) ? cell : '')),
        gold,
        textKey,
        of,
        lot,
      })),
    ),
    chosen: chosen.map((example) => all.indexOf(example)),
  };
}

import type { Files } from '../data/files';
import { inputError, InputError, isError, unlessBroken, wholeLine } from '../diagnostics';
import { count } from '../format';
import { quote } from '../names';
import { predictorFor } from '../predictors/kinds/predictorFor';
import { isPromptFile, parsePrompt, type Prompt } from '../prompt/prompty';
import { withTemplateFile } from '../prompt/templateFile/withTemplateFile';
import { namesRead } from '../prompt/variables';
import { applyOverrides, type Override } from '../settings/overrides';
import { readSettings } from '../settings/read';
import { entriesOf, find } from '../settings/tree';
import { yamlText } from '../settings/yamlText';
import type { Study } from './studyFile';

/** A prompt, a model and a value for each varied setting. */
export interface Combination {
  prompt: Prompt;
  /** The study's. Flags come after them. */
  overrides: Override[];
  vary: Record<string, string>;
  needsPrompt: boolean;
}

const mostCombinations = 1000;

export function combinationsOf(study: Study, flags: Override[], files: Files): Combination[] {
  const { source, settings, vary } = study;
  const amount = vary.reduce(
    (product, { values }) => product * values.length,
    (study.prompts.length || 1) * (study.models.length || 1),
  );
  if (amount > mostCombinations)
    throw inputError(
      vary[0]?.place ?? wholeLine(source.file, 1),
      `This study has ${count(amount)} combinations, and the limit is ${count(mostCombinations)}. List fewer values.`,
    );

  const prompts = study.prompts.map(({ path, place }) => {
    if (!isPromptFile(path)) throw inputError(place, `${quote(path)} is not a prompt. Name a .prompty file.`);
    const file = files.resolve(path, source.file);
    const { prompt, diagnostics } = parsePrompt(file, files.readText(file, place));
    if (diagnostics.some(isError)) throw new InputError(diagnostics);
    return prompt;
  });
  const models = study.models.length ? study.models.map((value) => [{ key: 'model', value }]) : [[]];
  const choices = vary.reduce<Override[][]>(
    (earlier, { key, values }) =>
      earlier.flatMap((chosen) => values.map((value) => [...chosen, { key, value }])),
    [[]],
  );
  // Without prompts, an empty one stands in, and the study is its file.
  const empty = { ...parsePrompt(source.file, '').prompt, name: study.name };
  // With `models`, a dotted key such as model.weights is for each of them.
  const isPartOfModel = ({ key }: Override) => key.startsWith('model.');
  return models.flatMap((model) =>
    (prompts.length ? prompts : [empty]).flatMap((prompt) =>
      choices.map((chosen): Combination => {
        const wholes = [...settings.filter((one) => !isPartOfModel(one)), ...model];
        const all = [...wholes, ...settings.filter(isPartOfModel), ...chosen];
        const written = applyOverrides(prompt.settings, [...all, ...flags]);
        const named = entriesOf(find(written, ['model']));
        const predictor = predictorFor({
          model: Object.fromEntries(
            [...named].map(([key, value]) => [key, value.kind === 'text' && value.text]),
          ),
          learn: find(written, ['learn']),
        });
        const isPrompted = predictor.reads === 'prompt';
        const hasTemplateFile = find(written, ['template', 'file'])?.kind === 'text';
        const readsExamples = () => {
          const inFile = () =>
            withTemplateFile(prompt, readSettings(prompt.settings, [...all, ...flags]), files)?.prompt;
          // What is wrong with the file is reported when the combination is planned.
          const whole = hasTemplateFile ? unlessBroken(inFile) : prompt;
          return !whole || namesRead(whole).includes('examples');
        };
        const applies = ({ key }: Override) => {
          if (/^model\.(weights|device|revision)$/.test(key)) return predictor.checkpointOf !== undefined;
          return (
            !/^examples\b/.test(key) ||
            predictor.learns ||
            predictor.fitsReadout ||
            (isPrompted && readsExamples())
          );
        };
        return {
          prompt,
          overrides: all.filter(applies),
          vary: Object.fromEntries(
            chosen.map(({ key, value }) => [
              key,
              value.kind === 'text' ? value.text : yamlText(value) || 'null',
            ]),
          ),
          needsPrompt: (prompt !== empty || hasTemplateFile) && isPrompted,
        };
      }),
    ),
  );
}

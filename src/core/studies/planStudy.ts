import { sum } from 'd3-array';
import { groupBy } from '../counting';
import type { Files } from '../data/files';
import { distinct, InputError, inputError, warning, wholeLine, type Diagnostic } from '../diagnostics';
import { baseName, count } from '../format';
import { planRun, readPrompt, type Plan, type PromptInput } from '../plans/plan';
import { withRaters } from '../plans/planRaters';
import { checkpointOf } from '../predictors/kinds/predictorFor';
import { mayBePaid } from '../runs/cost';
import type { RunHeader, StudyMark } from '../runs/run';
import { overrideText } from '../settings/overrides';
import { readSettings } from '../settings/read';
import { chosenMetric, isSameMetric, metricName, type MetricChoice } from '../tasks/metricNames';
import { combinationsOf, type Combination } from './combinations';
import { promptSettingsFor } from './promptSettings';
import { modelKey, questionKey, textKey } from './sameness';
import { readStudy, type Study } from './studyFile';

/** A run that has been checked. It holds no rows, so a study of many costs no more memory than one. */
export interface StudyStep {
  input: PromptInput;
  dataset: number;
  mark: Omit<StudyMark, 'id'>;
  rows: number;
  /** The files as they were when it was checked. */
  sources: RunHeader['sources'];
  /** Steps that share it load the same model. */
  modelKey: string;
  /** Steps that share it are one run if their model turns out to be a classifier. */
  textKey: string;
}

export interface StudyPlan {
  name: string;
  /** A model's steps are together, so that it is loaded once. */
  steps: StudyStep[];
  combinations: number;
  models: number;
  /** The first step of each model that runs on this machine. */
  localModels: StudyStep[];
  /** Some run's server may charge for it. */
  mayBePaid: boolean;
  /** The datasets that it reads. */
  inputs: string[];
  warnings: Diagnostic[];
}

interface Candidate {
  combination: Combination;
  dataset: number;
  datasetName: string;
  rows: number;
  sources: RunHeader['sources'];
  modelKey: string;
  isLocal: boolean;
  mayBePaid: boolean;
  hasPrice: boolean;
  textKey: string;
  /** Those that are the same run, itself first. */
  alike: Combination[];
}

// Enough to tell nearly all different prompts apart, before every row's messages are compared.
const rowsAtFirst = 8;

/** Checks every combination before any is run. `overrides` are the flags. */
export async function planStudy(
  { file, text, overrides: flags, split }: PromptInput,
  files: Files,
): Promise<StudyPlan> {
  const study = readStudy(file, text);
  const warnings: Diagnostic[] = [];
  const inputs = new Set<string>();
  const kept: Candidate[] = [];
  const twins = new Map<string, { candidate: Candidate; wholeKey: () => Promise<string> }[]>();
  const unplanned = new Map<string, InputError | undefined>();
  let combinations = 0;
  let metric: MetricChoice | undefined;

  for (const combination of combinationsOf(study, flags, files)) {
    const { prompt, overrides, needsPrompt } = combination;
    const read = readSettings(prompt.settings, [...overrides, ...flags]);
    for (const dataset of read.settings.data.keys()) {
      combinations++;
      const plan = () => planRun(prompt, read, dataset, files, split);
      // A baseline needs only one of the prompts to name rows that it can learn from.
      const purpose = JSON.stringify([read.settings.model, read.settings.data[dataset]]);
      const planned = await plan().catch((thrown: unknown) => {
        if (!(thrown instanceof InputError) || needsPrompt) throw thrown;
        if (!unplanned.has(purpose))
          unplanned.set(purpose, withoutPrompt(thrown, study, read.settings.model?.id));
      });
      if (!planned) continue;
      unplanned.set(purpose, undefined);
      warnings.push(...planned.warnings);
      if (read.settings.metric) {
        const own = chosenMetric(planned.plan.header.settings);
        if (!isSameMetric((metric ??= own), own))
          throw inputError(
            read.placeOf('metric'),
            `This asks for ${metricName(own)}, and another run of the study for ${metricName(metric)}. A study ranks by one metric: set it once, in the study.`,
          );
      }
      const { data } = planned.plan.header.settings;
      for (const source of planned.plan.header.sources!) inputs.add(source.file);

      const isListedTwice =
        read.settings.data.filter((one) => one.file === read.settings.data[dataset]!.file).length > 1;
      const candidate: Candidate = {
        combination,
        dataset,
        datasetName: files.relative(data.file, file) + (isListedTwice ? ` (${dataset + 1})` : ''),
        rows: planned.plan.rows.length,
        sources: planned.plan.header.sources,
        modelKey: modelKey(planned.plan),
        isLocal: checkpointOf(planned.plan) !== undefined,
        mayBePaid: mayBePaid(planned.plan),
        hasPrice: read.settings.model?.price !== undefined,
        textKey: textKey(planned.plan),
        alike: [combination],
      };
      let whole: Promise<string> | undefined;
      const wholeKey = () => (whole ??= plan().then((again) => questionKey(again.plan)));
      const key = candidate.textKey + questionKey(planned.plan, rowsAtFirst);
      const others = twins.get(key) ?? [];
      let twin: Candidate | undefined;
      for (const other of others) if ((await other.wholeKey()) === (await wholeKey())) twin = other.candidate;
      if (twin) twin.alike.push(combination);
      else {
        kept.push(candidate);
        twins.set(key, [...others, { candidate, wholeKey }]);
      }
    }
  }
  for (const thrown of unplanned.values()) if (thrown) throw thrown;

  const byModel = groupBy(kept, (candidate) => candidate.modelKey);
  const ordered = [...byModel.values()].flat();
  const steps = ordered.map((candidate, index): StudyStep => {
    const { combination, dataset, datasetName, rows, sources } = candidate;
    const { prompt, overrides, needsPrompt } = combination;
    const hasPrompt = prompt.source.file !== file;
    return {
      input: {
        file: prompt.source.file,
        text: prompt.source.text,
        overrides: [...overrides, ...flags],
        split,
      },
      dataset,
      rows,
      sources,
      modelKey: candidate.modelKey,
      textKey: candidate.textKey,
      mark: {
        file,
        name: study.name,
        text: study.source.text,
        index,
        runs: kept.length,
        dataset: datasetName,
        prompt: needsPrompt && hasPrompt ? files.relative(prompt.source.file, file) : null,
        flags: flags.map(overrideText),
        vary: decisiveValues(candidate, study),
        settings: hasPrompt ? promptSettingsFor(combination, dataset, files) : {},
      },
    };
  });
  for (const { key, values, place } of study.vary) {
    if (values.length > 1 && steps.every(({ mark }) => !(key in mark.vary)))
      warnings.push(warning(place, `Varying ${key} changes no run. Use it in a prompt, or remove it.`));
  }
  warnings.push(...warningOfOnePrice(study, kept));
  return {
    name: study.name,
    steps,
    mayBePaid: kept.some((candidate) => candidate.mayBePaid),
    combinations,
    models: byModel.size,
    localModels: steps.filter(
      (_, i) => ordered[i]!.isLocal && ordered[i]!.modelKey !== ordered[i - 1]?.modelKey,
    ),
    inputs: [...inputs],
    warnings: distinct(warnings),
  };
}

/** Models that are varied by name all get the one price that is written. */
function warningOfOnePrice({ vary }: Study, candidates: Candidate[]): Diagnostic[] {
  const varied = vary.find(({ key, values }) => ['model.id', 'model.url'].includes(key) && values.length > 1);
  if (!varied || !candidates.some(({ hasPrice }) => hasPrice)) return [];
  return [
    warning(
      varied.place,
      `Every value of ${varied.key} gets the same model.price. If their prices differ, list them under models, each with its own.`,
    ),
  ];
}

/** A varied setting is left out where every one of its values gives this same run. */
function decisiveValues({ combination, alike }: Candidate, { vary }: Study): Record<string, string> {
  const own = alike.filter(({ prompt }) => prompt === combination.prompt);
  const isDecisive = ({ key, values }: Study['vary'][number]) =>
    values.length === 1 || new Set(own.map((one) => one.vary[key])).size < values.length;
  return Object.fromEntries(vary.filter(isDecisive).map(({ key }) => [key, combination.vary[key]!]));
}

function withoutPrompt(
  thrown: InputError,
  { prompts, source }: Study,
  model: string | undefined,
): InputError {
  if (
    prompts.length ||
    model === undefined ||
    !thrown.diagnostics.some(({ detail }) => detail?.code === 'readsNothing')
  )
    return thrown;
  return inputError(
    wholeLine(source.file, 1),
    `${baseName(model)} needs a prompt. List one under prompts, or for a classifier set data.text.`,
  );
}

export async function planStep(
  { input, dataset }: Pick<StudyStep, 'input' | 'dataset'>,
  files: Files,
): Promise<{ plans: [Plan] }> {
  const { prompt, read } = readPrompt(input);
  const { plan, bound } = await planRun(prompt, read, dataset, files, input.split);
  return { plans: [withRaters(plan, bound)] };
}

/** As in "12 runs on 2 models, 3,600 rows in all". */
export function describePlan({ steps, combinations, models }: StudyPlan): string {
  const rows = sum(steps, (step) => step.rows);
  const merged =
    combinations > steps.length
      ? ` (of ${count(combinations)} combinations, the others are the same as these)`
      : '';
  return `${count(steps.length, 'run')} on ${count(models, 'model')}, ${count(rows, 'row')} in all${merged}`;
}

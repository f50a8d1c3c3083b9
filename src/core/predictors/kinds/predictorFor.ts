import type { Row } from '../../data/dataset';
import type { Files } from '../../data/files';
import type { Diagnostic } from '../../diagnostics';
import type { ModelIdentity } from '../../models/identity';
import type { LocalModel, ServerModel } from '../../models/ports';
import { kindOfModel } from '../../settings/modelSchema';
import { planAnswer } from '../asking/planAnswer';
import { baselinePredictor, type BaselineModel } from '../baseline/baselinePredictor';
import { columnPredictor, type ColumnModel } from '../column/columnPredictor';
import { learnedOn, type LearnedModel } from '../learned/learnedPredictor';
import { localPredictor } from '../local/localPredictor';
import type { AskOptions, ModelDescription, Predictor, PredictorInput, PredictorPlan } from '../predictor';
import { serverPredictor } from '../server/serverPredictor';
import type { PredictorServices } from '../services';

// The one place that knows the kinds of predictor.

export type PlannedModel = LocalModel | ServerModel | BaselineModel | ColumnModel | LearnedModel;

export type Asking = PredictorPlan<PlannedModel>;

type AnyPredictor = Predictor<PlannedModel, ModelIdentity>;

const predictors: Record<Exclude<PlannedModel['kind'], 'learned'>, AnyPredictor> = {
  local: localPredictor,
  server: serverPredictor,
  baseline: baselinePredictor,
  column: columnPredictor,
};

const learned: Record<'local' | 'server' | 'embedding', AnyPredictor> = {
  local: learnedOn(localPredictor),
  server: learnedOn(serverPredictor),
  embedding: learnedOn(undefined),
};

/** The predictor that these settings ask for. A baseline or a column has no use for `learn`. */
export function predictorFor({
  model,
  learn,
}: {
  model?: Parameters<typeof kindOfModel>[0];
  learn?: unknown;
}): AnyPredictor {
  const kind = kindOfModel(model);
  if (model?.baseline === 'embedding') return learned.embedding;
  return learn && (kind === 'local' || kind === 'server') ? learned[kind] : predictors[kind];
}

/** The predictor of a plan's model, or of a stored run's. */
export function predictorOf(model: PlannedModel | ModelIdentity): AnyPredictor {
  return model.kind === 'learned' ? learned[model.base?.kind ?? 'embedding'] : predictors[model.kind];
}

export function planPredictor(
  input: PredictorInput,
  files: Files,
): { asking: Asking; warnings: Diagnostic[] } {
  const { read, layout, bound } = input;
  const predictor = predictorFor(read.settings);
  const common = planAnswer(read, bound, predictor);
  const { model, answer, chatProblems = [], warnings = [] } = predictor.plan(input, files);
  return {
    asking: {
      model,
      answer: { ...common.answer, ...answer },
      patternPlace: read.placeOf('answer', 'pattern'),
      prompt: bound,
      columns: layout.columns,
      chatProblems,
    },
    warnings: [...common.warnings, ...warnings],
  };
}

export function openPredictor<R extends Row>(
  plan: Asking & { rows: R[] },
  services: PredictorServices,
  options: AskOptions,
) {
  return predictorOf(plan.model).open(plan, services, options);
}

/** Undefined unless the plan needs the engine. */
export function checkpointOf({ model }: Pick<Asking, 'model'>): LocalModel | undefined {
  return predictorOf(model).checkpointOf?.(model);
}

export function aboutModel(model: ModelIdentity): ModelDescription {
  return predictorOf(model).describe(model);
}

export const describeModel = (model: ModelIdentity): string => aboutModel(model).title;

export const isPrompted = (model: ModelIdentity): boolean => aboutModel(model).ignoresPromptAs === undefined;

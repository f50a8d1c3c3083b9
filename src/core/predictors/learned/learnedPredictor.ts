import type { Row } from '../../data/dataset';
import { inputError } from '../../diagnostics';
import { count } from '../../format';
import type { LearnedIdentity, LocalIdentity, ServerIdentity } from '../../models/identity';
import type { LocalModel, ServerModel } from '../../models/ports';
import { requireChoices } from '../asking/choices';
import { typicalPromptCount } from '../asking/loading';
import { withNearest } from '../asking/nearest';
import { unclearText } from '../asking/unclearText';
import { questionsFor } from '../local/questions';
import type { AskOptions, Predictor, PredictorInput, PredictorPlan } from '../predictor';
import type { PredictorServices } from '../services';
import { fromAnswers, fromStates, withoutModel, type FeatureSource } from './features';
import { planLessons, type Teaching } from './planLessons';
import { readoutAsker } from './readoutAsker';
import { teach, type Taught } from './teach';

export interface LearnedModel {
  kind: 'learned';
  /** Absent for a readout on the embedding alone. */
  base?: LocalModel | ServerModel;
  teaching: Teaching;
  /** For a frozen classifier, which learns nothing. The `teaching` rows then only stand for those that it learned from. */
  taught?: Taught;
  /** The rows are judged. Those of a file that is only labelled may be too many to keep the states of. */
  isMeasured: boolean;
}

type Base = Predictor<LocalModel | ServerModel, LocalIdentity | ServerIdentity>;

/** A readout on what a model makes of each row. With no `base`, on the text's embedding alone. */
export function learnedOn(base: Base | undefined): Predictor<LearnedModel, LearnedIdentity> {
  const identityOf = (
    { teaching }: LearnedModel,
    model: LearnedIdentity['base'],
    trainedOn = teaching.rows.length,
  ): LearnedIdentity => ({
    kind: 'learned',
    name: model?.name ?? 'embedding',
    base: model,
    trainedOn,
    folds: teaching.folds?.training.length,
  });
  return {
    reads: base?.reads ?? 'text',
    scores: base?.scores,
    takesParameters: base?.takesParameters,
    fitsReadout: true,

    plan(input, files) {
      const { read, layout, bound, isMeasured } = input;
      requireChoices(bound, read.placeOf(read.settings.learn ? 'learn' : 'model'));
      if (base) refuseOtherAnswers(input);
      else if (bound.isTextUnclear)
        throw unclearText(
          bound.textColumns.map((column) => layout.columns[column]!),
          read.placeOf('model', 'baseline'),
        );
      const planned = base?.plan(input, files);
      const { teaching, warnings } = planLessons(input, [
        ...new Set([...bound.textColumns, ...(base ? bound.bindings.columnsRead : [])]),
      ]);
      return { ...planned, model: { kind: 'learned', base: planned?.model, teaching, isMeasured }, warnings };
    },

    keyOf: (model) => (model.base ? base!.keyOf(model.base) : 'embedding'),

    lessonsOf: ({ teaching: { rows, groups, folds } }) => [
      rows.map(({ cells, gold }) => [cells, gold]),
      groups,
      folds?.training,
    ],

    checkpointOf: base?.checkpointOf && ((model) => base.checkpointOf!(model.base!)),

    identityOf: (model) => identityOf(model, model.base && base!.identityOf(model.base)),

    async open(plan, services, options) {
      const { model, prompt } = plan;
      const { teaching } = model;
      const source = await openFeatures(plan, base, services, options);
      const classroom = { teaching, prompt, source, embedder: await services.openEmbedder(options) };
      const start = performance.now();
      const { readouts, id, rows, warnings } = model.taught ?? (await teach(classroom, services, options));
      // Cross-validated rows are computed as training rows, and a model that is loaded by now is no part of their time.
      const earlier = teaching.folds ? (performance.now() - start) / 1000 : source.costs.loadingSeconds;
      return {
        identity: identityOf(model, source.base, rows),
        showsExamples: source.showsExamples,
        costs: Object.assign(source.costs, { earlierSeconds: earlier }),
        learning: { id, source: teaching.source, ...readouts.summary },
        warnings,
        ask: await readoutAsker(
          { ...classroom, readouts, id, keepsStates: model.isMeasured },
          services,
          options,
        ),
      };
    },

    describe({ base: model, trainedOn, folds }) {
      const how = folds
        ? `cross-validated on ${count(trainedOn, 'row')}`
        : `${model ? 'learned from' : 'trained on'} ${count(trainedOn, 'row')}`;
      if (!model)
        return {
          title: `embedding baseline (${how})`,
          shortName: 'embedding baseline',
          ignoresPromptAs: 'baseline',
          origin: 'Predictions of a baseline, which ignores the prompt',
        };
      const own = base!.describe(model);
      return { ...own, title: `${own.title}, ${how}`, shortName: `${own.shortName}, learned` };
    },
  };
}

function refuseOtherAnswers({ read }: PredictorInput): void {
  const { answer = {} } = read.settings;
  if (answer.calibrate === 'batch')
    throw inputError(
      read.placeOf('answer', 'calibrate'),
      'A learned readout calibrates its own probabilities. Remove answer.calibrate.',
    );
  if (answer.rowsPerRequest)
    throw inputError(
      read.placeOf('answer', 'rowsPerRequest'),
      'A readout learns from one row at a time. Remove either answer.rowsPerRequest or the learn setting.',
    );
}

async function openFeatures(
  plan: PredictorPlan<LearnedModel> & { rows: Row[] },
  base: Base | undefined,
  services: PredictorServices,
  options: AskOptions,
): Promise<FeatureSource> {
  if (!base) return withoutModel();
  const { teaching, base: model } = plan.model;
  // The training rows come first, so that the engine finds the same shared prompt whichever rows are judged.
  const inner = { ...plan, model: model!, rows: [...teaching.rows, ...plan.rows] };
  const { generate, reason } = plan.answer;
  const checkpoint =
    ((generate && !generate.decoding.form) ?? reason) ? undefined : base.checkpointOf?.(model!);
  if (checkpoint) {
    const opened = await services.openModel(checkpoint, {
      ...options,
      accept: (classes) => questionsFor({ ...inner, model: checkpoint }, classes),
    });
    const { hiddenStates } = opened;
    if (hiddenStates) {
      const prompt = await withNearest(plan.prompt, inner.rows, services, options);
      return fromStates(
        { ...opened, hiddenStates },
        { prompt, typical: teaching.rows.slice(0, typicalPromptCount) },
        services,
        options,
      );
    }
  }
  return fromAnswers(await base.open(inner, services, options), plan);
}

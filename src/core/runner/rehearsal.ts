import { sum } from 'd3-array';
import type { Row } from '../data/dataset';
import { hash } from '../data/hash';
import type { Answer } from '../models/answer';
import type { LocalModel, Model, ModelOpening } from '../models/ports';
import { answerAll } from '../predictors/answerAll';
import { openPredictor, type Asking } from '../predictors/kinds/predictorFor';
import type { AskOptions, OpenPredictor } from '../predictors/predictor';
import type { NearestRequest, PredictorServices } from '../predictors/services';
import type { Rehearsed, Unknown } from '../runs/estimate';
import type { Work } from '../work';
import { Meter } from './meter';
import * as standIns from './standIns';

type AskingRows = Asking & { rows: Row[] };

/** Any work on rows: an evaluation, or a labelling. `fittedOn` is asked first, and `further` last. */
export type EstimablePlan = AskingRows & { fittedOn?: AskingRows; further?: AskingRows[] };

/** What a rehearsal may look up. Of `services`, it only opens the caches and the servers, which sends and writes nothing. */
export interface Lookups {
  services: PredictorServices;
  /** Undefined if it would have to be downloaded. */
  findModel(model: LocalModel, opening: ModelOpening): Promise<Model | undefined>;
  /** The same. */
  findEmbeddingRevision(work: Work): Promise<string | undefined>;
  /** Undefined for a query whose nearest examples are not known without embedding a text. */
  findKnownNearest(request: NearestRequest, work: Work): Promise<(number[] | undefined)[]>;
}

/**
 * Goes through plans with their real predictors and caches, and with stand-ins for the models, to count what would be
 * asked. What one plan would have cached is cached for the next, as in a study.
 */
export class Rehearsal {
  private readonly answers = new Map<string, Map<string, Answer>>();
  private readonly states = new Map<string, Set<string>>();

  /** With `wrong` lists, each row of a list is then asked about alone, which is the most that a plan can send. */
  constructor(
    private readonly lookups: Lookups,
    private readonly lists: 'sound' | 'wrong',
  ) {}

  async of(plan: EstimablePlan, options: AskOptions): Promise<Rehearsed> {
    const [meter, unknowns, list] = [new Meter(plan), new Set<Unknown>(), { length: 0 }];
    const item = plan.prompt.labels[0]?.answers[0];
    const script: standIns.Script = (decoding) =>
      plan.answer.generate?.rowsPerRequest && this.lists === 'sound'
        ? JSON.stringify(Array.from(list, () => item))
        : // Reasoning goes into the next prompt, which is then new whenever the reasoning is.
          hash(JSON.stringify(decoding)).slice(0, 8);
    const services = meter.around(this.servicesFor(plan, script, unknowns));

    /** Gives the number of rows that were cached. */
    const askAbout = async (predictor: OpenPredictor<Row>, rows: Row[]) => {
      const { rowsInRequest = 1 } = predictor;
      const inWholeLists = rows.length - (rows.length % rowsInRequest);
      let cached = 0;
      for (const some of [rows.slice(0, inWholeLists), rows.slice(inWholeLists)]) {
        list.length = Math.min(rowsInRequest, some.length);
        for await (const answered of answerAll(predictor, some, options))
          cached += answered.filter((one) => one.cached).length;
      }
      return cached;
    };

    if (plan.fittedOn)
      await askAbout(await openPredictor(plan.fittedOn, services, options), plan.fittedOn.rows);
    const predictor = await openPredictor(plan, services, options);
    const forFitting = sum(meter.measurements, ({ requests }) => requests);
    const cachedRows = await askAbout(predictor, plan.rows);
    for (const further of plan.further ?? [])
      await askAbout(await openPredictor(further, services, options), further.rows);
    return {
      model: predictor.identity,
      asked: meter.measurements,
      forFitting,
      cachedRows,
      unknowns: [...unknowns],
    };
  }

  private servicesFor(plan: Asking, script: standIns.Script, unknowns: Set<Unknown>): PredictorServices {
    const { lookups } = this;
    const { services } = lookups;
    return {
      ...services,
      openServer: (server) => standIns.standInWriter(services.openServer(server), script),
      async openModel(model, opening) {
        const found = await lookups.findModel(model, opening);
        if (!found) unknowns.add('download');
        // Only a classifier can run a plan that has such problems.
        const classes = plan.chatProblems.length ? plan.prompt.labels.map(({ name }) => name) : undefined;
        return standIns.standInModel(
          found ?? { identity: standIns.identityOfAbsent(model, classes) },
          script,
        );
      },
      requireFileConsent: () => Promise.resolve(),
      openCache: async (...scope) =>
        standIns.answersOver(await services.openCache(...scope), partOf(this.answers, scope, new Map())),
      openStateCache: (...scope) =>
        standIns.statesOver(
          services.openStateCache(...scope),
          partOf(this.states, scope, new Set()),
          scope[2],
        ),
      async findNearest(request, work) {
        const known = await lookups.findKnownNearest(request, work);
        if (known.includes(undefined)) unknowns.add('nearestExamples');
        return known.map((nearest, query) => nearest ?? standIns.anyExamples(request, query));
      },
      openEmbedder: async (work) => ({
        // It is part of a readout's id, under which a labelling caches its answers.
        revision: (await lookups.findEmbeddingRevision(work)) ?? '',
        embed: (texts) => Promise.resolve(texts.map(() => new Float32Array(1))),
      }),
      readReadouts: () => Promise.resolve(undefined),
      fitReadouts(_id, request) {
        unknowns.add('training');
        return Promise.resolve(standIns.blankReadouts(request));
      },
      predictBaseline({ texts }) {
        unknowns.add('training');
        return Promise.resolve(texts.map(() => ''));
      },
      matchPattern: (_pattern, texts) => Promise.resolve(texts.map(() => null)),
    };
  }
}

function partOf<T>(all: Map<string, T>, scope: unknown, empty: NoInfer<T>): T {
  const key = JSON.stringify(scope);
  if (!all.has(key)) all.set(key, empty);
  return all.get(key)!;
}

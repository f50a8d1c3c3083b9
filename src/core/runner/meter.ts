import type { Decoding, Reply } from '../models/answer';
import type { Model, TextModel } from '../models/ports';
import type { Asking } from '../predictors/kinds/predictorFor';
import type { PredictorServices } from '../predictors/services';
import { afterReasoning, reasoningWay, sizeOf, totalOf, type Measurement } from '../runs/measurement';
import type { Message } from '../template/messages';

/** Counts and times what the models of one plan are asked. A run and its estimate both count with it, so they agree. */
export class Meter {
  private readonly byWay = new Map<string, Measurement>();

  constructor(private readonly plan: Asking & { fittedOn?: Asking }) {}

  get measurements(): Measurement[] {
    return [...this.byWay.values()].filter(({ requests }) => requests > 0);
  }

  /** The same services, with models whose work is counted. */
  around<S extends PredictorServices>(services: S): S {
    // A local model reads a prompt once for all of its samples.
    const localPace = `${this.plan.answer.generate?.samples ?? 1} at a time`;
    return {
      ...services,
      openServer: (server) => {
        const pace = `${server.concurrency} at a time, ${server.requestsPerMinute ?? 'any number'} a minute`;
        return this.withWriting(services.openServer(server), pace);
      },
      openModel: async (model, opening) =>
        this.withScoring(this.withWriting(await services.openModel(model, opening), localPace)),
    } satisfies PredictorServices;
  }

  private withWriting<M extends TextModel>(model: M, pace: string): M {
    const generate: TextModel['generate'] = (request, work) =>
      metered(
        model.generate(request, work),
        this.measurementOf(this.wayOfWriting(request.decoding), request.decoding.maxTokens, pace),
        (result) =>
          'reply' in result
            ? { messages: request.prompts[result.index]!.messages, reply: result.reply }
            : undefined,
      );
    return { ...model, generate };
  }

  private withScoring(model: Model): Model {
    const { hiddenStates: states } = model;
    return {
      ...model,
      ask: (request, work) =>
        metered(
          model.ask(request, work),
          this.measurementOf(this.wayOfAnswering('scores')),
          ({ index, answer }) =>
            answer.kind === 'failed' ? undefined : { messages: request.prompts[index]! },
        ),
      hiddenStates: states && {
        ...states,
        ask: (request, work) =>
          metered(states.ask(request, work), this.measurementOf('states'), (result) =>
            'failure' in result ? undefined : { messages: request.prompts[result.index]! },
          ),
      },
    };
  }

  private wayOfWriting(decoding: Decoding): string {
    const { answer, fittedOn } = this.plan;
    if (decoding === answer.reason || decoding === fittedOn?.answer.reason) return reasoningWay;
    const { rowsPerRequest } = answer.generate ?? {};
    return [
      this.wayOfAnswering('replies'),
      ...(rowsPerRequest ? [`${rowsPerRequest} rows each`] : []),
      ...(decoding.form ? [`${decoding.form.length} fields`] : []),
      ...(decoding.thinking === undefined ? [] : [decoding.thinking ? 'thinking' : 'not thinking']),
    ].join(', ');
  }

  private wayOfAnswering(kind: 'scores' | 'replies'): string {
    return this.plan.answer.reason ? kind + afterReasoning : kind;
  }

  private measurementOf(way: string, maxTokens?: number, pace?: string): Measurement {
    const nothing = { requests: 0, promptTokens: 0, replyTokens: 0, size: 0, cutOff: 0, seconds: 0 };
    if (!this.byWay.has(way)) this.byWay.set(way, { way, maxTokens, pace, ...nothing });
    return this.byWay.get(way)!;
  }
}

/** Passes results on, and adds them to `total`. `answeredIn` is undefined for a failure. */
async function* metered<Result>(
  batches: AsyncIterable<Result[]>,
  total: Measurement,
  answeredIn: (result: Result) => { messages: Message[]; reply?: Reply } | undefined,
): AsyncGenerator<Result[]> {
  const [start, before] = [performance.now(), total.seconds];
  for await (const results of batches) {
    total.seconds = before + (performance.now() - start) / 1000;
    for (const { messages, reply } of results.flatMap((result) => answeredIn(result) ?? [])) {
      total.requests++;
      total.size += sizeOf(messages);
      total.promptTokens = totalOf([total.promptTokens, reply?.tokens?.prompt ?? null]);
      total.replyTokens = totalOf([total.replyTokens, reply?.tokens?.reply ?? null]);
      total.cutOff += Number(reply?.isCutOff ?? false);
    }
    yield results;
  }
}

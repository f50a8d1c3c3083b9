import { hash } from '../data/hash';
import { repliesOf, type Answer, type Usage } from '../models/answer';
import type { Plan } from '../plans/plan';
import { serverOf } from '../runs/cost';
import { totalUsage } from '../runs/measurement';
import type { Run, RunEnding } from '../runs/run';
import type { Message } from '../template/messages';
import { evaluate, type EvaluationOptions } from './evaluate';
import { Meter } from './meter';
import type { Services } from './services';

/** `evaluate`, with an ending that also says what the model was asked, on the run's own rows and on any others. */
export function evaluateMetered(plan: Plan, services: Services, options: EvaluationOptions): Promise<Run> {
  const meter = new Meter(plan);
  const server = serverOf(plan);
  const replies = server?.price && new UsedReplies();
  const metered = meter.around(replies?.around(services) ?? services);
  let usageOfRows: Usage | undefined;
  const readings = ({ status }: RunEnding): Partial<RunEnding> => {
    const { measurements } = meter;
    return {
      ...(measurements.length > 0 && { measured: measurements, usage: server && totalUsage(measurements) }),
      // An unfinished run has replies for rows that it did not reach.
      ...(status === 'finished' && { usageOfRows }),
    };
  };
  const createRun: Services['createRun'] = (header) => {
    const writer = services.createRun(header);
    // In place, since the run that is returned has this same ending.
    return { ...writer, close: (ending) => writer.close(Object.assign(ending, readings(ending))) };
  };
  const amend: EvaluationOptions['amend'] = (header) => {
    // The header is made once all training rows have been asked about.
    replies?.forget();
    return options.amend?.(header) ?? header;
  };
  return evaluate(
    plan,
    { ...metered, createRun },
    { ...options, amend, onRowsDone: () => (usageOfRows = replies?.usage) },
  );
}

/**
 * The tokens of each distinct reply that is used, cached or new. They are taken at the cache, which every reply passes,
 * since a run's rows lack those of its reasoning, of a list that was wrong, and of a reply that a readout has read.
 */
class UsedReplies {
  private readonly byQuestion = new Map<string, Usage>();

  get usage(): Usage {
    return totalUsage([...this.byQuestion.values()]);
  }

  forget(): void {
    this.byQuestion.clear();
  }

  around(services: Services): Services {
    const openCache: Services['openCache'] = async (model, asked) => {
      const cache = await services.openCache(model, asked);
      const note = (messages: Message[], number: number | undefined, answer: Answer | undefined) => {
        if (answer) this.note(hash(JSON.stringify([asked, messages, number])), answer);
        return answer;
      };
      return {
        ...cache,
        get: (messages, number, since) => note(messages, number, cache.get(messages, number, since)),
        put(entries) {
          for (const { messages, number, answer } of entries) note(messages, number, answer);
          cache.put(entries);
        },
      };
    };
    return { ...services, openCache };
  }

  /** A newer answer to a question takes the place of the older. */
  private note(question: string, answer: Answer): void {
    const [reply] = repliesOf(answer);
    const { prompt: promptTokens = null, reply: replyTokens = null } = reply?.tokens ?? {};
    if (!reply) this.byQuestion.delete(question);
    else this.byQuestion.set(question, { requests: 1, promptTokens, replyTokens });
  }
}

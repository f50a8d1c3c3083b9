import { sum } from 'd3-array';
import type { CurrentModel, TextModel } from '../models/ports';
import type { PredictorServices } from '../predictors/services';

export interface Limits {
  minutes: number;
  /** To servers, the writer's included. Cached replies do not count. */
  requests: number;
}

export const defaultLimits: Limits = { minutes: 3, requests: 2000 };

export const mostMinutes = 1440;

/** The work in hand would pass a limit. */
export class OverBudget extends Error {
  constructor(readonly limit: 'time' | 'requests') {
    super(`Over the limit on ${limit}.`);
  }
}

/** The time and the requests that a search has left. */
export class Budget {
  requestsSent = 0;
  private started: number | undefined;

  constructor(readonly limits: Limits) {}

  /** Downloading and loading a model come before this, and so cost nothing. */
  startClock(secondsAgo: number): void {
    this.started ??= performance.now() - 1000 * secondsAgo;
  }

  get seconds(): number {
    return 60 * this.limits.minutes;
  }

  get secondsUsed(): number {
    return this.started === undefined ? 0 : (performance.now() - this.started) / 1000;
  }

  get secondsLeft(): number {
    return this.seconds - this.secondsUsed;
  }

  get requestsLeft(): number {
    return this.limits.requests - this.requestsSent;
  }

  /** The same services, whose servers stop at the limit. All candidates share a server, and so its pace. */
  counting(services: PredictorServices): PredictorServices {
    const opened = new Map<string, TextModel>();
    return {
      ...services,
      openServer: (server) => {
        const key = JSON.stringify(server);
        return opened.get(key) ?? opened.set(key, this.counted(services.openServer(server))).get(key)!;
      },
    };
  }

  private counted(model: TextModel): TextModel {
    const afford = (amount: number) => {
      if (amount > this.requestsLeft) throw new OverBudget('requests');
    };
    const beforeRequest = () => {
      afford(1);
      this.requestsSent++;
    };
    let loading: Promise<void> | undefined;
    let current: Promise<CurrentModel> | undefined;
    return {
      ...model,
      load: (work) => (loading ??= model.load(work)),
      currentModel:
        model.currentModel &&
        ((decoding, work) => (current ??= model.currentModel!(decoding, { ...work, beforeRequest }))),
      generate: (request, work) => {
        // Part of a batch would be of no use.
        afford(sum(request.prompts, ({ samples }) => samples.length));
        return model.generate(request, { ...work, beforeRequest });
      },
    };
  }
}

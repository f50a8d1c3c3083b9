import type { Diagnostic } from '../core/diagnostics';
import { count } from '../core/format';
import type { Limits } from '../core/improve/budget';
import { improve } from '../core/improve/improve';
import { allMoves } from '../core/improve/moves/all';
import type { SearchRequest } from '../core/improve/planSearch';
import type { Improvement, SearchWork } from '../core/improve/searchPlan';
import type { Host } from './host';
import { needsEngine, withServices } from './withServices';

interface ImprovementRequest extends SearchRequest {
  limits: Limits;
}

interface CheckedImprovement {
  warnings: Diagnostic[];
  /** The files that it reads, which no output may replace. */
  inputs: string[];
  hasTestPart: boolean;
  /** To tell the user before it starts, if it will ask a server. */
  cost?: string;
  /** It stores nothing but answers, in the cache. A cancel ends it with the best so far. */
  run(work: SearchWork): Promise<Improvement>;
}

/** Reads the data and checks all that needs no model. If anything is wrong, it throws an `InputError`. */
export async function checkImprovement(
  request: ImprovementRequest,
  host: Host,
  signal?: AbortSignal,
): Promise<CheckedImprovement> {
  const { file, limits, isPlain } = request;
  const { start, writer, warnings } = await host.runDatasetJob('planSearch', request, signal);
  const { header } = start.choosing;
  const urls = [header.settings.model.url, writer?.kind === 'server' ? writer.url : undefined];
  const origins = [...new Set(urls.flatMap((url) => (url === undefined ? [] : new URL(url).origin)))];
  const usesEngine = needsEngine(start.choosing) || writer?.kind === 'local';
  const plan = (texts: string[], planning: AbortSignal) =>
    host.runDatasetJob('planCandidates', { file, texts }, planning);
  return {
    warnings,
    inputs: [file, ...header.sources!.map((source) => source.file)],
    hasTestPart: start.hasTestPart,
    cost: origins.length
      ? `The search sends at most ${count(limits.requests, 'request')} to ${origins.join(' and ')}.`
      : undefined,
    run: (work) =>
      withServices({ host, store: host.storeOf(file), usesEngine, work }, (services) =>
        improve({ file, start, moves: allMoves, limits, isPlain, writer, plan }, services, work),
      ),
  };
}

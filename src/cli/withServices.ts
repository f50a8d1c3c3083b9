import path from 'node:path';
import { error, InputError, inputError, RunError } from '../core/diagnostics';
import { bytes } from '../core/format';
import { quote } from '../core/names';
import type { AskOptions } from '../core/predictors/predictor';
import type { Services } from '../core/runner/services';
import { originOf } from '../core/settings/origins';
import type { Work } from '../core/work';
import { EngineProcess } from '../node/engine/engineProcess';
import { hubTokenIn, modelLocations } from '../node/models/locations';
import { keyFromEnvironment, type ServerAccess } from '../node/servers/access';
import { createServices } from '../node/services';
import { withoutReplacedAnswers, type CachedWork } from '../node/store/afresh';
import { storeFor } from '../node/store/location';
import { RunStore } from '../node/store/runStore';
import { filesOutside, terminalWorkspace } from '../node/workspace';
import { showProgress } from './progress';
import { proxyFor } from './proxy';
import { exitStatus } from './terminal';

const signals = ['SIGINT', 'SIGTERM'];

export function newEngine(): EngineProcess {
  return new EngineProcess({ script: path.join(__dirname, 'engine.js') });
}

export function storeOf(promptFile: string): RunStore {
  return new RunStore(storeFor(promptFile, process.cwd()));
}

/** Does work that may need a model, with progress, until it ends or is interrupted. `again` is what resumes it. */
export async function withServices<T>(
  {
    promptFile,
    again,
    allowRemote = [],
    agreedFiles = [],
  }: { promptFile: string; again: string; allowRemote?: string[]; agreedFiles?: string[] },
  act: (services: Services, work: Work, say: (line: string) => void) => Promise<T>,
): Promise<T> {
  const engine = newEngine();
  const services = createServices(storeOf(promptFile), {
    engine,
    locations: modelLocations(process.env),
    hubToken: hubTokenIn(process.env),
    beforeDownload: (id, size) =>
      progress.say(`${id} is a download of ${bytes(size)}, this once. Ctrl+C stops it.`),
    servers: accessFrom(allowRemote, [
      ...terminalWorkspace(promptFile, process.cwd()),
      promptFile,
      ...agreedFiles,
    ]),
    readerScript: path.join(__dirname, 'reader-worker.js'),
  });
  const interruption = new AbortController();
  const interrupt = () =>
    interruption.signal.aborted ? process.exit(exitStatus.unfinished) : interruption.abort();
  // Not `once`: the lock library's handler ends the process if it finds itself the only one left.
  for (const name of signals) process.on(name, interrupt);
  const progress = showProgress();
  try {
    return await act(services, { signal: interruption.signal, onActivity: progress.update }, progress.say);
  } catch (thrown) {
    if (!interruption.signal.aborted) throw thrown;
    throw new RunError(`Cancelled. Finished rows are kept: ${again} to continue.`);
  } finally {
    for (const name of signals) process.off(name, interrupt);
    progress.stop();
    engine.stop();
  }
}

/** `withServices`, for evaluating or labelling, whose answers are cached. */
export function withCachingServices<T>(
  work: Omit<CachedWork, 'store'>,
  agreed: { allowRemote?: string[]; agreedFiles?: string[] },
  act: (services: Services, options: AskOptions, say: (line: string) => void) => Promise<T>,
): Promise<T> {
  const { input, labelling, useCache } = work;
  const again = `${labelling ? 'label' : 'evaluate'} again${useCache ? '' : ' without --no-cache'}`;
  return withServices({ promptFile: input.file, again, ...agreed }, (all, progress, say) =>
    withoutReplacedAnswers({ ...work, store: storeOf(input.file).folder }, all, (services) =>
      act(services, { ...progress, useCache }, say),
    ),
  );
}

/** `readable` are the folders and files whose text may go to a server. */
function accessFrom(allowRemote: string[], readable: string[]): ServerAccess {
  const unusable = allowRemote.find((given) => originOf(given) === undefined);
  if (unusable !== undefined)
    throw inputError(
      undefined,
      `--allow-remote needs an origin, as in https://api.openai.com, not ${quote(unusable)}.`,
    );
  return {
    keyFor: (origin) => Promise.resolve(keyFromEnvironment(origin, process.env)),
    proxyFor,
    requireFileConsent(files, origin) {
      const refusals = filesOutside(readable, [...new Set(files)]).map((file) =>
        error(
          undefined,
          `This would send text from ${file}, which is outside the workspace, to ${origin}. To agree, add --allow-read ${file}`,
        ),
      );
      return refusals.length ? Promise.reject(new InputError(refusals)) : Promise.resolve();
    },
    hasConsent: (origin) => allowRemote.map(originOf).includes(origin),
    requireConsent: (origin) =>
      allowRemote.map(originOf).includes(origin)
        ? Promise.resolve()
        : Promise.reject(
            inputError(
              undefined,
              `This would send your rows to ${origin}. To agree, add --allow-remote ${origin}.`,
            ),
          ),
  };
}

import path from 'node:path';
import type { Consent, Host } from '../api/host';
import { runOnThisThread } from '../api/planningJobs';
import { error, InputError, inputError, RunError } from '../core/diagnostics';
import { bytes } from '../core/format';
import { quote } from '../core/names';
import { originOf } from '../core/settings/origins';
import { isStudyFile } from '../core/studies/studyFile';
import type { Work } from '../core/work';
import { TableCache } from '../node/datasets/tableCache';
import { EngineProcess } from '../node/engine/engineProcess';
import { diskFiles } from '../node/files';
import { hubTokenIn } from '../node/models/locations';
import { keyFromEnvironment, type ServerAccess } from '../node/servers/access';
import { storeFor } from '../node/store/location';
import { filesOutside, terminalWorkspace } from '../node/workspace';
import { showProgress } from './progress';
import { proxyFor } from './proxy';
import { exitStatus, warn } from './terminal';

const signals = ['SIGINT', 'SIGTERM'];

export function newEngine(): EngineProcess {
  return new EngineProcess({ script: path.join(__dirname, 'engine.js') });
}

/** What the user has agreed to on the command line. */
interface Agreed {
  allowRemote?: string[];
  agreedFiles?: string[];
}

/** The host of one command, which works on one prompt or study. */
export class TerminalHost implements Host {
  readonly bundleFolder = __dirname;
  readonly engine = newEngine();
  private readonly servers: ServerAccess;
  /** Only a study or a search reads a table again. Otherwise it would hold memory while the model works. */
  private readonly tables: TableCache | undefined;
  private progress: ReturnType<typeof showProgress> | undefined;

  constructor(
    file: string,
    { allowRemote = [], agreedFiles = [] }: Agreed = {},
    plansOften = isStudyFile(file),
  ) {
    this.servers = accessFrom(allowRemote, [...terminalWorkspace(file, process.cwd()), file, ...agreedFiles]);
    this.tables = plansOften ? new TableCache() : undefined;
  }

  readonly runDatasetJob: Host['runDatasetJob'] = (name, request) =>
    runOnThisThread(name, request, diskFiles(process.cwd(), { tables: this.tables }));

  storeOf(file: string): string {
    return storeFor(file, process.cwd());
  }

  inEngineQueue<T>(_work: Work, job: () => Promise<T>): Promise<T> {
    return job();
  }

  hubToken(): Promise<string | undefined> {
    return Promise.resolve(hubTokenIn(process.env));
  }

  consent(): Consent {
    return {
      servers: this.servers,
      beforeDownload: (id, size) => {
        this.say(`${id} is a download of ${bytes(size)}. It is needed only once. Ctrl+C stops it.`);
        return Promise.resolve();
      },
    };
  }

  /** Prints a line without breaking the progress bar. */
  say(line: string): void {
    (this.progress?.say ?? warn)(line);
  }

  /** Does work that may need a model, until it ends or is interrupted. `resumedBy` is the verb that continues work on rows. */
  async withProgress<T>(
    {
      resumedBy,
      useCache = true,
      keepsEngine,
    }: { resumedBy?: string; useCache?: boolean; keepsEngine?: boolean },
    job: (work: Work) => Promise<T>,
  ): Promise<T> {
    const interruption = new AbortController();
    const interrupt = () =>
      interruption.signal.aborted ? process.exit(exitStatus.unfinished) : interruption.abort();
    // Not `once`: the lock library's handler ends the process if it finds itself the only one left.
    for (const name of signals) process.on(name, interrupt);
    const progress = (this.progress = showProgress());
    try {
      return await job({ signal: interruption.signal, onActivity: progress.update });
    } catch (thrown) {
      if (!interruption.signal.aborted) throw thrown;
      if (resumedBy === undefined) throw new RunError('Cancelled.');
      const again = `${resumedBy} again${useCache ? '' : ' without --no-cache'}`;
      throw new RunError(`Cancelled. Finished rows are kept: ${again} to continue.`);
    } finally {
      for (const name of signals) process.off(name, interrupt);
      progress.stop();
      this.progress = undefined;
      if (!keepsEngine) this.engine.stop();
    }
  }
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

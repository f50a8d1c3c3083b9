import path from 'node:path';
import { RunError } from '../core/diagnostics';
import type { Services, Work } from '../core/evaluation/ports';
import { EngineProcess } from '../node/engine/engineProcess';
import { modelLocations } from '../node/models/locations';
import { createServices } from '../node/services';
import { storeFor } from '../node/store/location';
import { RunStore } from '../node/store/runStore';
import { showProgress } from './progress';

/** Does work that may need a model, with progress, until it ends or is interrupted. `verb` is what resumes it. */
export async function withServices<T>(
  promptFile: string,
  verb: string,
  act: (services: Services, work: Work) => Promise<T>,
): Promise<T> {
  const engine = new EngineProcess({ script: path.join(__dirname, 'engine.js') });
  const services = createServices(new RunStore(storeFor(promptFile, process.cwd())), {
    engine,
    locations: modelLocations(process.env),
    hubToken: process.env.HF_TOKEN,
  });
  const interruption = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM']) process.once(name, () => interruption.abort());
  const progress = showProgress();
  try {
    return await act(services, { signal: interruption.signal, onActivity: progress.update });
  } catch (error) {
    if (!interruption.signal.aborted) throw error;
    throw new RunError(`Cancelled. Finished rows are kept: ${verb} again to continue.`);
  } finally {
    progress.stop();
    engine.stop();
  }
}

import { version } from '../../package.json';
import type { Run } from '../core/runs/run';
import { firstQuery, type PageState, type RunView } from '../core/views/resultsPage';
import { readFirstView, writeFirstView } from '../node/store/firstViews';
import { RunStore } from '../node/store/runStore';
import type { RunAddress } from './storedRuns';

// A smaller run is read about as fast as the page loads.
const leastRows = 20_000;

/** For a run that has just ended. */
export async function keepFirstView(store: string, run: Run): Promise<void> {
  if (run.rows.length < leastRows || run.ending?.status !== 'finished') return;
  const { RunExplorer } = await import('../core/views/explorer');
  const view = { title: run.header.prompt.name, run: new RunExplorer(run).view(firstQuery) };
  if (new RunStore(store).has(run.header.id)) writeFirstView(store, run.header.id, version, view);
}

/** What the page can show until the run has been read. Undefined if nothing was kept. */
export async function earlyPage({ store, runId }: RunAddress): Promise<PageState | undefined> {
  const kept = (await readFirstView(store, runId, version)) as { title: string; run: RunView } | undefined;
  return kept && { page: 'results', datasets: [], problems: [], isEarly: true, ...kept };
}

import type { Correction } from '../core/correction/cellToCorrect';
import { locateById, locateRunRow, type RowLink } from '../core/correction/locate';
import { goldNow, mistakesNow } from '../core/correction/rowsNow';
import type { Files } from '../core/data/files';
import { planCorrection } from './datasets/cellEdit';
import type { RunAddress } from './runJobs';
import { RunStore } from './store/runStore';

// Work on a stored run and its dataset as that is now, which the editor does on the reader's thread.

async function opened({ store, runId }: RunAddress, files: Files) {
  const run = await new RunStore(store).read(runId);
  const { settings, sources } = run.header;
  const table = await files.readTable(settings.data, undefined);
  const { file } = settings.data;
  const isUnchanged = sources?.find((one) => one.file === file)?.digest === files.digestOf(file);
  return { table, run, isUnchanged };
}

export async function mistakesIn(address: RunAddress, files: Files) {
  const { table, run, isUnchanged } = await opened(address, files);
  return mistakesNow(table, run, isUnchanged);
}

export async function goldIn(address: RunAddress, files: Files) {
  const { table, run, isUnchanged } = await opened(address, files);
  return goldNow(table, run, isUnchanged);
}

/** With `run`, the link is to one of that run's rows, which all of its cells and its neighbours help to find. */
export async function locate({ run: address, ...link }: RowLink & { run?: RunAddress }, files: Files) {
  if (!address) return locateById(await files.readTable(link.data, undefined), link);
  const { table, run, isUnchanged } = await opened(address, files);
  return locateRunRow(table, run, link.id, isUnchanged);
}

export async function correctionIn(request: Correction & { run: RunAddress; text: string; value?: string }) {
  return planCorrection(await new RunStore(request.run.store).read(request.run.runId), request);
}

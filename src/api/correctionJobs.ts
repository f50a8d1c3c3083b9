import type { Correction } from '../core/correction/cellToCorrect';
import { locateById, locateRunRow, type RowLink } from '../core/correction/locate';
import { goldNow, mistakesNow } from '../core/correction/rowsNow';
import type { Files } from '../core/data/files';
import { planCorrection } from '../node/datasets/cellEdit';
import { readRun, type RunAddress } from './storedRuns';

// Work on a stored run and its dataset as that is now, which the editor does on the dataset thread.

async function opened(address: RunAddress, files: Files) {
  const run = await readRun(address);
  const { settings, sources } = run.header;
  const table = await files.readTable(settings.data, undefined);
  const { file } = settings.data;
  const isUnchanged = sources?.find((one) => one.file === file)?.digest === files.digestOf(file);
  return { table, run, isUnchanged };
}

export async function locateMistakes(address: RunAddress, files: Files) {
  const { table, run, isUnchanged } = await opened(address, files);
  return mistakesNow(table, run, isUnchanged);
}

export async function readCurrentGold(address: RunAddress, files: Files) {
  const { table, run, isUnchanged } = await opened(address, files);
  return goldNow(table, run, isUnchanged);
}

/** With `run`, the link is to one of that run's rows, which all of its cells and its neighbours help to find. */
export async function locateRow({ run: address, ...link }: RowLink & { run?: RunAddress }, files: Files) {
  if (!address) return locateById(await files.readTable(link.data, undefined), link);
  const { table, run, isUnchanged } = await opened(address, files);
  return locateRunRow(table, run, link.id, isUnchanged);
}

export async function planLabelCorrection(
  request: Correction & { run: RunAddress; text: string; value?: string },
) {
  return planCorrection(await readRun(request.run), request);
}

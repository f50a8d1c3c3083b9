import { existsSync } from 'node:fs';
import { conclusionOf } from '../../core/runs/headline';
import type { RunHeader } from '../../core/runs/run';
import { movedBy, recordMoves, type Move } from './moves';
import { pathsIn } from './runFormat';
import { RunStore } from './runStore';

const ownerOf = ({ study, prompt }: RunHeader) => study?.file ?? prompt.file;

/**
 * Has a store's runs follow files that were just moved. `storeOf` gives the store in which a prompt's runs are looked for.
 * Returns whether any run named one of the files.
 */
export async function moveRuns(
  folder: string,
  moves: Move[],
  storeOf: (file: string) => string,
): Promise<boolean> {
  if (!existsSync(folder)) return false;
  const store = new RunStore(folder);
  const { runs } = await store.list();
  const isMoved = (file: string) => movedBy(moves, file) !== file;
  const concerned = runs.filter(({ header }) => pathsIn(header).some(isMoved));
  if (concerned.length) recordMoves(folder, moves);
  for (const { header } of concerned) {
    const home = storeOf(movedBy(moves, ownerOf(header)));
    if (!isMoved(ownerOf(header)) || home === folder || (await store.isBeingWritten(header.id))) continue;
    const { header: moved, rows, further = [], ending } = await store.read(header.id);
    const writer = new RunStore(home).create(moved);
    writer.append(rows);
    writer.appendFurther(further);
    writer.close(ending ?? { status: 'cancelled', seconds: 0, ...conclusionOf({ header: moved, rows }) });
    await store.remove(header.id);
  }
  return concerned.length > 0;
}

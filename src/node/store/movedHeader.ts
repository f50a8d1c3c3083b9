import { withPaths } from '../../core/authoring/movedPaths';
import type { RunHeader } from '../../core/runs/run';
import { movedBy, pathAfter, type Move } from './moves';
import { mapPaths, pathsIn } from './runFormat';

/** A run's header with its files' paths after these moves, also where the text of its prompt or study names them. */
export function movedHeader(header: RunHeader, moves: readonly Move[]): RunHeader {
  const moved = mapPaths(header, (file) => movedBy(moves, file));
  const read = new Set(pathsIn(moved));
  for (const [owner, before] of [
    [moved.prompt, header.prompt],
    [moved.study, header.study],
  ]) {
    if (!owner || !before) continue;
    const places = { before: before.file, now: owner.file };
    owner.text = withPaths(owner.file, owner.text, (written) =>
      pathAfter(moves, places, written, (file) => read.has(file)),
    );
  }
  return moved;
}

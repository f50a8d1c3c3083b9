import { lstatSync } from 'node:fs';
import path from 'node:path';
import { inputError } from '../../core/diagnostics';

/**
 * Throws unless `folder` is truly below `root`, with no link on the way. A workspace can come with links that lead
 * anywhere, and deleting in such a folder would delete there.
 */
export function requireOwnFolder(root: string, folder: string): void {
  const names = path.relative(root, folder).split(path.sep).filter(Boolean);
  if (names[0] === '..' || path.isAbsolute(path.relative(root, folder)))
    throw inputError(
      undefined,
      `Nothing was removed, since ${folder} is outside ${root}. Delete what you mean to by hand.`,
    );
  let reached = root;
  for (const name of names) {
    reached = path.join(reached, name);
    if (lstatSync(reached, { throwIfNoEntry: false })?.isSymbolicLink())
      throw inputError(
        undefined,
        `Nothing was removed, since ${reached} is a link, and Assay deletes nothing through one. Delete the files where it leads by hand, or put a folder in its place.`,
      );
  }
}

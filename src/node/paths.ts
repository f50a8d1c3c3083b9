import { existsSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { inputError } from '../core/diagnostics';
import type { Files } from '../core/evaluation/ports';
import { quote } from '../core/names';

/** The part of `Files` that reads none. `workspaces` are the folders that a prompt may take text from. */
export function diskPaths(
  workingDirectory: string,
  workspaces = [workingDirectory],
): Pick<Files, 'resolve' | 'resolveInside' | 'relative' | 'isFolder'> {
  const resolve: Files['resolve'] = (given, namedIn) =>
    path.resolve(namedIn ? path.dirname(namedIn) : workingDirectory, given.replace(/^~(?=[\\/])/, homedir()));
  return {
    resolve,
    resolveInside(given, namedIn) {
      const file = resolve(given, namedIn);
      const root = workspaces.find((folder) => isInside(folder, namedIn)) ?? path.dirname(namedIn);
      // The second test follows links.
      if (isInside(root, file) && (!existsSync(file) || isInside(realpathSync(root), realpathSync(file))))
        return file;
      throw inputError(undefined, `${quote(given)} is outside the workspace, ${root}. Copy it there.`);
    },
    relative: (file, namedIn) => path.relative(path.dirname(namedIn), file).replaceAll(path.sep, '/'),
    isFolder: (given) => existsSync(given) && statSync(given).isDirectory(),
  };
}

function isInside(folder: string, file: string): boolean {
  const relative = path.relative(folder, file);
  return relative.split(path.sep)[0] !== '..' && !path.isAbsolute(relative);
}

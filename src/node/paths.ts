import { existsSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import type { Files } from '../core/data/files';
import { inputError } from '../core/diagnostics';
import { quote } from '../core/names';
import { realPath } from './system/realPath';

/** The part of `Files` that reads none. `workspaces` are the folders that a prompt may take text from. */
export function diskPaths(
  workingDirectory: string,
  workspaces = [workingDirectory],
): Pick<Files, 'resolve' | 'resolveInside' | 'relative' | 'isFolder' | 'exists'> {
  const resolve: Files['resolve'] = (given, namedIn) => {
    const base = namedIn ? path.dirname(namedIn) : workingDirectory;
    const file = path.resolve(base, given.replace(/^~(?=[\\/])/, homedir()));
    // Paths are compared as text, and Windows takes a drive in either case.
    return asNamedOnDisk(
      file.replace(/^[a-z]:/i, (drive) =>
        base.toLowerCase().startsWith(drive.toLowerCase()) ? base.slice(0, 2) : drive,
      ),
    );
  };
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
    exists: existsSync,
    isFolder: (given) => existsSync(given) && statSync(given).isDirectory(),
  };
}

/** Where the file system ignores letter case, a name can be typed in another than the editor knows it by. */
function asNamedOnDisk(file: string): string {
  const name = existsSync(file) ? path.basename(realPath(file)) : '';
  return name.toLowerCase() === path.basename(file).toLowerCase()
    ? path.join(path.dirname(file), name)
    : file;
}

export function isInside(folder: string, file: string): boolean {
  const relative = path.relative(folder, file);
  return relative.split(path.sep)[0] !== '..' && !path.isAbsolute(relative);
}

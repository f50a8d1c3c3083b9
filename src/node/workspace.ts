import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { isInside } from './paths';

const realPathOf = (file: string) => (existsSync(file) ? realpathSync(file) : file);

/** The files that lie in none of these folders, and are none of these files, once links are followed. */
export function filesOutside(places: string[], files: string[]): string[] {
  const real = places.map(realPathOf);
  return files.filter((file) => !real.some((place) => isInside(place, realPathOf(file))));
}

/** In a terminal: the prompt's git repository, or else the working directory, and always the prompt's folder. */
export function terminalWorkspace(promptFile: string, workingDirectory: string): string[] {
  const folder = path.dirname(promptFile);
  return [repositoryOf(folder) ?? workingDirectory, folder];
}

function repositoryOf(folder: string): string | undefined {
  if (existsSync(path.join(folder, '.git'))) return folder;
  return path.dirname(folder) === folder ? undefined : repositoryOf(path.dirname(folder));
}

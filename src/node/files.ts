import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { limits } from '../core/data/table';
import { inputError, messageOf, type Place } from '../core/diagnostics';
import type { Files } from '../core/evaluation/ports';
import { bytes } from '../core/format';
import { nearestName, quote } from '../core/names';
import { decode } from './datasets/decode';
import { readTable } from './datasets/readTable';

/** `unsaved` holds the text of files with edits that are not on disk, by path. */
export function diskFiles(workingDirectory: string, unsaved: ReadonlyMap<string, string> = new Map()): Files {
  return {
    resolve: (given, namedIn) =>
      path.resolve(
        namedIn ? path.dirname(namedIn) : workingDirectory,
        given.replace(/^~(?=[\\/])/, homedir()),
      ),
    relative: (file, namedIn) => path.relative(path.dirname(namedIn), file).replaceAll(path.sep, '/'),
    readText: (file, place) => unsaved.get(file) ?? decode(file, readInput(file, place)),
    isFolder: (given) => existsSync(given) && statSync(given).isDirectory(),
    readTable: async (dataset, place) =>
      readTable(unsaved.get(dataset.file) ?? readInput(dataset.file, place), dataset),
  };
}

function readInput(file: string, place: Place | undefined): Buffer {
  if (!existsSync(file)) {
    const folder = path.dirname(file);
    const siblings = existsSync(folder) && statSync(folder).isDirectory() ? readdirSync(folder) : [];
    const nearest = nearestName(path.basename(file), siblings);
    const remedy = nearest ? `Did you mean ${quote(nearest)}?` : 'Correct the path.';
    throw inputError(place, `There is no file ${file}. ${remedy}`);
  }
  const stats = statSync(file);
  if (stats.isDirectory()) throw inputError(place, `${file} is a folder. Name a file.`);
  if (stats.size > limits.bytes) {
    throw inputError(
      place,
      `${file} has ${bytes(stats.size)}, and the limit is ${bytes(limits.bytes)}. Split it.`,
    );
  }
  try {
    return readFileSync(file);
  } catch (error) {
    throw inputError(place, `${file} cannot be read (${messageOf(error)}). Check its permissions.`);
  }
}

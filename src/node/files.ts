import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import type { Files } from '../core/data/files';
import { limits } from '../core/data/table';
import { hint, InputError, inputError, messageOf, type Place } from '../core/diagnostics';
import { bytes } from '../core/format';
import { suggest } from '../core/names';
import { decode } from './datasets/decode';
import { TableCache } from './datasets/tableCache';
import { diskPaths } from './paths';
import { contentDigest, stampOf } from './system/digest';

export interface FileOptions {
  /** The text of files with edits that are not on disk, by path. */
  unsaved?: ReadonlyMap<string, string>;
  /** The folders that a prompt may take text from. By default, the working directory. */
  workspaces?: string[];
  /** By default, a table is kept for as long as these files are. */
  tables?: TableCache;
  /** In bytes. A larger dataset is left unread. */
  largestDataset?: number;
}

export function diskFiles(workingDirectory: string, options: FileOptions = {}): Files {
  const { unsaved, workspaces, tables = new TableCache(), largestDataset = Infinity } = options;
  const digests = new Map<string, string>();
  return {
    ...diskPaths(workingDirectory, workspaces),
    readText(file, place) {
      const content = unsaved?.get(file) ?? readInput(file, place);
      digests.set(file, contentDigest(content));
      return typeof content === 'string' ? content : decode(file, content);
    },
    async readTable(dataset, place) {
      const { file } = dataset;
      const text = unsaved?.get(file);
      const stats = existsSync(file) ? statSync(file) : undefined;
      if ((text?.length ?? stats?.size ?? 0) > largestDataset)
        throw new InputError([
          hint(
            place,
            `${path.basename(file)} has over ${bytes(largestDataset)}, so it is not read as you type. It is checked when you evaluate.`,
          ),
        ]);
      const { table, digest } = await tables.get(
        dataset,
        text ?? stampOf(stats),
        () => text ?? readInput(file, place),
      );
      digests.set(file, digest);
      return table;
    },
    digestOf: (file) => digests.get(file)!,
  };
}

function readInput(file: string, place: Place | undefined): Buffer {
  if (!existsSync(file)) {
    const folder = path.dirname(file);
    const siblings = existsSync(folder) && statSync(folder).isDirectory() ? readdirSync(folder) : [];
    const { advice, meant } = suggest(path.basename(file), siblings, 'files');
    const remedy = meant === undefined ? 'Correct the path.' : advice;
    throw inputError(place, `There is no file ${file}. ${remedy}`, { code: 'unknownName', meant });
  }
  const stats = statSync(file);
  if (stats.isDirectory()) throw inputError(place, `${file} is a folder. Name a file.`);
  if (!stats.isFile() && !stats.isFIFO()) throw inputError(place, `${file} is a device. Name a file.`);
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

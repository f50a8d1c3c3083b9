import { baseName } from '../format';
import type { DatasetSettings } from '../settings/datasetSchema';

// Telling a prompt's datasets apart, which may be parts of one file.

type Setting = keyof DatasetSettings;

/** A dataset's place among the several that a prompt lists. */
export interface Listing {
  /** From 0. */
  index: number;
  of: number;
  /** If its file is listed more than once, the settings in which those listings differ. */
  differsIn?: Setting[];
  /** If another file has its name, the folders that tell them apart, as in "test/". */
  folders?: string;
}

/** A run's header is one. The first release stored no `listing`. */
export interface Listed {
  settings: { data: DatasetSettings };
  listing?: Listing;
}

/** These choose the rows and their gold, so with other values it is another dataset wherever it is listed. */
const defining: Setting[] = ['file', 'sheet', 'where', 'label'];

const valuesOf = (data: DatasetSettings, keys: Setting[]) => JSON.stringify(keys.map((key) => data[key]));

/** `all` have absolute paths. Undefined for the only dataset. */
export function listingOf(all: DatasetSettings[], index: number): Listing | undefined {
  if (all.length === 1) return undefined;
  const own = all[index]!;
  const parts = all.filter(({ file }) => file === own.file);
  const keys = [...new Set(parts.flatMap((part) => Object.keys(part) as Setting[]))].sort();
  const differsIn = keys.filter((key) =>
    parts.some((part) => valuesOf(part, [key]) !== valuesOf(own, [key])),
  );
  const endOf = (file: string, depth: number) => file.split(/[\\/]/).slice(-depth).join('/');
  const others = all.filter(({ file }) => file !== own.file);
  let depth = 1;
  while (depth < own.file.length && others.some(({ file }) => endOf(file, depth) === endOf(own.file, depth)))
    depth++;
  return {
    index,
    of: all.length,
    ...(parts.length > 1 && { differsIn }),
    ...(depth > 1 && { folders: endOf(own.file, depth).slice(0, -baseName(own.file).length) }),
  };
}

export function isSameDataset(first: Listed, second: Listed): boolean {
  const keys = [...defining, ...(first.listing?.differsIn ?? []), ...(second.listing?.differsIn ?? [])];
  return valuesOf(first.settings.data, keys) === valuesOf(second.settings.data, keys);
}

/** For grouping runs by their dataset. */
export function datasetKey({ settings, listing }: Listed): string {
  return valuesOf(settings.data, [...new Set([...defining, ...(listing?.differsIn ?? [])])]);
}

/** What tells it from other parts of its file, as in "lang: en". Empty if nothing does. */
export function describePartOfFile({ settings: { data }, listing }: Listed): string {
  const keys = new Set<Setting>(['sheet', 'where', ...(listing?.differsIn ?? [])]);
  const marks = [...keys].flatMap((key) => {
    const value = inWords(data[key]);
    return value === '' ? [] : key === 'where' ? value : `${key} ${value}`;
  });
  return marks.join('; ');
}

/** As in "tickets.csv (lang: en)". `file` is the name to give its file. */
export function describeDataset(
  listed: Listed,
  file = (listed.listing?.folders ?? '') + baseName(listed.settings.data.file),
): string {
  const part = describePartOfFile(listed);
  return part ? `${file} (${part})` : file;
}

function inWords(value: DatasetSettings[Setting]): string {
  if (Array.isArray(value)) return value.map((item) => item || '""').join(', ');
  if (typeof value !== 'object') return String(value ?? '');
  return Object.entries<string | number | string[]>(value)
    .map(([key, inner]) => `${key}: ${inWords(inner)}`)
    .join('; ');
}

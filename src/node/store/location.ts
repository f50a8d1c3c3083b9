import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { RunError } from '../../core/diagnostics';
import { requireOwnFolder } from '../system/removal';

const storeName = '.assay';

/** The nearest store at or above `folder`. */
export function findStore(folder: string): string | undefined {
  const store = path.join(folder, storeName);
  if (existsSync(store)) return store;
  return path.dirname(folder) === folder ? undefined : findStore(path.dirname(folder));
}

/** The store for a prompt file: the nearest one above it, or else the one that `home` has or would have. */
export function storeFor(file: string, home: string): string {
  return findStore(path.dirname(file)) ?? path.join(home, storeName);
}

/** Makes a folder in the store, and the store itself, which keeps itself out of git. */
export function makeFolder(store: string, folder: string): void {
  mkdirSync(folder, { recursive: true });
  const ignore = path.join(store, '.gitignore');
  if (!existsSync(ignore)) writeFileSync(ignore, '*\n');
}

/** Throws if the store, or this folder of it, is a link. */
export function requireRemovable(store: string, name: string): void {
  requireOwnFolder(path.dirname(store), path.join(store, name));
}

export function writing<T>(store: string, write: () => T): T {
  try {
    return write();
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (!code) throw error;
    const remedy = ['ENOSPC', 'EDQUOT', 'EFBIG'].includes(code)
      ? 'The disk is full. Free some space'
      : `Make it writable (${code})`;
    throw new RunError(`Results cannot be stored in ${store}. ${remedy}, and try again to continue.`);
  }
}

/** Paths are stored relative to the folder that holds the store, so that a workspace can be moved. */
export function toStoredPath(store: string, file: string): string {
  return path.relative(path.dirname(store), file).replaceAll(path.sep, '/');
}

export function fromStoredPath(store: string, stored: string): string {
  return path.resolve(path.dirname(store), stored);
}

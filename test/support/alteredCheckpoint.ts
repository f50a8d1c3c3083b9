import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { referenceModel } from './reference';
import { scratchFolder } from './scratch';

/** A copy of a reference checkpoint, with keys changed in its JSON files. */
export function alteredCheckpoint(name: string, changes: Record<string, object> = {}): string {
  const folder = scratchFolder();
  cpSync(referenceModel(name), folder, { recursive: true });
  for (const [file, change] of Object.entries(changes)) {
    const target = path.join(folder, file);
    writeFileSync(
      target,
      JSON.stringify({ ...(JSON.parse(readFileSync(target, 'utf8')) as object), ...change }),
    );
  }
  return folder;
}

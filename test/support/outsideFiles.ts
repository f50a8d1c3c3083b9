import { existsSync } from 'node:fs';
import path from 'node:path';
import { repository } from './scratch';

/** A path among other people's files, which the repository must not hold. Says so if it is absent. */
export function outsideFile(name: string): string | undefined {
  const file = path.join(process.env.ASSAY_SHARED ?? path.join(repository, '..', 'shared'), name);
  if (existsSync(file)) return file;
  console.warn(`Skipped: the tests that read ${name}, which is not in ASSAY_SHARED.`);
  return undefined;
}

import { promisify } from 'node:util';

/** On Windows it tries again for a while, since a virus scanner holds files that were just written. */
export async function rename(from: string, to: string): Promise<void> {
  await promisify((await import('graceful-fs')).default.rename)(from, to);
}

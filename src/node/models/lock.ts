import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { lock } from 'proper-lockfile';
import type { Work } from '../../core/work';

/** Runs `act` while no other process acts on `target`. The lock of a killed process lapses after ten seconds. */
export async function withLock<T>(target: string, work: Work, act: () => Promise<T>): Promise<T> {
  await mkdir(path.dirname(target), { recursive: true });
  for (;;) {
    // A lock also lapses while a laptop sleeps. Results are checked and renamed into place, so work can go on.
    const release = await lock(target, { realpath: false, onCompromised: () => undefined }).catch(
      (error: unknown) => {
        if ((error as NodeJS.ErrnoException).code !== 'ELOCKED') throw error;
      },
    );
    if (release) return act().finally(() => release().catch(() => undefined));
    work.onActivity({ title: 'Waiting for another Assay process that is preparing this model' });
    await setTimeout(300, undefined, { signal: work.signal });
  }
}

import { writeFileSync } from 'node:fs';
import { readdir, rm } from 'node:fs/promises';
import path from 'node:path';
import type { PromptInput } from '../../core/plans/plan';
import type { Subset } from '../../core/plans/subsets';
import type { Services } from '../../core/runner/services';
import type { RunEnding } from '../../core/runs/run';
import { overrideText } from '../../core/settings/overrides';
import { digest } from '../system/digest';
import { makeFolder, writing } from './location';

// Work without the cache replaces the cached answers one by one. If it is interrupted, the cache holds old answers and
// new ones, and whatever continued it would blend them. So it leaves a note of when it began, until it has been finished.

interface CachedWork {
  store: string;
  /** The prompt or the study. */
  input: PromptInput;
  subset?: Subset;
  /** The file that is being labelled. */
  labelling?: string;
  useCache: boolean;
}

/** Does `job` with services whose cache holds back the answers that unfinished work on the same file set out to replace. */
export async function withoutReplacedAnswers<T>(
  { store, input, subset, labelling, useCache }: CachedWork,
  services: Services,
  job: (services: Services) => Promise<T>,
): Promise<T> {
  const folder = path.join(store, 'answers');
  const files = [input.file, labelling ?? []].flat().map((file) => path.relative(store, file));
  const ofFile = `afresh-${digest(files)}-`;
  // Only the same work replaces all of the same answers: a sample that finishes settles nothing for the other rows.
  const ofWork = `${ofFile}${digest([input.text, input.overrides.map(overrideText), subset, input.split])}-`;
  const notes = (await readdir(folder).catch(() => [])).filter((name) => name.startsWith(ofFile));
  const replacedBefore = Math.max(0, ...notes.map((name) => Number(name.split('-').at(-1)) || 0));
  const ownNote = `${ofWork}${Date.now()}`;
  // A study goes on after one of its runs has failed.
  const endings: RunEnding[] = [];

  const result = await job({
    ...services,
    createRun(header) {
      const writer = services.createRun(header);
      return {
        ...writer,
        close(ending) {
          endings.push(ending);
          writer.close(ending);
        },
      };
    },
    async openCache(...scope) {
      const cache = await services.openCache(...scope);
      return {
        ...cache,
        get: (messages, number) => cache.get(messages, number, replacedBefore),
        put(entries) {
          // Not before the first new answer, so that work which never starts costs no cached one.
          if (!useCache && entries.length && !notes.includes(ownNote)) {
            writing(store, () => {
              makeFolder(store, folder);
              writeFileSync(path.join(folder, ownNote), '', { flag: 'a' });
            });
            notes.push(ownNote);
          }
          cache.put(entries);
        },
      };
    },
  });
  if (endings.some(({ status }) => status !== 'finished')) return result;
  for (const name of notes.filter((one) => one.startsWith(ofWork)))
    // A note that stays costs only the older answers.
    await rm(path.join(folder, name)).catch(() => undefined);
  return result;
}

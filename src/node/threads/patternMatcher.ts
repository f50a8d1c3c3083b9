import path from 'node:path';
import { inputError } from '../../core/diagnostics';
import { compilePattern } from '../../core/replies/pattern';
import type { Services } from '../../core/runner/services';
import type { PatternFunctions } from './patternWorker';
import { Thread } from './thread';

const allowedMilliseconds = 3000;
const idleMilliseconds = 10_000;

/** Runs users' regular expressions on a thread that can be stopped. */
export function patternMatcher(bundleFolder: string): Services['matchPattern'] {
  const thread = new Thread<PatternFunctions>(path.join(bundleFolder, 'pattern-worker.js'));
  let idle: NodeJS.Timeout | undefined;
  return async (pattern, texts, place) => {
    if (texts.length === 0) return [];
    const compiled = compilePattern(pattern);
    clearTimeout(idle);
    const matches = await thread.call(
      (remote) =>
        remote.lastMatches(compiled, texts).catch(() => {
          throw inputError(
            place,
            'answer.pattern takes too long on a reply, and was stopped. Simplify it: a repeat inside a repeat, as in (a+)+, is the usual cause. The replies are kept.',
          );
        }),
      { timeLimit: allowedMilliseconds + texts.length },
    );
    idle = setTimeout(() => thread.stop(), idleMilliseconds).unref();
    return matches;
  };
}

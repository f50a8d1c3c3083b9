import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { inputError } from '../core/diagnostics';
import { compilePattern } from '../core/replies/pattern';
import type { Services } from '../core/runner/services';

const script = `
const { parentPort } = require('node:worker_threads');
parentPort.on('message', ({ pattern, texts }) => parentPort.postMessage(texts.map((text) => {
  const { indices } = [...text.matchAll(pattern)].at(-1) ?? {};
  return (indices && (indices.length > 1 ? indices.slice(1).find(Boolean) : indices[0])) ?? null;
})));`;

const allowedMilliseconds = 3000;
const idleMilliseconds = 10_000;

/** Runs users' regular expressions on a thread that can be stopped. It takes one call at a time. */
export function patternMatcher(): Services['matchPattern'] {
  let worker: Worker | undefined;
  let idle: NodeJS.Timeout | undefined;
  const stop = () => {
    void worker?.terminate();
    worker = undefined;
  };
  return async (pattern, texts, place) => {
    if (texts.length === 0) return [];
    clearTimeout(idle);
    if (!worker) await once((worker = new Worker(script, { eval: true, execArgv: [] })), 'online');
    worker.ref();
    worker.postMessage({ pattern: compilePattern(pattern), texts });
    try {
      const signal = AbortSignal.timeout(allowedMilliseconds + texts.length);
      const [matches] = (await once(worker, 'message', { signal })) as [([number, number] | null)[]];
      worker.unref();
      idle = setTimeout(stop, idleMilliseconds).unref();
      return matches;
    } catch {
      stop();
      throw inputError(
        place,
        'answer.pattern takes too long on a reply, and was stopped. Simplify it: a repeat inside a repeat, as in (a+)+, is the usual cause. The replies are kept.',
      );
    }
  };
}

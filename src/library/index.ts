import { checkEvaluation } from '../api/evaluate';
import { loadClassifier } from '../api/load';
import { runJson } from '../cli/json';
import { agreedFiles, frozenFile, promptInput } from '../cli/promptInput';
import { TerminalHost } from '../cli/terminalHost';
import type { Work } from '../core/work';
import type * as Public from './types';

export { InputError, RunError } from '../core/diagnostics';

function workOf({ signal = new AbortController().signal, onProgress }: Public.Options): Work {
  return { signal, onActivity: ({ title, share }) => onProgress?.({ title, share }) };
}

export const evaluate: typeof Public.evaluate = async (file, options = {}) => {
  const flags = {
    set: Object.entries(options.set ?? {}).map(([key, value]) => `${key}=${JSON.stringify(value ?? null)}`),
  };
  const input = { ...promptInput(file, flags, true), split: options.test ? ('test' as const) : undefined };
  const host = new TerminalHost(input.file, {
    allowRemote: options.allowRemote,
    agreedFiles: agreedFiles(flags),
  });
  const [runs, faults]: [Public.Run[], unknown[]] = [[], []];
  try {
    const checked = await checkEvaluation({ input, useCache: true }, host, options.signal);
    await checked.run({
      ...workOf(options),
      onRunEnd: (run) => run.ending?.status === 'finished' && runs.push(runJson(run)),
      onFault: (fault) => faults.push(fault),
    });
  } finally {
    host.engine.stop();
  }
  // A study that lacks a run would be taken for whole. Its other runs are stored and cached.
  if (faults.length) throw faults[0];
  return { runs };
};

export const load: typeof Public.load = async <Predicted extends Public.Answer>(
  given: string,
  options: Public.Options = {},
) => {
  const file = frozenFile(given);
  const loaded = await loadClassifier(file, new TerminalHost(file, options), workOf(options));
  const classifier: Public.Classifier = {
    ...loaded.about,
    classify: async (rows, { signal } = {}) => loaded.check(rows)(signal),
    close: () => loaded.close(),
  };
  return classifier as Public.Classifier<Predicted>;
};

import type { RunHeader, RunSummary } from '../results/run';

// Which stored runs are a prompt's history, and which one a new run is compared with.

type Planned = Omit<RunHeader, 'id' | 'model'>;

/** Whether it is of its prompt or study as the file is written, with no `--set`, `--model` or `--limit`. */
export function isAsWritten({ overrides, study }: Pick<RunHeader, 'overrides' | 'study'>): boolean {
  return (study ? (study.flags ?? []) : overrides).length === 0;
}

/** Whether a run can stand for its prompt: it finished, is of the file as written, and its rows were not chosen for being wrong. */
export function isResult({ header, ending }: RunSummary): boolean {
  return ending?.status === 'finished' && !header.study && header.part !== 'mistakes' && isAsWritten(header);
}

/**
 * The results of the same prompt file on the same dataset up to this run, and then this run if it is among `runs`, the
 * oldest first. Samples are only in a sample's.
 */
export function historyOf<R extends RunSummary>(own: Planned & { id?: string }, runs: readonly R[]): R[] {
  const { id, prompt, settings, started, study, part } = own;
  if (study || part === 'mistakes') return [];
  const onFile = runs
    .filter((run) => isResult(run) || (run.header.id === id && run.ending?.status === 'finished'))
    .filter(
      ({ header }) =>
        (part === 'sample' || !header.part) &&
        header.prompt.file === prompt.file &&
        header.settings.data.file === settings.data.file &&
        header.started <= started,
    )
    .sort((a, b) => a.header.started.localeCompare(b.header.started));
  // A prompt can list several parts of one file, and each then has a history of its own.
  const onPart = onFile.filter(({ header }) => datasetKey(header) === datasetKey({ settings }));
  return onPart.some(({ header }) => header.started < started) ? onPart : onFile;
}

export function datasetKey({ settings: { data } }: Pick<RunHeader, 'settings'>): string {
  return JSON.stringify([data.file, data.sheet, data.where, data.label]);
}

/** The run that a finished one is compared with by itself. */
export function lastRunBefore<R extends RunSummary>(header: RunHeader, runs: readonly R[]): R | undefined {
  return historyOf(header, runs).findLast((run) => run.header.id !== header.id);
}

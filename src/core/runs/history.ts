import { isSameDataset } from './listing';
import { isSameText } from './promptRecord';
import { areOnOtherParts, isFinalTest, type RunHeader, type RunSummary } from './run';

// Which stored runs are a prompt's history, and which one a new run is compared with.

type Planned = Omit<RunHeader, 'id' | 'model'>;

/** Whether it is of its prompt or study as the file is written, with no `--set`, `--model` or `--limit`. */
export function isAsWritten({ overrides, study }: Pick<RunHeader, 'overrides' | 'study'>): boolean {
  return (study ? (study.flags ?? []) : overrides).length === 0;
}

/** Whether a run can stand for its prompt: it finished, is of the file as written, and its rows were not chosen for being wrong. */
export function isResult({ header, ending }: RunSummary): boolean {
  return (
    ending?.status === 'finished' && !header.study && header.subset !== 'mistakes' && isAsWritten(header)
  );
}

/**
 * The results of the same prompt file on the same dataset and part up to this run, and then this run if it is among `runs`, the
 * oldest first. Samples are only in a sample's.
 */
export function historyOf<R extends RunSummary>(own: Planned & { id?: string }, runs: readonly R[]): R[] {
  const { id, prompt, settings, started, study, subset } = own;
  if (study || subset === 'mistakes') return [];
  const onFile = runs
    .filter((run) => isResult(run) || (run.header.id === id && run.ending?.status === 'finished'))
    .filter(
      ({ header }) =>
        (subset === 'sample' || !header.subset) &&
        isOnSamePart(header, own) &&
        header.prompt.file === prompt.file &&
        header.settings.data.file === settings.data.file &&
        header.started <= started,
    )
    .sort((a, b) => a.header.started.localeCompare(b.header.started));
  const onDataset = onFile.filter(({ header }) => isSameDataset(header, own));
  if (onDataset.some(({ header }) => header.started < started)) return onDataset;
  return onFile.filter((run) => onDataset.includes(run) || wasEditedInto(run.header, own));
}

/** A run on all rows can stand beside one on the part that is worked with, but never beside the final test. */
function isOnSamePart(first: Planned, second: Planned): boolean {
  if (first.split && second.split) return !areOnOtherParts(first, second);
  return !isFinalTest(first) && !isFinalTest(second);
}

/** Whether one dataset became the other, as by an edit of `where`. Parts of a file that are listed side by side never do. */
function wasEditedInto(earlier: Planned, later: Planned): boolean {
  if (earlier.listing?.differsIn || later.listing?.differsIn) return false;
  // Runs of the first release have no listing. If the prompt is the same, it must have listed both.
  return earlier.prompt.text !== later.prompt.text || !isAsWritten(later);
}

/** The run that a finished one is compared with by itself. */
export function lastRunBefore<R extends RunSummary>(header: RunHeader, runs: readonly R[]): R | undefined {
  return historyOf(header, runs).findLast((run) => run.header.id !== header.id);
}

/** Of one prompt's runs, the newest first: the last result on each of its datasets, and then each final test of that prompt. */
export function lastResults<R extends RunSummary>(runs: readonly R[]): R[] {
  const results = runs.filter((run) => isResult(run) && !run.header.ownData);
  const [tests, working] = [true, false].map((isTest) =>
    lastOnEachDataset(results.filter(({ header }) => isFinalTest(header) === isTest)),
  ) as [R[], R[]];
  return [...working, ...tests.filter(({ header }) => isSameText(header.prompt, results[0]!.header.prompt))];
}

/** In the prompt's order. */
function lastOnEachDataset<R extends RunSummary>(results: readonly R[]): R[] {
  const newest = results[0]?.header;
  const last: R[] = [];
  for (const run of results) {
    const { header } = run;
    if (last.some((one) => isSameDataset(one.header, header))) continue;
    // An evaluation that was cancelled leaves its later datasets with the results of an earlier one.
    const index = header.listing?.index ?? 0;
    const fillsGap =
      newest!.listing !== undefined &&
      index < newest!.listing.of &&
      !last.some((one) => (one.header.listing?.index ?? 0) === index);
    if (header.prompt.text === newest!.prompt.text || fillsGap) last.push(run);
  }
  return last.reverse().sort((a, b) => (a.header.listing?.index ?? 0) - (b.header.listing?.index ?? 0));
}

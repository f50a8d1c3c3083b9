import { groupBy } from '../../core/counting';
import { count } from '../../core/format';
import type { StudyMark } from '../../core/runs/run';
import { isFailure } from '../../core/studies/failures';
import type { StudyBookmark } from '../../core/studies/page';
import type { ListedRun } from './runCatalog';

/** The runs of one evaluation of a study, in their order. */
export interface StudyRuns {
  /** That of its last run. */
  mark: StudyMark;
  bookmark: StudyBookmark;
  started: string;
  runs: ListedRun[];
}

/** In the order of `runs`. */
export function studiesAmong(runs: ListedRun[]): StudyRuns[] {
  const groups = groupBy(
    runs.filter(({ header }) => header.study),
    ({ header }) => header.study!.id,
  );
  return [...groups].map(([studyId, own]) => {
    own.sort((a, b) => a.header.study!.index - b.header.study!.index);
    const { store, header } = own[0]!;
    return {
      mark: own.at(-1)!.header.study!,
      bookmark: { store, studyId },
      started: header.started,
      runs: own,
    };
  });
}

export function describeStudyRuns({ mark, runs }: StudyRuns): string {
  const finished = runs.filter(({ ending }) => ending?.status === 'finished').length;
  const failed = runs.filter(isFailure).length;
  return finished < mark.runs
    ? `${count(finished)} of ${count(mark.runs, 'run')} finished${failed ? `, ${count(failed)} failed` : ''}`
    : `Results of ${count(finished, 'run')}`;
}

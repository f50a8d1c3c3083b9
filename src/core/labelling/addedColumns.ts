import type { Asking } from '../predictors/kinds/predictorFor';
import { taskFor } from '../tasks/kinds/taskFor';
import { nothing } from '../tasks/readings';
import type { Reading } from '../tasks/task';

export interface AddedColumn {
  name: string;
  /** Its cells are JSON. A text that `valueOf` gives is then JSON already. */
  isJson?: boolean;
  valueOf: (result: { reading: Reading; failure: string }) => string | number | boolean | null | undefined;
}

/** What is told of each row, in a labelled file and by a loaded classifier. */
export function addedColumnsOf({ prompt, answer }: Asking, hasFailures: boolean): AddedColumn[] {
  const [task, { task: kind, fields = [] }] = [taskFor(prompt), prompt];
  const isJson = kind === 'multiple' || kind === 'fields';
  const lists = fields.flatMap(({ name, task: own }) => (own === 'multiple' ? `predicted_${name}` : []));
  // A deferred row has no prediction, so that nothing takes its guess for one.
  const deferring: AddedColumn[] = [
    { name: 'deferred', isJson: true, valueOf: ({ reading }) => reading.guess !== undefined },
    { name: 'guess', isJson, valueOf: ({ reading }) => reading.guess },
  ];
  return [
    { name: 'predicted', isJson, valueOf: ({ reading }) => reading.predicted },
    { name: 'confidence', isJson: true, valueOf: ({ reading }) => reading.confidence },
    ...Object.keys(task.extrasOf(nothing)).map((name): AddedColumn => ({
      name,
      isJson: name === 'expectedGrade' || lists.includes(name),
      valueOf: ({ reading }) => task.extrasOf(reading)[name],
    })),
    ...(answer.unsure === undefined ? [] : deferring),
    ...(hasFailures ? [{ name: 'failure', valueOf: ({ failure }) => failure } satisfies AddedColumn] : []),
  ];
}

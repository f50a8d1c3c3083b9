import { judgedIn } from '../tasks/fields/parts';
import { taskFor } from '../tasks/kinds/taskFor';
import { errorsIn } from '../tasks/multiple/figures';
import type { Judgement, TaskShape } from '../tasks/task';

/** Which parts of a wrong prediction are wrong. Undefined where it has only one. */
export function describeFaults({ task, fields }: TaskShape, one: Judgement): string | undefined {
  if (one.outcome !== 'wrong') return undefined;
  if (task === 'multiple') {
    const { missed, added } = errorsIn(one.gold, one.predicted);
    return Object.entries({ missing: missed, extra: added })
      .flatMap(([kind, names]) => (names.length ? `${kind} ${names.join(', ')}` : []))
      .join('; ');
  }
  return fields
    ?.flatMap((field) => {
      const { outcome } = field.columns.length
        ? judgedIn({ field, task: taskFor(field) }, one)
        : { outcome: 'right' };
      return outcome === 'right' ? [] : `${field.name} is ${outcome}`;
    })
    .join(', ');
}

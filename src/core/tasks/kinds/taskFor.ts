import type { SingleLabelFigures } from '../single/figures';
import { singleLabelTask } from '../single/singleLabelTask';
import type { Task, TaskSettings } from '../task';

/** The figures of any task. */
export type Figures = SingleLabelFigures;

/** The one place that knows the kinds of task. */
export function taskFor(settings: TaskSettings): Task<Figures> {
  return singleLabelTask(settings);
}

import { withDeferring } from '../deferring';
import { fieldsTask } from '../fields/fieldsTask';
import { gradedTask } from '../graded/gradedTask';
import { multipleLabelsTask } from '../multiple/multipleLabelsTask';
import { singleLabelTask } from '../single/singleLabelTask';
import { hasOneLabel, type Task, type TaskSettings, type TaskShape } from '../task';
import { textTask } from '../text/textTask';
import type { TaskName } from '../values';

// The one place that knows the kinds of task.

const kinds: Record<TaskName, (settings: TaskSettings) => Task> = {
  single: singleLabelTask,
  graded: gradedTask,
  multiple: multipleLabelsTask,
  text: textTask,
  fields: (settings) => fieldsTask(settings, taskFor),
};

export function taskFor(settings: TaskSettings): Task {
  return withDeferring(kinds[settings.task ?? 'single'](settings));
}

/** Equal for two tasks whose answers can be judged side by side. */
export function taskKey({ task, fields }: TaskShape): string {
  const judged = fields
    ?.filter(({ columns }) => columns.length)
    .map((field) => `${field.name} ${taskKey(field)}`);
  return hasOneLabel({ task }) ? '' : JSON.stringify([task, judged?.sort()]);
}

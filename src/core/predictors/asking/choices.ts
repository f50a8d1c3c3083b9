import { inputError, type Place } from '../../diagnostics';
import { quote } from '../../names';
import { taskFor } from '../../tasks/kinds/taskFor';
import type { Choices, TaskShape } from '../../tasks/task';

/** For a predictor that learns from labelled rows. `place` is the setting that asks for it. */
export function requireChoices(shape: TaskShape, place: Place | undefined): Choices {
  const choices = taskFor(shape).choices();
  if (choices) return choices;
  const field = shape.fields?.find(({ task, columns }) => task === 'text' && columns.length);
  throw inputError(
    place,
    `A classifier that learns from labelled rows can only choose among labels, and ${field ? `the field ${quote(field.name)} is` : 'the answer is'} free text. Use a chat model without learn, and show it examples.`,
  );
}

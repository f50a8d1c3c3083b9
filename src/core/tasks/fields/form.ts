import type { FormField } from '../../models/answer';
import type { Field } from '../task';
import { setIn } from '../values';

const isNumeral = (answer: string) => /^-?(?:0|[1-9]\d*)(?:\.\d+)?$/.test(answer);
const isTruth = (answer: string) => answer === 'true' || answer === 'false';

/** Numbers and truth values go without quotes, unless a schema says that they are text. */
export function formFieldOf({ name, task, labels, type }: Field): FormField {
  if (task === 'text') return type === 'number' ? { name, isNumber: true } : { name };
  const answers = labels.map((label) => label.answers[0]!);
  const choices =
    type !== 'string' && (answers.every(isNumeral) || answers.every(isTruth))
      ? answers
      : answers.map((answer) => JSON.stringify(answer));
  return task === 'multiple' ? { name, choices, isList: true } : { name, choices };
}

/** As a reply that is held to the form is written. `shown` is a text field's value as examples show it. */
export function entryText(field: Field, gold: string, shown: string): string {
  const { choices, isList, isNumber } = formFieldOf(field);
  const chosen = (names: string[]) =>
    choices!.filter((_, i) => names.includes(field.labels[i]!.name)).join(', ');
  const text = gold === '' ? 'null' : isNumber && isNumeral(shown) ? shown : JSON.stringify(shown);
  return `${JSON.stringify(field.name)}: ${isList ? `[${chosen(setIn(gold))}]` : choices ? chosen([gold]) : text}`;
}

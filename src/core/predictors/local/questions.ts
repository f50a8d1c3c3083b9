import { labelMatcher } from '../../data/labels';
import { InputError, inputError } from '../../diagnostics';
import type { LocalModel } from '../../models/ports';
import { quoteAll } from '../../names';
import { examplesShownTo, messagesFor } from '../../prompt/boundPrompt';
import { taskFor } from '../../tasks/kinds/taskFor';
import type { Questions } from '../asking/scored';
import type { PredictorPlan } from '../predictor';

/** `classes` are a classifier's own labels. Throws if the plan does not suit this kind of model. */
export function questionsFor(
  { prompt, columns, chatProblems, model, answer }: PredictorPlan<LocalModel>,
  classes?: string[],
): Questions {
  if (!classes) {
    if (chatProblems.length) throw new InputError(chatProblems);
    return {
      questionOf(row) {
        const examples = examplesShownTo(prompt, row);
        return { messages: messagesFor(prompt, row, examples), examples };
      },
      answers: taskFor(prompt).candidates(),
      ...(answer.onlyLikeliest && { onlyLikeliest: true }),
    };
  }

  const { textColumns, labels } = prompt;
  if (textColumns.length > 2) {
    const names = quoteAll(textColumns.map((column) => columns[column]!));
    throw inputError(
      model.place,
      `A classifier reads one text or a pair, not the columns ${names}. Set data.text.`,
    );
  }
  const match = labelMatcher(labels);
  if (!classes.some((name) => match(name) !== undefined)) {
    throw inputError(
      model.place,
      `None of the classifier's labels (${quoteAll(classes)}) matches one of yours. Map them, as in "labels: { ${labels[0]!.name}: ${classes[0]!} }".`,
    );
  }
  return {
    questionOf: ({ cells }) => ({
      messages: textColumns.map((column) => ({ role: 'user', content: cells[column]! })),
    }),
    answers: [],
  };
}

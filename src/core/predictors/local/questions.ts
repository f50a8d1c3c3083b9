import { labelMatcher } from '../../data/labels';
import { InputError, inputError } from '../../diagnostics';
import type { LocalModel } from '../../models/ports';
import { quoteAll } from '../../names';
import { examplesShownTo, messagesFor } from '../../prompt/boundPrompt';
import { taskFor } from '../../tasks/kinds/taskFor';
import { hasOneLabel } from '../../tasks/task';
import type { ReasoningOf } from '../asking/reasoned';
import type { Questions } from '../asking/scored';
import type { PredictorPlan } from '../predictor';

/** `classes` are a classifier's own labels. Throws if the plan does not suit this kind of model. */
export function questionsFor(
  { prompt, columns, chatProblems, model, answer }: PredictorPlan<LocalModel>,
  classes?: string[],
  reasoningOf?: ReasoningOf,
): Questions {
  if (!classes) {
    if (chatProblems.length) throw new InputError(chatProblems);
    const scoring = taskFor(prompt).scoring?.() ?? { answers: [] };
    const cued = answer.reason &&
      !scoring.leads && { leads: ['Answer:'], answers: scoring.answers.map((one) => ` ${one}`) };
    return {
      questionOf(row) {
        const [examples, reasoning] = [examplesShownTo(prompt, row), reasoningOf?.(row)];
        const begun = reasoning ? [{ role: 'assistant' as const, content: `${reasoning}\n\n` }] : [];
        return { messages: [...messagesFor(prompt, row, examples), ...begun], examples };
      },
      ...scoring,
      ...cued,
      ...(answer.onlyLikeliest && { onlyLikeliest: true }),
    };
  }

  if (!hasOneLabel(prompt) || answer.reason)
    throw inputError(
      model.place,
      `This model is a classifier, which gives one label a row and writes nothing. Name a chat model${answer.reason ? ', or remove answer.reason' : ''}.`,
    );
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

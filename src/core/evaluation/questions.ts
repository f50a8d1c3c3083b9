import type { LabelledRow } from '../data/dataset';
import { labelMatcher } from '../data/labels';
import { InputError, inputError } from '../diagnostics';
import { quoteAll } from '../names';
import { messagesFor } from '../prompt/boundPrompt';
import type { Message } from '../template/messages';
import type { Plan } from './plan';
import type { LocalModel } from './ports';

/** What a model is asked about a row, and the candidate answers, which a classifier brings itself. */
export interface Questions {
  messagesOf: (row: LabelledRow) => Message[];
  answers: string[];
}

/** `classes` are a classifier's own labels. Throws if the plan does not suit this kind of model. */
export function questionsFor(
  { prompt, header, chatProblems }: Plan,
  model: LocalModel,
  classes?: string[],
): Questions {
  if (!classes) {
    if (chatProblems.length) throw new InputError(chatProblems);
    return {
      messagesOf: (row) => messagesFor(prompt, row),
      answers: prompt.labels.flatMap(({ answers }) => answers),
    };
  }

  const { textColumns, labels } = prompt;
  if (textColumns.length > 2) {
    const columns = quoteAll(textColumns.map((column) => header.columns[column]!));
    throw inputError(
      model.place,
      `A classifier reads one text or a pair, not the columns ${columns}. Set data.text.`,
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
    messagesOf: ({ cells }) => textColumns.map((column) => ({ role: 'user', content: cells[column]! })),
    answers: [],
  };
}

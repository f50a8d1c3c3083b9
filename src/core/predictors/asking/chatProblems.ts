import { contentColumns } from '../../data/dataset';
import { error, wholeLine, type Diagnostic } from '../../diagnostics';
import { quote } from '../../names';
import { messagesFor } from '../../prompt/boundPrompt';
import { placeOf } from '../../source';
import { hasOneLabel } from '../../tasks/task';
import type { PredictorInput } from '../predictor';

/** With a chat model, these prompts would run, and give a figure that means nothing. */
export function chatProblemsOf({
  prompt: file,
  read,
  layout,
  bound: prompt,
  rows,
}: PredictorInput): Diagnostic[] {
  const { source, templateFile } = prompt;
  const bodyStart = templateFile ? 0 : file.bodyStart;
  const notes = [...file.notes, ...(templateFile?.notes ?? [])];
  const problems = [
    ...notes.map(({ place, message, detail }) => error(place, message, detail)),
    ...prompt.parameters.problems,
  ];
  if (hasOneLabel(prompt) && prompt.labels.length < 2) {
    problems.push(
      error(read.placeOf('labels'), 'With one label, every answer is right. List two or more under labels.'),
    );
  }
  if (prompt.bindings.columnsRead.length === 0) {
    const columns = contentColumns(layout).map((index) => layout.columns[index]!);
    const column = columns[0] ?? 'text';
    const isFormat = templateFile?.passages.some(({ syntax }) => syntax === 'format');
    const variable = isFormat ? `{${column}}` : `{{ row[${quote(column)}] }}`;
    const remedy = read.settings.answer?.rowsPerRequest
      ? `Loop over them, as in {% for item in rows %}{{ item[${quote(column)}] }}{% endfor %}.`
      : `Add a column, as in ${variable}, or for a classifier set data.text.`;
    const message = `The prompt reads nothing from the row, so every row would get the same answer. ${remedy}`;
    problems.push(
      error(placeOf(source, { start: bodyStart, end: source.text.length }), message, {
        code: 'readsNothing',
        columns,
        hasRows: read.settings.answer?.rowsPerRequest !== undefined,
      }),
    );
  }
  // The nearest examples are not known yet, so any stand in.
  const examples =
    prompt.examples?.settings.pick === 'nearest' ? prompt.examples.candidates.flat().slice(0, 1) : undefined;
  if (messagesFor(prompt, rows[0]!, examples).at(-1)?.role === 'assistant') {
    const message =
      'The prompt ends with an assistant turn, so the answer would be a second one. End it with a user turn.';
    problems.push(error(wholeLine(source.file, source.text.trimEnd().split('\n').length), message));
  }
  return problems;
}

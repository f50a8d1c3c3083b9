import type { Row } from '../data/dataset';
import type { Files } from '../data/files';
import { cleanRows } from '../data/text';
import { inputError, wholeLine } from '../diagnostics';
import type { Classifying } from '../labelling/classify';
import { quote } from '../names';
import { normalizeLineEnds } from '../source';
import { jsonIn } from '../tasks/values';
import { readFrozen } from './file';
import type { Frozen } from './format';
import { plannedModelOf } from './models';
import { boundPromptOf } from './template';

/** Reads a frozen file, and gives what labels rows with it. No model is touched. */
export function thaw(file: string, text: string, files: Files): { frozen: Frozen; plan: Classifying } {
  const frozen = readFrozen(file, text);
  const { model, fitted, embeddingRevision, answer, data } = frozen;
  const typicalRows = frozen.typicalRows.map((cells, i) => ({ id: '', index: -1 - i, line: 0, cells }));
  const plan: Classifying = {
    model: plannedModelOf(file, frozen, typicalRows, files),
    answer,
    prompt: boundPromptOf(file, frozen),
    columns: data.columns,
    chatProblems: [],
    frozen: {
      fitted,
      typicalRows,
      embeddingRevision,
      ...(model.kind === 'local' && { revision: model.revision }),
      ...(model.kind === 'server' && { reportedModels: model.reportedModels }),
    },
  };
  return { frozen, plan };
}

/** Rows as the prompt was measured on them, and cleaned. Each record has a cell for each of the `inputs`, in their order. */
export function inFrozenLayout(
  { inputs, data, examples }: Frozen,
  records: { line: number; cells: string[] }[],
  file: string,
): Row[] {
  const sources = data.columns.map((name) => inputs.indexOf(name));
  const rows = records.map(({ line, cells: given }, index) => {
    const cells = sources.map((source) => normalizeLineEnds(given[source] ?? ''));
    const odd = data.lists.find((column) => cells[column] && !Array.isArray(jsonIn(cells[column])));
    if (odd === undefined) return { id: '', index, line, cells };
    throw inputError(
      wholeLine(file, line),
      `The prompt reads ${quote(data.columns[odd]!)} as a list, and this row has none there. Write it as in ["a", "b"].`,
    );
  });
  return cleanRows(rows, data.text, data.clean, examples?.clean);
}

import { sum } from 'd3-array';
import type { Row } from '../data/dataset';
import { memory } from '../data/remembered';
import { whereIn } from '../data/table';
import { hint, warning, type Diagnostic, type Place } from '../diagnostics';
import { baseName, count } from '../format';
import type { Plan } from '../plans/plan';
import { checkpointOf } from '../predictors/kinds/predictorFor';
import { messagesFor, turnsFor, type BoundPrompt } from '../prompt/boundPrompt';
import { rowNamesIn } from '../prompt/exampleLoop';
import { placeOf } from '../source';
import { taskFor } from '../tasks/kinds/taskFor';
import { estimateTokens, type TokenCounts, type TokenRequest } from './tokens';

// The diagnostics that take a tokenizer: rows that are too long, and fixed text that every row pays for.

/** Plain data, so that it can cross from a worker. */
export interface LengthCheck {
  request: TokenRequest;
  dataFile: string;
  /** Of the rows behind the request's prompts. */
  lines: number[];
  /** The request's first text is the fixed text. */
  late?: { place: Place; rowNames: string[] };
}

const mostRows = 20;
// Tokenizing more would not keep up with typing.
const mostCharacters = 200_000;
// A short cue after the row, such as "Answer:", is worth what it costs.
const leastLateTokens = 20;
const marker = '\uE000';
const longest = memory();

/** Undefined unless the model runs on this machine. */
export function lengthCheckFor(plan: Plan): LengthCheck | undefined {
  const { prompt, rows, answer, chatProblems } = plan;
  const model = checkpointOf(plan);
  if (!model) return undefined;
  const columns = [...new Set([...prompt.bindings.columnsRead, ...prompt.textColumns])];
  const sizeOf = ({ cells }: Row) => sum(columns, (column) => cells[column]!.length);
  const candidates = longest(rows, columns, () =>
    rows
      .map((row) => ({ row, size: sizeOf(row) }))
      .sort((a, b) => b.size - a.size)
      .slice(0, mostRows),
  );
  let characters = 0;
  const chosen = candidates
    .filter(({ size }, i) => (characters += size) <= mostCharacters || i === 0)
    .map(({ row }) => ({
      ...row,
      cells: row.cells.map((cell) => (cell.startsWith('[') ? cell : cell.slice(0, mostCharacters))),
    }));
  const isChat = chatProblems.length === 0;
  const late = isChat ? lateTextIn(prompt, rows[0]!) : undefined;
  return {
    request: {
      model,
      prompts: isChat ? chosen.map((row) => messagesFor(prompt, row)) : [],
      inputs: chosen.map(({ cells }) => prompt.textColumns.map((column) => cells[column]!)),
      texts: late ? [late.text] : [],
      answers: taskFor(prompt).scoring?.().answers ?? [],
      maxTokens: answer.generate?.decoding.maxTokens,
      thinking: answer.generate?.decoding.thinking,
    },
    dataFile: prompt.dataFile,
    lines: chosen.map(({ line }) => line),
    late,
  };
}

/** What is the same for every row, and comes after something that is not. */
function lateTextIn(prompt: BoundPrompt, row: Row) {
  const probe = { ...row, cells: row.cells.map((cell) => (cell.startsWith('[') ? cell : marker)) };
  const pieces = turnsFor(prompt, probe, prompt.examples?.chosen ?? []).flatMap((turn) => turn.pieces);
  const first = pieces.findIndex(({ text }) => text.includes(marker));
  const after = pieces.slice(first).filter(({ text }) => !text.includes(marker));
  const spans = after.flatMap(({ text, span }) => (text.trim() && span) || []);
  if (first < 0 || spans.length === 0) return undefined;
  const { source } = prompt;
  const span = spans.reduce((all, one) => ({
    start: Math.min(all.start, one.start),
    end: Math.max(all.end, one.end),
  }));
  const written = source.text.slice(span.start, span.end);
  return {
    text: after.map(({ text }) => text).join(''),
    place: placeOf(source, {
      start: span.end - written.trimStart().length,
      end: span.start + written.trimEnd().length,
    }),
    rowNames: rowNamesIn(prompt.bindings),
  };
}

export function lengthDiagnostics(
  { request, dataFile, lines, late }: LengthCheck,
  counts: TokenCounts | undefined,
): Diagnostic[] {
  const diagnostics: Diagnostic[] = [];
  const tooLong =
    counts?.prompts.flatMap((tokens, i) => (tokens > counts.room ? { tokens, line: lines[i]! } : [])) ?? [];
  if (counts && tooLong[0]) {
    const others = tooLong.length > 1 ? ` So will at least ${count(tooLong.length - 1, 'other')}.` : '';
    const index = lines.indexOf(tooLong[0].line);
    const isCut =
      counts.partlyCounted?.includes(index) ||
      request.inputs[index]!.some(({ length }) => length === mostCharacters);
    diagnostics.push(
      warning(
        request.model.place,
        `The row on ${whereIn(dataFile, tooLong[0].line)} of ${baseName(dataFile)} will fail: it comes to ${isCut ? 'over ' : ''}${count(tooLong[0].tokens, 'token')}, and this model has room for ${count(Math.max(0, counts.room))}.${others} Shorten the prompt or the rows, or choose a model with a longer context.`,
      ),
    );
  }
  const tokens = late && !counts?.isClassifier ? (counts?.texts[0] ?? estimateTokens(request.texts[0]!)) : 0;
  if (late && tokens >= leastLateTokens)
    diagnostics.push(
      hint(
        late.place,
        `Fixed text after the row's first variable is computed again for every row, and this costs ${counts ? '' : 'about '}${count(tokens, 'token')} each time. If you move it before the row, it is computed only once.`,
        { code: 'lateText', rowNames: late.rowNames },
      ),
    );
  return diagnostics;
}

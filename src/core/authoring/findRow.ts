import type { Row } from '../data/dataset';
import type { Files } from '../data/files';
import { ranked } from '../data/order';
import { diagnosticsIn, inputError, type Diagnostic } from '../diagnostics';
import { baseName, count } from '../format';
import { datasetsIn } from '../gold/opened';
import { selectRows } from '../parts/prepare';
import { bindToDataset } from '../plans/bind';
import { readPrompt, type PromptInput } from '../plans/plan';
import { typicalPromptCount } from '../predictors/asking/loading';
import { planPredictor, type Asking } from '../predictors/kinds/predictorFor';
import type { BoundPrompt } from '../prompt/boundPrompt';
import { describeDataset, listingOf } from '../runs/listing';
import type { DatasetSettings } from '../settings/datasetSchema';

/** Of the rows that pass `where`. A number counts from 1. */
export interface RowAddress {
  number: number;
  /** Wins over the number while there is such a row. */
  id?: string;
  /** The dataset's file. By default, the first. */
  file?: string;
  /** The dataset's place in the prompt's list, from 0, which tells two parts of one file apart. */
  dataset?: number;
}

/** One row, and all that showing and asking it takes. Plain data, so that it can cross from a worker. */
export interface FoundRow {
  name: string;
  prompt: BoundPrompt;
  data: DatasetSettings;
  /** The names of all the prompt's datasets, and which of them `data` is. */
  datasets: { names: string[]; index: number };
  row: Row;
  number: number;
  total: number;
  gold?: string;
  isEvaluated: boolean;
  /** The rows in its prompt, which is itself alone unless they go in lists. */
  asked: Row[];
  /** The first of a run, which the engine finds the shared part in. */
  typicalRows: Row[];
  /** Absent if the model cannot be asked, and `problems` says why. */
  asking?: Asking;
  problems: Diagnostic[];
}

/** The first dataset's `number`th row, with the next ones if they share a prompt. */
export async function rowsAt(
  input: PromptInput,
  number: number,
  files: Files,
): Promise<{ prompt: BoundPrompt; rows: Row[] }> {
  const { prompt, read } = readPrompt(input);
  const { data, prepared, prompt: bound } = await bindToDataset(prompt, read, 0, files, false);
  const asked = prepared.cleaned.slice(number - 1, number - 1 + (read.settings.answer?.rowsPerRequest ?? 1));
  if (number > 0 && asked.length) return { prompt: bound, rows: asked };
  const rows = count(prepared.cleaned.length, 'row') + (data.settings.where ? ' that pass data.where' : '');
  throw inputError(
    undefined,
    `There is no row ${number}: ${baseName(data.dataset.file)} has ${rows}, counted from 1.`,
  );
}

/** The list may have been edited since the choice, so its file counts for more than its place. */
function indexChosen(listed: DatasetSettings[], { file, dataset = 0 }: RowAddress): number {
  const candidates = [dataset, ...listed.keys()].filter((i) => listed[i]);
  return candidates.find((i) => listed[i]!.file === file) ?? candidates[0]!;
}

/** A number past either end gives the row at that end. */
export async function findRow(
  { input, choice }: { input: PromptInput; choice: RowAddress },
  files: Files,
): Promise<FoundRow> {
  const { prompt, read } = readPrompt(input);
  const listed = datasetsIn(read, files);
  const index = indexChosen(listed, choice);
  const { data, prepared, pool, lessons, prompt: bound } = await bindToDataset(prompt, read, index, files);
  const { cleaned, labelled } = prepared;
  const number =
    cleaned.findIndex(({ id }) => id === choice.id) + 1 ||
    Math.max(1, Math.min(choice.number, cleaned.length));
  const row = cleaned[number - 1]!;

  const { rows } = selectRows(data, prepared);
  const order = ranked(rows, 'order');
  const size = read.settings.answer?.rowsPerRequest ?? 1;
  const place = order.findIndex(({ id }) => id === row.id);
  const first = place - (place % size);
  const found: FoundRow = {
    name: prompt.name,
    prompt: bound,
    data: data.settings,
    datasets: {
      names: listed.map((one, i) =>
        describeDataset({ settings: { data: one }, listing: listingOf(listed, i) }),
      ),
      index,
    },
    row,
    number,
    total: cleaned.length,
    gold: labelled.find(({ id }) => id === row.id)?.gold,
    isEvaluated: place >= 0,
    asked: place < 0 ? cleaned.slice(number - 1, number - 1 + size) : order.slice(first, first + size),
    typicalRows: (order.length ? order : cleaned).slice(0, typicalPromptCount * size),
    problems: [],
  };
  try {
    const measured = { rows: rows.length ? rows : [row], isMeasured: true };
    found.asking = planPredictor(
      { prompt, read, layout: data.dataset, bound, pool, lessons, ...measured },
      files,
    ).asking;
  } catch (thrown) {
    found.problems = diagnosticsIn(thrown);
  }
  return found;
}

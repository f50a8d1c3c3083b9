import type { LabelledRow, Row } from '../data/dataset';
import { whereIn } from '../data/table';
import { textKeyOf } from '../data/text';
import { inputError, wholeLine } from '../diagnostics';
import { examplesFor, type ExampleSource } from '../examples/examples';
import { baseName } from '../format';
import { placeOf, type Source } from '../source';
import type { TaskShape } from '../tasks/task';
import { messageOfTurn, toTurns, type Message, type Turn } from '../template/messages';
import { render } from '../template/render';
import { TemplateError, type TemplateNode } from '../template/syntax';
import type { OwnParameters } from './parameters';
import { variablesFor } from './rowValues';
import type { TemplateFile } from './templateFile/withTemplateFile';
import type { Bindings } from './variables';

/** A template tied to one dataset. Plain data, so that it can cross from a worker. */
export interface BoundPrompt extends TaskShape {
  /** The file that has the settings. */
  file: string;
  /** The file that has the template, which with `templateFile` is the application's. */
  source: Source;
  templateFile?: TemplateFile;
  template: TemplateNode[];
  bindings: Bindings;
  /** Its answers are scored, and not generated. */
  isScored: boolean;
  textColumns: number[];
  /** No setting or template says which columns are the text, and none plainly is. */
  isTextUnclear?: boolean;
  examples?: ExampleSource;
  dataFile: string;
  parameters: OwnParameters;
  /** The files whose text goes into its messages. */
  sentFiles: string[];
  /** What `data.label` names, under which a reply may give its answer. */
  goldNames: string[];
  /** `dataFile` is not the prompt's own, on which the template works. So where it fails, the row is at fault. */
  fitsOwnData?: boolean;
}

export function examplesShownTo({ examples, textColumns }: BoundPrompt, ...rows: Row[]): LabelledRow[] {
  return examples
    ? examplesFor(
        examples,
        rows.map((row) => textKeyOf(row, textColumns)),
      )
    : [];
}

/** `asked` is one row, or the rows of a list. */
export function messagesFor(prompt: BoundPrompt, asked: Row | Row[], shown?: LabelledRow[]): Message[] {
  return turnsFor(prompt, asked, shown).map(messageOfTurn);
}

export function turnsFor(prompt: BoundPrompt, asked: Row | Row[], shown?: LabelledRow[]): Turn[] {
  const rows = [asked].flat();
  try {
    const variables = variablesFor(prompt.bindings, prompt, rows, shown ?? examplesShownTo(prompt, ...rows));
    const turns = toTurns(render(prompt.template, variables, prompt.bindings.defaults));
    // An empty assistant turn at the end only marks where the answer goes.
    const last = turns.at(-1);
    return last?.role === 'assistant' && messageOfTurn(last).content.trim() === ''
      ? turns.slice(0, -1)
      : turns;
  } catch (error) {
    if (!(error instanceof TemplateError)) throw error;
    const place = placeOf(prompt.source, error.span);
    if (prompt.fitsOwnData)
      throw inputError(
        wholeLine(prompt.dataFile, rows[0]!.line),
        `This row does not fit line ${place.line} of ${baseName(place.file)}. ${error.message} Correct the row.`,
      );
    throw inputError(place, `${error.message} (For the row on ${whereIn(prompt.dataFile, rows[0]!.line)}.)`);
  }
}

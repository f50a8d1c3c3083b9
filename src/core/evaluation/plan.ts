import type { LabelledRow } from '../data/dataset';
import { requireLabel } from '../data/labels';
import { ranked } from '../data/sample';
import { textOf } from '../data/text';
import { diagnosticsIn, distinct, InputError, inputError, isError, type Diagnostic } from '../diagnostics';
import { baseName, count } from '../format';
import { parsePrompt, type Prompt } from '../prompt/prompty';
import type { RunHeader } from '../results/run';
import { overrideText, type Override } from '../settings/overrides';
import { readSettings, type ReadSettings } from '../settings/read';
import { bindToDataset, fingerprintOf } from './bind';
import { planAsking, type Asking } from './planModel';
import { planWarnings } from './planWarnings';
import type { Files } from './ports';
import { goldNames, selectRows } from './prepare';

export interface PromptInput {
  file: string;
  text: string;
  overrides: Override[];
}

/** One run, checked and ready to start. Plain data, so that it can cross from a worker. */
export interface Plan extends Asking {
  header: Omit<RunHeader, 'id' | 'started' | 'model'>;
  /** In the order of evaluation, which is seeded, so that any part of a run is a fair sample. */
  rows: LabelledRow[];
}

const longestExampleText = 200;

/** A plan for each dataset, or none if any diagnostic is an error. No model is touched. */
export async function planRuns(
  input: PromptInput,
  files: Files,
): Promise<{ plans: Plan[]; diagnostics: Diagnostic[] }> {
  try {
    const { prompt, read } = readPrompt(input);
    const runs = [];
    for (const index of read.settings.data.keys()) runs.push(await planRun(prompt, read, index, files));
    return {
      plans: runs.map(({ plan }) => plan),
      diagnostics: distinct(runs.flatMap(({ warnings }) => warnings)),
    };
  } catch (thrown) {
    return { plans: [], diagnostics: diagnosticsIn(thrown) };
  }
}

export function readPrompt({ file, text, overrides }: PromptInput) {
  const { prompt, diagnostics } = parsePrompt(file, text);
  if (diagnostics.some(isError)) throw new InputError(diagnostics);
  return { prompt, read: readSettings(prompt.settings, overrides) };
}

export async function planRun(prompt: Prompt, read: ReadSettings, index: number, files: Files) {
  const bound = await bindToDataset(prompt, read, index, files);
  const { data, prepared, pool } = bound;
  const { dataset } = data;
  const { labels, textColumns, examples } = bound.prompt;
  if (prepared.labelled.length === 0) {
    const ties = prepared.tied.length ? `, once ${count(prepared.tied.length, 'tie')} are left out` : '';
    throw inputError(
      data.placeOf('label'),
      `No row of ${baseName(dataset.file)} has a gold label in the column ${goldNames(dataset)}${ties}. Label some rows, or set data.label.`,
    );
  }
  const { rows, counts } = selectRows(data, prepared);
  const input = { prompt, read, layout: dataset, bound: bound.prompt, pool, rows, isMeasured: true };
  const { asking, warnings: more } = planAsking(input, files);
  const warnings = [...planWarnings(bound, read, rows), ...more];
  const { positive } = read.settings;
  const header: Plan['header'] = {
    prompt: {
      file: prompt.source.file,
      name: prompt.name,
      text: prompt.source.text,
      fingerprint: fingerprintOf(prompt, bound),
    },
    settings: {
      data: data.settings,
      examples: read.settings.examples && { ...read.settings.examples, from: pool!.settings },
      answer: asking.answer,
      model: read.settings.model!,
      positive: positive === undefined ? undefined : requireLabel(labels, positive, read.placeOf('positive')),
    },
    overrides: read.overrides.map(overrideText),
    sources: bound.sources.map((file) => ({ file, digest: files.digestOf(file) })),
    labels,
    reading: dataset.table.reading,
    columns: dataset.columns,
    textColumns,
    examples: (examples?.chosen ?? []).map((row) => ({
      id: row.id,
      line: row.line,
      gold: row.gold,
      text: textOf(row, examples!.textColumns).slice(0, longestExampleText),
    })),
    counts,
    warnings: warnings.map(({ message }) => message),
  };
  return { plan: { ...asking, header, rows: ranked(rows, 'order') }, warnings, bound };
}

import path from 'node:path';
import { formatDiagnostic } from '../../src/core/diagnostics';
import { planRuns, type Plan } from '../../src/core/plans/plan';
import type { RunHeader } from '../../src/core/runs/run';
import { parseOverride } from '../../src/core/settings/overrides';
import { planStep, planStudy } from '../../src/core/studies/planStudy';
import { diskFiles } from '../../src/node/files';
import { scratchFolder } from './scratch';

export const reviews = 'text,label\ngreat film,good\nawful plot,bad\nloved it,good\ndull and slow,bad\n';

/** A prompt file. The first line of `settings` is the file's line 5. */
export function promptText(
  settings = 'data: data.csv',
  body = 'user:\n{{ text }}',
  model = 'some/model',
): string {
  return `---\nmodel: ${model}\nmetadata:\n  assay:\n${settings.replace(/^/gm, '    ')}\n---\n${body}\n`;
}

export interface Setup {
  prompt?: string;
  data?: string | Uint8Array;
  files?: Record<string, string | Uint8Array>;
  set?: string[];
  split?: 'test';
}

/** Plans `p.prompty` beside `data.csv`. Diagnostics come as the terminal prints them. */
export async function planned({ prompt = promptText(), data = reviews, files, set = [], split }: Setup) {
  const folder = scratchFolder({ 'data.csv': data, ...files });
  const input = {
    file: path.join(folder, 'p.prompty'),
    text: prompt,
    overrides: set.map(parseOverride),
    split,
  };
  const { plans, diagnostics } = await planRuns(input, diskFiles(folder));
  const messages = diagnostics.map((one) =>
    formatDiagnostic(one, (file) => file).replaceAll(folder + path.sep, ''),
  );
  return { plans, messages, folder };
}

export async function planOf(setup: Setup): Promise<Plan> {
  const { plans, messages } = await planned(setup);
  if (!plans[0]) throw new Error(messages.join('\n'));
  return plans[0];
}

/** The headers of the runs that a study in `folder` would make of `p.prompty`, which has this text. */
export async function studyHeaders(folder: string, study: string, prompt: string): Promise<RunHeader[]> {
  const files = { ...diskFiles(folder), readText: () => prompt };
  const input = {
    file: path.join(folder, 's.assay.yaml'),
    text: `prompts: [p.prompty]\n${study}\n`,
    overrides: [],
  };
  const headers: RunHeader[] = [];
  for (const step of (await planStudy(input, files)).steps) {
    const [{ header }] = (await planStep(step, files)).plans;
    headers.push({ ...header, study: { ...step.mark, id: 's' } } as RunHeader);
  }
  return headers;
}

import { existsSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { readText } from '../checkpoint/json';
import { CheckpointError } from '../checkpointError';
import { readOptionalJson, readTokenizerConfig } from './tokenizerFiles';

const namedTemplates = z.array(z.object({ name: z.string(), template: z.string() }));

export const chatTemplateFiles = ['chat_template.jinja', 'chat_template.json'];

export function readChatTemplate(folder: string): string {
  return checkedTemplate(templateAsSaved(folder));
}

/** Python's Jinja reads every kind of line end as a line feed. The template library here does not. */
export function checkedTemplate(template: string | undefined): string {
  if (template !== undefined) return template.replace(/\r\n?/g, '\n');
  throw new CheckpointError(
    'It has no chat template, so it is not a chat model. Choose its "Instruct" version.',
  );
}

function templateAsSaved(folder: string): string | undefined {
  const file = path.join(folder, 'chat_template.jinja');
  if (existsSync(file)) return readText(file);
  const given =
    readTokenizerConfig(folder).chat_template ?? readOptionalJson(folder, 'chat_template.json').chat_template;
  if (typeof given === 'string') return given;
  return namedTemplates.safeParse(given).data?.find(({ name }) => name === 'default')?.template;
}

// Some templates write today's date into the prompt, which would move results from one day to the next.
const pinnedDate: Record<string, string> = {
  Y: '2024',
  y: '24',
  m: '07',
  d: '26',
  b: 'Jul',
  B: 'July',
  a: 'Fri',
  A: 'Friday',
  H: '00',
  M: '00',
  S: '00',
};

/** The template library does not let its clock be replaced, so templates are pointed at another. */
export function pinDate(template: string): string {
  return template.replaceAll('strftime_now', 'strftime_pinned');
}

export const pinnedDateVariables = {
  strftime_pinned: (format: string) =>
    format.replace(/%-?(\w)/g, (directive, letter: string) => pinnedDate[letter] ?? directive),
};

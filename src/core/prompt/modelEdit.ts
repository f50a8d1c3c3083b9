import { stringify } from 'yaml';
import { InputError, isError, type Place } from '../diagnostics';
import { find } from '../settings/tree';
import { placeOf } from '../source';
import { frontMatterIn, parsePrompt } from './prompty';

export interface TextEdit {
  place: Place;
  text: string;
}

/** The one edit that makes a prompt use the model `id`. A device and weights that it sets are kept. */
export function modelEdit(file: string, text: string, id: string): TextEdit {
  const { prompt, diagnostics } = parsePrompt(file, text);
  const { source, settings, frontMatter, bodyStart } = prompt;
  if (bodyStart > 0 && !frontMatter) throw new InputError(diagnostics.filter(isError));
  // Plain where that is safe inside braces too.
  const value = /^[\w./~][\w./-]*$/.test(id) ? stringify(id).trim() : JSON.stringify(id);

  const model = find(settings, ['model']) ?? find(frontMatter, ['model']);
  if (!model) {
    const start = frontMatterIn(source.text)?.start ?? 0;
    const line = `model: ${value}\n`;
    return {
      place: placeOf(source, { start, end: start }),
      text: bodyStart > 0 ? line : `---\n${line}---\n`,
    };
  }
  const named = find(model, ['id']);
  if (named?.kind === 'text' && !find(model, ['revision']) && !find(model, ['url']))
    return { place: named.place!, text: value };

  // A revision belongs to the old model, and so do a server, a column and another tool's settings.
  const kept = ['weights', 'device'].flatMap((key) => {
    const setting = find(model, [key]);
    return setting?.kind === 'text' ? `${key}: ${setting.text}` : [];
  });
  const { endLine: line, endColumn: column } = model.keyPlace!;
  const endsLine = model.place!.endColumn === 1;
  const replacement = kept.length ? `{ id: ${value}, ${kept.join(', ')} }` : value;
  return { place: { ...model.place!, line, column }, text: `: ${replacement}${endsLine ? '\n' : ''}` };
}

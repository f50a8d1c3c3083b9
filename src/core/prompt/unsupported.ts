import { warning, type Diagnostic } from '../diagnostics';
import { quote } from '../names';
import { find, type Tree } from '../settings/tree';
import { placeOf, type Source } from '../source';

// What other Prompty tools act on, and Assay cannot. The file is sound, so these are warnings until a chat model is
// to be asked. Then they stop the run, which would measure another prompt than the application sends.

/** By an input's kind. Using one is an error. */
export const unsupportedInputs = new Map([
  ['image', 'images'],
  ['audio', 'audio'],
  ['file', 'attached files'],
  ['thread', 'conversation threads'],
]);

const mostImages = 10;

export function unsupportedIn(
  source: Source,
  frontMatter: Tree | undefined,
  bodyStart: number,
): Diagnostic[] {
  const base = find(frontMatter, ['base']);
  const apis = ['api', 'apiType'].flatMap((key) => {
    const api = find(frontMatter, ['model', key]);
    return api?.kind === 'text' && !['chat', 'responses'].includes(api.text) ? api : [];
  });
  const images = [...source.text.slice(bodyStart).matchAll(/!\[[^\]\n]{0,200}\]\([^)\n]{1,2000}\)/g)];
  return [
    ...(base?.kind === 'text'
      ? [
          warning(
            base.keyPlace,
            'Assay does not support a base prompt. Copy what this prompt takes from it into this file, and remove base.',
          ),
        ]
      : []),
    ...apis.map(({ place, text }) =>
      warning(
        place,
        `Assay asks chat models only, and cannot run this as ${quote(text)}. To measure it as a chat, write "chat" here.`,
      ),
    ),
    ...images
      .slice(0, mostImages)
      .map(({ index, 0: { length } }) =>
        warning(
          placeOf(source, { start: bodyStart + index, end: bodyStart + index + length }),
          'Assay does not support images. Remove this one, or if it is meant as text, write its "!" as {{ "!" }}.',
        ),
      ),
  ];
}

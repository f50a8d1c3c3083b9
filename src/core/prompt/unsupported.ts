import { hint, warning, type Diagnostic } from '../diagnostics';
import { quote } from '../names';
import { find, type Tree } from '../settings/tree';
import { placeOf, type Source } from '../source';

// What other Prompty tools act on, and Assay does not. A run still works, and measures less than an application sends.

const ignoredKeys = {
  tools: 'Assay does not support tools, so the model is not told of these.',
  outputs: 'Assay does not support structured output, so the reply is not held to these fields.',
  base: 'Assay does not support a base prompt, so nothing of it is used.',
};
const ignoredParameters = { tools: ignoredKeys.tools, response_format: ignoredKeys.outputs };

/** By an input's kind. Using one is an error. */
export const unsupportedInputs = new Map([
  ['image', 'images'],
  ['audio', 'audio'],
  ['file', 'attached files'],
  ['thread', 'conversation threads'],
]);

export function unsupportedIn(
  source: Source,
  frontMatter: Tree | undefined,
  bodyStart: number,
): Diagnostic[] {
  const about = (path: string, say: (node: Tree) => Diagnostic | false) => {
    const node = find(frontMatter, path.split('.'));
    const isEmpty = !node || node.kind === 'null' || (node.kind === 'list' && node.items.length === 0);
    return (!isEmpty && say(node)) || [];
  };
  const ignored = (keys: Record<string, string>, prefix = '') =>
    Object.entries(keys).flatMap(([key, message]) =>
      about(prefix + key, ({ keyPlace }) => warning(keyPlace, message)),
    );
  const images = [...source.text.slice(bodyStart).matchAll(/!\[[^\]\n]{0,200}\]\([^)\n]{1,2000}\)/g)].slice(
    0,
    10,
  );
  return [
    ...ignored(ignoredKeys),
    ...ignored(ignoredParameters, 'model.parameters.'),
    ...['model.api', 'model.apiType'].flatMap((path) =>
      about(
        path,
        (node) =>
          node.kind === 'text' &&
          !['chat', 'responses'].includes(node.text) &&
          warning(
            node.place,
            `Assay asks chat models only, so this is run as a chat and not as ${quote(node.text)}.`,
          ),
      ),
    ),
    ...['model.parameters', 'model.options'].flatMap((path) =>
      about(path, ({ keyPlace }) =>
        hint(
          keyPlace,
          `Assay does not read ${path}. Its own temperature and maxTokens go under metadata.assay.answer.`,
        ),
      ),
    ),
    ...images.map(({ index, 0: { length } }) =>
      warning(
        placeOf(source, { start: bodyStart + index, end: bodyStart + index + length }),
        'Assay does not support images, so the model gets this as text.',
      ),
    ),
  ];
}

import { stringify } from 'yaml';
import type { Tree } from './tree';

/** Plain where that is safe inside braces too. Settings read every scalar as text, so `1` and `true` need no quotes. */
export function scalarText(text: string): string {
  const isPlain = /^[\p{L}\p{N}_./][\p{L}\p{M}\p{N}_./ -]*(?<! )$/u.test(text) && !/^null$/i.test(text);
  return isPlain
    ? text
    : stringify(text, { defaultStringType: 'QUOTE_DOUBLE', doubleQuotedAsJSON: true }).trimEnd();
}

/** A tree as one line of YAML. */
export function yamlText(tree: Tree): string {
  switch (tree.kind) {
    case 'null':
      return tree.text;
    case 'text':
      return scalarText(tree.text);
    case 'list':
      return `[${tree.items.map(yamlText).join(', ')}]`;
    case 'map':
      return `{ ${[...tree.entries].map(([key, value]) => `${scalarText(key)}: ${yamlText(value)}`).join(', ')} }`;
  }
}

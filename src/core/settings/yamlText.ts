import { parse, stringify } from 'yaml';
import { typedValueOf, type Tree } from './tree';

/** Plain where that is safe inside braces too. Settings read every scalar as text, so `1` and `true` need no quotes. */
export function scalarText(text: string): string {
  const isPlain = /^[\p{L}\p{N}_./][\p{L}\p{M}\p{N}_./ -]*(?<! )$/u.test(text) && !/^null$/i.test(text);
  return isPlain
    ? text
    : stringify(text, { defaultStringType: 'QUOTE_DOUBLE', doubleQuotedAsJSON: true }).trimEnd();
}

/** `model.request` tells `1` from `"1"`, so a scalar that was read from YAML is written back with its type. */
function typedScalarText(scalar: Tree & { kind: 'text' }): string {
  const { text, typed } = scalar;
  if (typeof typedValueOf(scalar) !== 'string') return text;
  const written = scalarText(text);
  const needsQuotes = typed !== undefined && typeof parse(written, { logLevel: 'silent' }) !== 'string';
  return needsQuotes ? JSON.stringify(text) : written;
}

/** A tree as one line of YAML. */
export function yamlText(tree: Tree): string {
  switch (tree.kind) {
    case 'null':
      return tree.text;
    case 'text':
      return typedScalarText(tree);
    case 'list':
      return `[${tree.items.map(yamlText).join(', ')}]`;
    case 'map':
      return `{ ${[...tree.entries].map(([key, value]) => `${scalarText(key)}: ${yamlText(value)}`).join(', ')} }`;
  }
}

import { unlessBroken } from '../diagnostics';
import { frontMatterIn } from '../prompt/prompty';
import { mapOf, parseYaml, type Tree } from '../settings/tree';
import { yamlText } from '../settings/yamlText';
import { isStudyFile } from './studyFile';

// Where a prompt or a study can give a price. A list adds nothing to the path of its items.
const pricePath = /^(metadata\.assay\.model|models?|vary\.model)\.price(\.input|\.output)?$/;

/** Whether an edit of a prompt or a study changed a price and nothing else that Assay reads. */
export function differOnlyInPrice(file: string, before: string, after: string): boolean {
  if (![before, after].some((text) => text.includes('price'))) return false;
  const [first, second] = [before, after].map((text) => unlessBroken(() => partsOf(file, text)));
  if (!first || !second) return false;
  return first.body === second.body && first.settings === second.settings && first.prices !== second.prices;
}

function partsOf(file: string, text: string) {
  const span = isStudyFile(file)
    ? { start: 0, end: text.length, bodyStart: text.length }
    : frontMatterIn(text);
  const tree = span && parseYaml(text.slice(span.start, span.end), () => undefined).tree;
  if (!span || !tree) return undefined;
  const prices: string[] = [];
  const withoutPrices = (node: Tree, path: string[]): Tree => {
    if (node.kind === 'list') return { ...node, items: node.items.map((item) => withoutPrices(item, path)) };
    if (node.kind !== 'map') return node;
    const kept = new Map<string, Tree>();
    for (const [key, value] of node.entries)
      if (pricePath.test([...path, key].join('.'))) prices.push(yamlText(value));
      else kept.set(key, withoutPrices(value, [...path, key]));
    return mapOf(kept);
  };
  const settings = yamlText(withoutPrices(tree, []));
  return { body: text.slice(span.bodyStart), settings, prices: prices.join() };
}

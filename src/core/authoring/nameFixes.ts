import type { Diagnostic, DiagnosticDetail } from '../diagnostics';
import { nearestName, quote } from '../names';
import { withSettingAt } from '../prompt/settingEdit';
import { find, treeOf, type Path } from '../settings/tree';
import { withKeyAt, withValueAt } from '../settings/yamlEdit';
import { scalarText } from '../settings/yamlText';
import { spanOf, spliced, type Span } from '../source';
import { fieldText, variableText } from '../template/writing';
import { nodesIn, settingAt, type Draft } from './draft';
import { isSamePlace, pathsOfText, withDatasetSetting, withYaml } from './draftEdit';
import { mostChoices, offer, type Fix } from './offer';

/** For a name that Assay does not know: the nearest that it does, or else each column. */
export function nameFixes(draft: Draft, diagnostic: Diagnostic): Fix[] {
  const { place, detail } = diagnostic;
  if (place?.file !== draft.source.file) return [];
  const span = spanOf(draft.source, place);
  const meant = replacementIn(detail);
  const columns =
    detail?.code === 'unknownVariable' || detail?.code === 'unknownColumn' ? detail.columns : [];
  const renamed = (name: string) => {
    if (!draft.isStudy && span.start >= draft.bodyStart)
      return renamedInTemplate(draft, span, name, columns.includes(name));
    return detail?.code === 'unknownColumn'
      ? withOtherColumn(draft, diagnostic, detail.name, name)
      : renamedInYaml(draft, diagnostic, name);
  };
  return (meant === undefined ? columns.slice(0, mostChoices) : [meant]).flatMap((name) =>
    offer(`Change to ${quote(name)}`, renamed(name), name === meant),
  );
}

/** The name to write at the diagnostic's own place. Other codes that have a `meant` have fixes of their own. */
function replacementIn(detail: DiagnosticDetail | undefined): string | undefined {
  switch (detail?.code) {
    case 'unknownName':
    case 'unknownVariable':
    case 'unknownColumn':
    case 'absentValue':
      return detail.meant;
    default:
      return undefined;
  }
}

function renamedInTemplate({ source: { text } }: Draft, span: Span, name: string, isColumn: boolean): string {
  if (/["']/.test(text[span.start]!)) return spliced(text, { ...span, text: JSON.stringify(name) });
  if (text[span.start - 1] === '.')
    return spliced(text, { start: span.start - 1, end: span.end, text: fieldText(name) });
  return spliced(text, { ...span, text: isColumn ? variableText(name) : name });
}

/** The typo may be in the last part of a path or a dotted key. */
function renamedInYaml(draft: Draft, { place }: Diagnostic, name: string): string | undefined {
  const corrected = (typed: string) => {
    const starts = [name.includes('/') ? 0 : typed.lastIndexOf('/') + 1, typed.lastIndexOf('.') + 1];
    const start = starts.find((at) => nearestName(typed.slice(at), [name]) !== undefined);
    return start === undefined ? undefined : typed.slice(0, start) + name;
  };
  for (const { node, path } of nodesIn(draft.tree)) {
    const key = isSamePlace(node.keyPlace, place) ? corrected(String(path.at(-1))) : undefined;
    if (key !== undefined) return withOtherKey(draft, path, key);
    const value = node.kind === 'text' && isSamePlace(node.place, place) ? corrected(node.text) : undefined;
    if (value !== undefined) return withYaml(draft, (yaml) => withValueAt(yaml, path, scalarText(value)));
  }
  return undefined;
}

function withOtherKey(draft: Draft, path: Path, key: string): string | undefined {
  const isTaken = find(draft.tree, [...path.slice(0, -1), key]) !== undefined;
  return isTaken ? undefined : withYaml(draft, (yaml) => withKeyAt(yaml, path, key));
}

/** A column is named by a value or by a key of `where`. The gold column may be named nowhere, and left at its default. */
function withOtherColumn(draft: Draft, { place, dataset }: Diagnostic, typed: string, name: string) {
  const filter = [...nodesIn(draft.tree)].find(
    ({ node, path }) =>
      isSamePlace(node.place, place) && settingAt(draft, path)?.slice(-2).join() === `where,${typed}`,
  );
  if (filter)
    return withOtherKey(draft, filter.path, String(filter.path.at(-1)).slice(0, -typed.length) + name);
  const written = pathsOfText(draft, place).find((path) => {
    const node = find(draft.tree, path);
    return node?.kind === 'text' && node.text === typed;
  });
  if (written) return withYaml(draft, (yaml) => withValueAt(yaml, written, scalarText(name)));
  const gold = [dataset?.settings.label].flat();
  const label = treeOf(gold.map((column) => (column === typed ? name : column)));
  return gold.includes(typed)
    ? withDatasetSetting(draft, dataset, 'label', (yaml, path) => withSettingAt(yaml, path, label))
    : undefined;
}

import { settlements } from '../data/doubtfulGold';
import type { Diagnostic, Slip } from '../diagnostics';
import { nearestName, quote, suggestedIn } from '../names';
import { entriesOf, find, type Tree } from '../settings/tree';
import { withEntry, withLast, withoutChild, withValue } from '../settings/yamlEdit';
import { scalarText } from '../settings/yamlText';
import { spanOf, spliced, type Span } from '../source';
import { fieldText, isName, variableText } from '../template/writing';
import { draftOf, type Draft } from './draft';
import { mostChoices, templateFixes } from './templateFixes';

/** The file's whole new text, or a question to put to the user. */
export type Fix = { title: string } & ({ text: string } | { asks: 'data' | 'model' });

/** For a diagnostic of this very text. The likeliest comes first. */
export function fixesFor({ message, place, slip }: Diagnostic, file: string, text: string): Fix[] {
  const draft = draftOf(file, text);
  const span = place?.file === file ? spanOf(draft.source, place) : undefined;
  const meant = suggestedIn(message);
  const inTemplate = span && span.start >= draft.bodyStart ? span : undefined;
  const renamed = (name: string) => {
    const edited =
      span && (inTemplate ? renamedInTemplate : renamedInYaml)(draft, span, name, name !== meant);
    return edited === undefined ? [] : { title: `Change to ${quote(name)}`, text: edited };
  };
  const columns = slip?.kind === 'unknownVariable' || slip?.kind === 'unknownColumn' ? slip.columns : [];
  return [
    ...(meant === undefined ? columns.slice(0, mostChoices) : [meant]).flatMap(renamed),
    ...(slip
      ? [...templateFixes(draft, slip, inTemplate), ...settingFixes(draft, slip, meant, inTemplate)]
      : []),
  ];
}

function renamedInTemplate({ source: { text } }: Draft, span: Span, name: string): string {
  if (/["']/.test(text[span.start]!)) return spliced(text, { ...span, text: JSON.stringify(name) });
  if (text[span.start - 1] === '.')
    return spliced(text, { start: span.start - 1, end: span.end, text: fieldText(name) });
  return spliced(text, { ...span, text: isName(name) ? name : variableText(name) });
}

/** The slip may be in the last part of a path or a dotted key. A setting left at its default has no text to change. */
function renamedInYaml(draft: Draft, span: Span, name: string, isChoice: boolean): string | undefined {
  const { text } = draft.source;
  const typed = text.slice(span.start, span.end).replace(/^(["'])(.*)\1$/, '$2');
  const start = [name.includes('/') ? 0 : typed.lastIndexOf('/') + 1, typed.lastIndexOf('.') + 1].find(
    (at) => nearestName(typed.slice(at), [name]) !== undefined,
  );
  const isKey = /^\s*:/.test(text.slice(span.end, span.end + 9));
  if (start === undefined && isChoice && isKey && typed === 'data')
    return withDataSetting(draft, ['label'], scalarText(name));
  if (start === undefined && (!isChoice || /[[{\n]/.test(typed))) return undefined;
  return spliced(text, { ...span, text: scalarText(typed.slice(0, start ?? 0) + name) });
}

function settingFixes(
  draft: Draft,
  slip: Slip,
  meant: string | undefined,
  inTemplate: Span | undefined,
): Fix[] {
  const { source, settings, isStudy } = draft;
  const labels = find(settings, ['labels']);
  const fix = (title: string, text: string | undefined | false) => (text ? [{ title, text }] : []);
  const labelNamed = (name: string) =>
    labels?.kind === 'list'
      ? labels.items.find((item) => 'text' in item && item.text === name)
      : entriesOf(labels).get(name);
  switch (slip.kind) {
    case 'noData':
      return isStudy ? [] : [{ title: 'Choose a dataset…', asks: 'data' }];
    case 'noModel':
      return isStudy ? [] : [{ title: 'Choose a model…', asks: 'model' }];
    case 'unknownVariable': {
      const name =
        inTemplate && meant === undefined ? source.text.slice(inTemplate.start, inTemplate.end) : undefined;
      return slip.columns
        .slice(0, mostChoices)
        .flatMap((column) =>
          fix(
            `Take it from the column ${quote(column)}, with data.inputs`,
            name && withDataSetting(draft, ['inputs', name], scalarText(column)),
          ),
        );
    }
    case 'strayGold': {
      const value = scalarText(slip.value);
      const relabelled = (to: string) => withDataSetting(draft, ['relabel', value], scalarText(to));
      const countAs = (label: string) =>
        fix(`Count ${quote(slip.value)} as ${quote(label)}`, relabelled(label));
      const isListed = labels?.kind === 'list' || labels?.kind === 'map';
      return [
        ...(meant === undefined ? [] : countAs(meant)),
        ...fix(
          `Add ${quote(slip.value)} to labels`,
          isListed && withLast(source, labels, labels.kind === 'map' ? `${value}: ${value}` : value),
        ),
        ...(meant === undefined ? slip.labels.slice(0, mostChoices).flatMap(countAs) : []),
        ...fix(`Skip the rows with ${quote(slip.value)}`, relabelled('')),
      ];
    }
    case 'doubtfulGold':
      return settlements(slip).flatMap(({ title, label }) =>
        fix(title, withDataSetting(draft, ['relabel', scalarText(slip.value)], scalarText(label))),
      );
    case 'rejectedGold':
      return fix(
        'Leave out the labels that were turned down',
        withDataSetting(draft, ['where', scalarText(slip.column)], slip.yaml),
      );
    case 'unusedLabel': {
      const label = labelNamed(slip.label);
      return fix(`Remove the label ${quote(slip.label)}`, label && withoutChild(source, labels!, label));
    }
    case 'sharedAnswer': {
      const answer = entriesOf(labels).get(slip.label);
      const isOwn = answer && 'text' in answer && [slip.label, ''].includes(answer.text);
      return fix(
        `Let ${quote(slip.label)} be its own answer`,
        answer && !isOwn && withValue(source, answer, scalarText(slip.label)),
      );
    }
    case 'unusedExamples': {
      const examples = find(settings, ['examples']);
      return fix('Remove the examples setting', examples && withoutChild(source, settings!, examples));
    }
    default:
      return [];
  }
}

/** For every dataset that the file names. Undefined if it names none. */
function withDataSetting(first: Draft, path: string[], yaml: string): string | undefined {
  const datasetsOf = ({ settings }: Draft): Tree[] => {
    const data = find(settings, ['data']);
    return data?.kind === 'list' ? data.items : data && data.kind !== 'null' ? [data] : [];
  };
  const { file } = first.source;
  let draft = first;
  for (const index of datasetsOf(first).keys()) {
    const given = datasetsOf(draft)[index]!;
    if (given.kind === 'text')
      draft = draftOf(file, withValue(draft.source, given, `{ file: ${scalarText(given.text)} }`));
    const dataset = datasetsOf(draft)[index];
    if (dataset?.kind !== 'map') return undefined;
    draft = draftOf(file, withEntry(draft.source, dataset, path, yaml));
  }
  return draft === first ? undefined : draft.source.text;
}

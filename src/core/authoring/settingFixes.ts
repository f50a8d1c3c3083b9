import type { Diagnostic, SettingChoice } from '../diagnostics';
import { settlements } from '../gold/doubtfulGold';
import { asksForGold } from '../gold/noGoldYet';
import { nearestName, quote } from '../names';
import { withSettingAt } from '../prompt/settingEdit';
import { find, treeOf, type Path, type Tree } from '../settings/tree';
import { treeAt, withItemAt, withKeyAt, withoutEntryAt, withValueAt } from '../settings/yamlEdit';
import { scalarText } from '../settings/yamlText';
import type { Draft } from './draft';
import { pathOfSetting, pathsOfText, withDatasetSetting, withYaml } from './draftEdit';
import { mostChoices, offer, type Fix } from './offer';

/** The fixes that write or remove a setting. */
export function settingFixes(draft: Draft, diagnostic: Diagnostic): Fix[] {
  const { detail, place, dataset } = diagnostic;
  const withData = ([key, ...rest]: [string, ...string[]], value: Tree) =>
    withDatasetSetting(draft, dataset, key, (yaml, path) => withSettingAt(yaml, [...path, ...rest], value));
  const without = (path: Path | undefined) =>
    path && find(draft.tree, path) && withYaml(draft, (yaml) => withoutEntryAt(yaml, path));
  switch (detail?.code) {
    case 'noData':
      return draft.isStudy ? [] : [{ title: 'Choose a dataset…', asks: 'data', isPreferred: true }];
    case 'noModel':
      return draft.isStudy ? [] : [{ title: 'Choose a model…', asks: 'model', isPreferred: true }];
    case 'needsSetting':
      return !draft.isStudy && asksForGold(diagnostic)
        ? [{ title: 'Label Rows…', asks: 'gold', isPreferred: true }]
        : [];
    case 'unknownVariable': {
      if (draft.isStudy) return [];
      const { name } = detail;
      const nearest = nearestName(name, detail.columns);
      return (nearest === undefined ? detail.columns.slice(0, mostChoices) : [nearest]).flatMap((column) =>
        offer(
          `Take it from the column ${quote(column)}, with data.inputs`,
          withData(['inputs', name], treeOf(column)),
        ),
      );
    }
    case 'strayGold': {
      const { value, labels, meant } = detail;
      const relabelled = (label: string) => withData(['relabel', value], treeOf(label));
      const countAs = (label: string) =>
        offer(`Count ${quote(value)} as ${quote(label)}`, relabelled(label), label === meant);
      return [
        ...(meant === undefined ? [] : countAs(meant)),
        ...offer(`Add ${quote(value)} to labels`, withLabel(draft, value)),
        ...(meant === undefined ? labels.slice(0, mostChoices).flatMap(countAs) : []),
        ...offer(`Skip the rows with ${quote(value)}`, relabelled('')),
      ];
    }
    case 'doubtfulGold':
      return settlements(detail).flatMap(({ title, label }) =>
        offer(title, withData(['relabel', detail.value], treeOf(label))),
      );
    case 'rejectedGold':
      return offer(
        'Leave out the labels that were turned down',
        withData(['where', detail.column], treeAt(detail.yaml)!),
        true,
      );
    case 'mistypedRelabel': {
      const edited = (edit: (yaml: string, path: Path) => string) =>
        withDatasetSetting(draft, dataset, 'relabel', (yaml, path) => edit(yaml, [...path, detail.value]));
      return [
        ...offer(
          `Change to ${quote(detail.meant)}`,
          edited((yaml, path) => withKeyAt(yaml, path, detail.meant)),
        ),
        ...offer(`Remove ${quote(detail.value)} from data.relabel`, edited(withoutEntryAt)),
      ];
    }
    case 'absentValue': {
      const [path] = pathsOfText(draft, place);
      const list = path && find(draft.tree, path.slice(0, -1));
      const hasOthers = list?.kind === 'list' && list.items.length > 1;
      return offer(`Remove ${quote(detail.value)} from the list`, hasOthers && without(path));
    }
    case 'unsettled':
      // A study may vary its templates, and each may need another choice.
      if (
        draft.isStudy &&
        detail.choices[0]?.setting[0] === 'template' &&
        !find(draft.settings, ['template'])
      )
        return [];
      return detail.choices.slice(0, mostChoices).flatMap((choice) => {
        const [name, key, ...rest] = choice.setting;
        const isData = name === 'data' && key !== undefined;
        return offer(
          choice.title,
          isData ? withData([key, ...rest], treeOf(choice.value)) : withChoice(draft, diagnostic, choice),
        );
      });
    case 'unusedLabel':
      return offer(`Remove the label ${quote(detail.label)}`, without(pathOfLabel(draft, detail.label)));
    case 'sharedAnswer':
      return detail.labels.flatMap((label) =>
        offer(`Let ${quote(label)} be its own answer`, withOwnAnswer(draft, label)),
      );
    case 'unusedExamples':
      return offer('Remove the examples setting', without(pathOfSetting(draft, 'examples')));
    default:
      return [];
  }
}

/** A model's setting goes beside the one that the diagnostic is on, since a file can name several models. */
function withChoice(
  draft: Draft,
  { place }: Diagnostic,
  { setting, value }: SettingChoice,
): string | undefined {
  const [beside] = pathsOfText(draft, place);
  const path =
    setting[0] === 'model'
      ? beside && [...beside.slice(0, -1), ...setting.slice(1)]
      : pathOfSetting(draft, ...setting);
  return path && withYaml(draft, (yaml) => withSettingAt(yaml, path, treeOf(value)));
}

function pathOfLabel(draft: Draft, name: string): Path {
  const labels = find(draft.settings, ['labels']);
  const key =
    labels?.kind === 'list' ? labels.items.findIndex((item) => 'text' in item && item.text === name) : name;
  return pathOfSetting(draft, 'labels', key);
}

function withLabel(draft: Draft, name: string): string | undefined {
  const [path, value] = [pathOfSetting(draft, 'labels'), scalarText(name)];
  const kind = find(draft.tree, path)?.kind;
  if (kind !== 'list' && kind !== 'map') return undefined;
  return withYaml(draft, (yaml) =>
    kind === 'list' ? withItemAt(yaml, path, value) : withValueAt(yaml, [...path, name], value),
  );
}

function withOwnAnswer(draft: Draft, label: string): string | undefined {
  const path = pathOfLabel(draft, label);
  const answer = find(draft.tree, path);
  const isOwn = answer && 'text' in answer && [label, ''].includes(answer.text);
  return answer && !isOwn ? withYaml(draft, (yaml) => withValueAt(yaml, path, scalarText(label))) : undefined;
}

import type { PromptInput } from '../plans/plan';
import { withModelSetting } from '../prompt/modelEdit';
import { ownSettingsPath, parsePrompt } from '../prompt/prompty';
import { withFrontMatter } from '../prompt/settingEdit';
import { applyOverrides, pathOf } from '../settings/overrides';
import { find, itemsOf } from '../settings/tree';
import { withTreeAt } from '../settings/yamlEdit';
import { pathsIn } from './movedPaths';

/** The prompt's text with its flags written in. `pathNow` gives a flag's path as the file must have it. */
export function withOverridesWritten(
  { file, text, overrides }: PromptInput,
  pathNow: (given: string) => string,
): string {
  const own = structuredClone(overrides);
  for (const { key, value } of own) for (const path of pathsIn(value, key)) path.text = pathNow(path.text);
  const settings = applyOverrides(parsePrompt(file, text).prompt.settings, own);
  return [...new Set(own.map(({ key }) => pathOf(key)[0]))].reduce((edited, name) => {
    const given = find(settings, [name]);
    const value = name === 'data' && itemsOf(given).length === 1 ? itemsOf(given)[0] : given;
    return withFrontMatter(file, edited, (yaml) =>
      name === 'model' && value
        ? withModelSetting(yaml, value)
        : withTreeAt(yaml, [...ownSettingsPath, name], value?.kind === 'null' ? undefined : value),
    );
  }, text);
}

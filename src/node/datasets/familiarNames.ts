import { findName } from '../../core/names';

const familiar =
  /^(?:[a-z]+[_ .-])?(?:id|text|sentence|comment|review|tweet|message|content|body|title|query|question|input|label|gold|category|class|sentiment|intent|target|topic)s?(?:[_.-]\w+|\d+)?$/i;

/** Whether some of these cells or keys are surely names of columns: the gold column's, or ones that most datasets use. */
export function hasColumnName(names: readonly string[], gold: readonly string[]): boolean {
  return (
    hasGoldName(names, gold) ||
    names.some((name) => name.length < 40 && !/\S \S/.test(name) && familiar.test(name.trim()))
  );
}

export function hasGoldName(names: readonly string[], gold: readonly string[]): boolean {
  return gold.some((name) => findName(names, name) >= 0);
}

import type * as z from 'zod';
import { error, type Diagnostic } from '../diagnostics';
import { quote, unknownName } from '../names';
import { describeSetting } from './reference';
import { find, nearestPlace, type Path, type Tree } from './tree';

/** What the schema found wrong with `tree`. The issues must come with their input. */
export function diagnosticsOfIssues(issues: z.core.$ZodIssue[], tree: Tree): Diagnostic[] {
  // A misspelt key also makes the right one missing, which would only be noise.
  const unknownKeys = issues.filter((issue) => issue.code === 'unrecognized_keys');
  return unknownKeys.length
    ? unknownKeys.map(({ path, keys }) => unknownKey(path, keys[0]!, tree))
    : issues.map((issue) => wrongValue(issue, tree));
}

const withoutIndices = (path: Path) => path.filter((key) => typeof key === 'string');

function unknownKey(path: Path, key: string, tree: Tree): Diagnostic {
  const known = [...describeSetting(withoutIndices(path))!.keys.keys()];
  const place = find(tree, [...path, key])?.keyPlace;
  return error(place, ...unknownName(`Unknown setting ${quote(key)}.`, key, known, 'settings here'));
}

function wrongValue(issue: z.core.$ZodIssue, tree: Tree): Diagnostic {
  const { path, input, message } = issue;
  const place = nearestPlace(tree, path);
  const setting = withoutIndices(path)
    .join('.')
    .replace(/(?<=^(?:fields\..+\.)?labels)\.\w+$/, '');
  if (issue.code === 'invalid_value') {
    const [given, choices] = [String(issue.input), issue.values.map(String)];
    return error(place, ...unknownName(`${setting} cannot be ${quote(given)}.`, given, choices, 'choices'));
  }
  const lacksData = input === undefined && (path.join() === 'data' || setting === 'data.file');
  return error(
    place,
    `${setting} ${message}.`,
    lacksData ? { code: 'noData' } : { code: 'needsSetting', setting },
  );
}

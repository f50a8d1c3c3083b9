import { isDeepStrictEqual } from 'node:util';
import { unlessBroken } from '../../core/diagnostics';
import { baseName } from '../../core/format';
import { copiedColumns, groupsOf } from '../../core/parts/groups';
import { isPrompted } from '../../core/predictors/kinds/predictorFor';
import { parsePrompt } from '../../core/prompt/prompty';
import { withoutSecrets } from '../../core/prompt/secrets';
import type { Run, RunHeader } from '../../core/runs/run';
import { readSettings } from '../../core/settings/read';
import type { Settings } from '../../core/settings/schema';

/** A header of the first release, as it would be stored today. Its file stays as it is. */
export function currentHeader(header: Omit<RunHeader, 'overrides'>): RunHeader {
  return {
    ...header,
    overrides: overridesOf(header),
    split: header.settings.data.split && 'test',
    prompt: { ...header.prompt, text: withoutSecrets(header.prompt.text) },
  };
}

/** The first release took copies of a text for independent rows. */
export function addGroups({ header, rows }: Run): void {
  const isKnownText = header.settings.data.text !== undefined || isPrompted(header.model);
  const groups = groupsOf(rows, { textColumns: copiedColumns(rows, header, isKnownText) });
  for (const row of rows) row.group = groups.get(row.index);
}

/** The first release did not record flags. They show where a run's settings are not those of its prompt's text. */
function overridesOf({ prompt, settings, labels, study }: Omit<RunHeader, 'overrides'>): string[] {
  if (study) return [];
  const written = writtenSettings(prompt);
  if (!written) return [];
  const { generate, unparsed, calibrate } = settings.answer;
  const { answer = {} } = written;
  const stated = (value: unknown, own: unknown) => (own === undefined ? undefined : value);
  const dataset =
    written.data.find(({ file }) => baseName(file) === baseName(settings.data.file)) ?? written.data[0]!;
  const pairs: [key: string, run: unknown, file: unknown][] = [
    ['model', settings.model, written.model],
    ...fieldsOf('data', { ...settings.data, file: undefined }, { ...dataset, file: undefined }),
    ...fieldsOf(
      'examples',
      { ...settings.examples, from: undefined },
      { ...written.examples, from: undefined },
    ),
    [
      'labels',
      stated(
        labels.map(({ name }) => name),
        written.labels,
      ),
      written.labels?.map(({ name }) => name),
    ],
    ['answer.calibrate', calibrate, calibrate && answer.calibrate],
    ['answer.unparsed', unparsed, answer.unparsed === undefined ? undefined : unparsed],
    ['answer.pattern', generate?.pattern, generate && answer.pattern],
    ['answer.samples', generate?.samples, generate && (answer.samples ?? 1)],
    ['answer.rowsPerRequest', generate?.rowsPerRequest, generate && answer.rowsPerRequest],
    [
      'answer.maxTokens',
      stated(generate?.decoding.maxTokens, answer.maxTokens),
      generate && answer.maxTokens,
    ],
  ];
  return pairs
    .filter(([, run, file]) => !isDeepStrictEqual(asStored(run), asStored(file)))
    .map(([key, run]) => `${key}=${JSON.stringify(run ?? null)}`);
}

const asStored = (value: unknown): unknown => JSON.parse(JSON.stringify(value ?? null));

function fieldsOf(group: string, run: Record<string, unknown>, file: Record<string, unknown>) {
  return Object.keys({ ...run, ...file }).map((key): [string, unknown, unknown] => [
    `${group}.${key}`,
    run[key],
    file[key],
  ]);
}

/** Undefined for a prompt that ran only with flags, such as one that names no data. */
function writtenSettings({ file, text }: RunHeader['prompt']): Settings | undefined {
  return unlessBroken(() => readSettings(parsePrompt(file, text).prompt.settings, []).settings);
}

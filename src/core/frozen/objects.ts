import type { Row } from '../data/dataset';
import { diagnosticsIn, inputError } from '../diagnostics';
import { addedColumnsOf } from '../labelling/addedColumns';
import type { Classifying } from '../labelling/classify';
import { findName, quote, quoteAll } from '../names';
import { messagesFor } from '../prompt/boundPrompt';
import type { Reading } from '../tasks/task';
import type { Frozen } from './format';
import { inFrozenLayout } from './thaw';

// Rows and their results as objects, for the library and the server.

export interface Prediction extends Record<string, unknown> {
  predicted: string | string[] | Record<string, string | string[]> | null;
  confidence: number | null;
  probabilities: Record<string, number> | null;
}

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** As in a JSON dataset, a name in another letter case is the same, and a dotted one leads into an object. */
function valueAt(object: Record<string, unknown>, name: string): unknown {
  const keys = Object.keys(object);
  const key = keys[findName(keys, name)];
  if (key !== undefined) return object[key];
  for (const { index } of name.matchAll(/\./g)) {
    const inner = valueAt(object, name.slice(0, index));
    // A nested field that only other rows have is a blank cell.
    if (isObject(inner) || inner === null) return inner && (valueAt(inner, name.slice(index + 1)) ?? null);
  }
  return undefined;
}

/** Throws for the first row that the classifier cannot take, so that it spoils no other's batch. */
export function rowsOfObjects(frozen: Frozen, { prompt }: Classifying, objects: unknown): Row[] {
  const example = `{ ${frozen.inputs.map((name) => `${JSON.stringify(name)}: "…"`).join(', ')} }`;
  if (!Array.isArray(objects)) throw inputError(undefined, `The rows must be a list, as in [${example}].`);
  return Array.from(objects, (object: unknown, i) => {
    const refusal = (fault: string) => inputError(undefined, `rows[${i}] ${fault}`);
    if (!isObject(object)) throw refusal(`must be an object, as in ${example}.`);
    const cells = frozen.inputs.map((name) => {
      const value = valueAt(object, name);
      if (value === undefined)
        throw refusal(`has no ${quote(name)}. Each row needs ${quoteAll(frozen.inputs)}.`);
      if (value === null || typeof value === 'string') return value ?? '';
      if (Array.isArray(value)) return JSON.stringify(value);
      if (
        typeof value === 'boolean' ||
        typeof value === 'bigint' ||
        (typeof value === 'number' && Number.isFinite(value))
      )
        return String(value);
      throw refusal(`has neither a text, a number nor a list in ${quote(name)}. Give it as a text.`);
    });
    try {
      const [row] = inFrozenLayout(frozen, [{ line: i + 1, cells }], '');
      messagesFor(prompt, row!);
      return row!;
    } catch (thrown) {
      throw refusal(`cannot be used. ${diagnosticsIn(thrown)[0]!.message}`);
    }
  });
}

/** The columns of a labelled file, and each label's probability. */
export function predictionOf(plan: Classifying, result: { reading: Reading; failure: string }): Prediction {
  const values = addedColumnsOf(plan, result.failure !== '').map(({ name, isJson, valueOf }) => {
    const value = valueOf(result) ?? null;
    return [name, isJson && typeof value === 'string' ? JSON.parse(value) : value] as const;
  });
  const { probabilities } = result.reading;
  return {
    ...(Object.fromEntries(values) as Pick<Prediction, 'predicted' | 'confidence'>),
    probabilities:
      probabilities && Object.fromEntries(plan.prompt.labels.map(({ name }, i) => [name, probabilities[i]!])),
  };
}

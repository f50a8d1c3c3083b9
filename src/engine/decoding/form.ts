import { sum } from 'd3-array';
import { pickToken } from './generation';
import type { Steps } from './scheduler';
import { scoreEndings } from './scoring';

// A reply that is held to a JSON object. Assay writes the keys and the punctuation, and the model only the values.

/** Without `choices`, which are JSON, the value is free text or null. */
export interface FormField {
  name: string;
  choices?: string[];
  isList?: boolean;
  isNumber?: boolean;
}

interface FormWriter {
  /** The tokens of replies that begin with each of these texts. */
  encode(texts: string[]): number[][];
  decode(tokens: number[]): string;
  endTokens: ReadonlySet<number>;
  temperature: number;
  /** For all free text together. */
  maxTokens: number;
  /** Gives another number from 0 to 1 each time. */
  random(): number;
}

interface FilledForm {
  text: string;
  isCutOff: boolean;
  /** Of all that the model chose, given the form. */
  probability: number;
}

const mostKeptTokens = 32;

export function* fillForm(fields: FormField[], writer: FormWriter): Steps<FilledForm> {
  const filled: FilledForm = { text: '{', isCutOff: false, probability: 1 };
  let tokensLeft = writer.maxTokens;
  // A field that runs on must leave room for those after it, which would otherwise seem to have no value.
  const isFree = ({ choices }: FormField) => !choices;
  const keptForEach = Math.min(mostKeptTokens, Math.floor(tokensLeft / fields.filter(isFree).length));
  let kept = 0;

  /** Each ending runs on to the punctuation after it, since a quote and a comma are often one token. */
  function* choose(endings: string[]): Steps<string> {
    if (endings.length === 1) return endings[0]!;
    const found = yield* scoreEndings(writer.encode(endings.map((ending) => filled.text + ending)), {});
    const scores = Float32Array.from(found, (score) => score ?? -Infinity);
    const chosen = pickToken(scores, writer.temperature, writer.random());
    filled.probability /= sum(scores, (score) => Math.exp(score - scores[chosen]!));
    return endings[chosen]!;
  }

  /** What the model writes after the `opening`, up to where `whole` first matches. */
  function* write(opening: string, whole: RegExp): Steps<string> {
    const [begun] = writer.encode([filled.text + opening]) as [number[]];
    const [before, tokens] = [writer.decode(begun), [] as number[]];
    for (let text = ''; ; tokensLeft--) {
      const value = whole.exec(text)?.[1];
      if (value !== undefined) return value;
      if (tokensLeft <= kept) {
        filled.isCutOff = true;
        return text;
      }
      const [distribution] = (yield [[...begun, ...tokens]]) as [Float32Array];
      const token = pickToken(distribution, writer.temperature, writer.random());
      if (writer.endTokens.has(token)) return text;
      filled.probability *= Math.exp(distribution[token]!);
      text = writer.decode([...begun, ...tokens, token]).slice(before.length);
      tokens.push(token);
    }
  }

  function* listOf(choices: string[], end: string): Steps<void> {
    let left = choices;
    for (let opening = ' ['; ; opening = ' ') {
      const endings = left.flatMap((choice) => [
        `${opening}${choice}]${end}`,
        ...(left.length > 1 ? [`${opening}${choice},`] : []),
      ]);
      const chosen = yield* choose(left === choices ? [` []${end}`, ...endings] : endings);
      filled.text += chosen;
      if (!left.some((choice) => chosen === `${opening}${choice},`)) return;
      left = left.filter((choice) => chosen !== `${opening}${choice},`);
    }
  }

  for (const [i, { name, choices, isList, isNumber }] of fields.entries()) {
    const end = i === fields.length - 1 ? '}' : ',';
    filled.text += `${i ? ' ' : ''}${JSON.stringify(name)}:`;
    kept = keptForEach * fields.slice(i + 1).filter(isFree).length;
    let value = '';
    if (choices && isList) yield* listOf(choices, end);
    else if (choices) value = yield* choose(choices.map((choice) => ` ${choice}${end}`));
    else if (isNumber) {
      const written = (yield* write('', /^\s*(\S[^]*?)[\s,}]/)).trim().replaceAll('"', '');
      value = ` ${/^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:e[+-]?\d+)?$/i.test(written) ? written : 'null'}${end}`;
    } else {
      const isNull = (yield* choose([' "', ' null'])) === ' null';
      value = ` ${isNull ? 'null' : JSON.stringify(unescaped(yield* write(' "', /^((?:[^"\\\n]|\\[^])*)["\n]/)))}${end}`;
    }
    filled.text += value;
  }
  return filled;
}

/** A model may write an escape that JSON lacks, which then stands for itself. */
function unescaped(written: string): string {
  return written.replace(
    /\\(?:["\\/bfnrt]|u[\da-fA-F]{4})/g,
    (escape) => JSON.parse(`"${escape}"`) as string,
  );
}

import { range } from 'd3-array';
import { hash } from '../data/hash';
import type { Answer, Decoding, Reply } from '../models/answer';
import type { AnswerCache, LocalModel, Model, TextModel, VectorCache } from '../models/ports';
import type { FittedReadouts, FittingRequest } from '../readout/readout';
import type { NearestRequest } from '../predictors/services';

// What a rehearsal uses in place of each thing that would compute, send or store. Their answers mean nothing.

/** Gives the text of every reply. */
export type Script = (decoding: Decoding) => string;

async function* atOnce<T>(results: T[]): AsyncGenerator<T[]> {
  yield await Promise.resolve(results);
}

/** It keeps the real model's identity and its rule for reuse, so the same cached replies count. */
export function standInWriter(real: Pick<TextModel, 'identity' | 'canReuse'>, script: Script): TextModel {
  return {
    identity: real.identity,
    canReuse: real.canReuse,
    currentModel: () => Promise.resolve({ obstacle: 'A rehearsal contacts no server.' }),
    load: () => Promise.resolve(),
    generate({ prompts, decoding }) {
      const reply: Reply = { text: script(decoding), isCutOff: false, reportedModel: null };
      return atOnce(
        prompts.flatMap(({ samples }, index) => samples.map((number) => ({ index, number, reply }))),
      );
    },
  };
}

export function standInModel(
  { identity, hiddenStates }: Pick<Model, 'identity' | 'hiddenStates'>,
  script: Script,
): Model {
  const scoresFor = ({ answers, leads }: { answers: string[]; leads?: string[] }) =>
    range(identity.classes?.length ?? answers.length * (leads?.length ?? 1)).fill(-1);
  return {
    ...standInWriter({ identity }, script),
    identity,
    ask(request) {
      const answer: Answer = { kind: 'scores', logProbabilities: scoresFor(request) };
      return atOnce(request.prompts.map((_, index) => ({ index, answer })));
    },
    hiddenStates: hiddenStates && {
      width: hiddenStates.width,
      ask(request) {
        const [scores, states] = [scoresFor(request), new Float32Array(hiddenStates.width)];
        return atOnce(request.prompts.map((_, index) => ({ index, scores, states })));
      },
    },
  };
}

/** No cached answer has this identity. */
export function identityOfAbsent(
  { id, revision = 'main', weights = 'auto', device = 'auto' }: LocalModel,
  classes: string[] | undefined,
): Model['identity'] {
  return { kind: 'local', name: id, revision: `${id} at ${revision}`, weights, device, engine: 0, classes };
}

/** Reads the real cache, and keeps what is put into it in `added`. */
export function answersOver(real: AnswerCache, added: Map<string, Answer>): AnswerCache {
  const keyOf = (...question: unknown[]) => hash(JSON.stringify(question));
  return {
    get: (messages, number) =>
      (added.size ? added.get(keyOf(messages, number)) : undefined) ?? real.get(messages, number),
    has: (messages, number) => real.has(messages, number),
    put(entries) {
      for (const { messages, number, answer } of entries) added.set(keyOf(messages, number), answer);
    },
  };
}

/** The same for hidden states, of which only the fact that they were put is kept. */
export function statesOver(real: VectorCache, added: Set<string>, width: number): VectorCache {
  const blank = new Float32Array(width);
  return {
    get: (text) => (added.has(hash(text)) ? blank : real.get(text)),
    put(entries) {
      for (const [text] of entries) added.add(hash(text));
    },
  };
}

export function blankReadouts({ sizes, folds }: FittingRequest): FittedReadouts {
  const final = { weights: {}, intercepts: sizes.flatMap((size) => range(size).fill(0)) };
  return { final, folds: folds.map(() => final), summary: { uses: [], curve: [], checkedRows: 0 } };
}

/** As many examples as the nearest would be. They differ from query to query, so that their lengths average out. */
export function anyExamples({ groupSizes, amount }: NearestRequest, query: number): number[] {
  let end = 0;
  return groupSizes.flatMap((size) => {
    const start = (end += size) - size;
    return range(Math.min(amount, size)).map((place) => start + ((query + place) % size));
  });
}

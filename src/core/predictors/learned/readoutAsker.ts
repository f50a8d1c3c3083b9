import type { Row } from '../../data/dataset';
import { textOf } from '../../data/text';
import type { Answer } from '../../models/answer';
import { applyReadout, type FittedReadouts, type RowFeatures } from '../../readout/readout';
import { taskFor } from '../../tasks/kinds/taskFor';
import type { Message } from '../../template/messages';
import { rowsLeftUnanswered } from '../asking/unanswered';
import type { Answered, AskOptions } from '../predictor';
import type { PredictorServices } from '../services';
import type { Classroom } from './teach';

interface Trained extends Classroom {
  readouts: FittedReadouts;
  id: string;
  keepsStates: boolean;
}

/** Answers rows with their fold's readout, or else the final one. */
export async function readoutAsker(
  { teaching, prompt, source, embedder, readouts, id, keepsStates }: Trained,
  services: PredictorServices,
  options: AskOptions,
) {
  const { textColumns } = prompt;
  const choices = taskFor(prompt).choices()!;
  const needsEmbedding = [readouts.final, ...readouts.folds].some(({ weights }) => weights.embedding);
  // Where states are not kept, the answers are, so that an interrupted labelling can go on.
  const cache =
    !keepsStates && source.questionOf ? await services.openCache(source.base!, { readout: id }) : undefined;
  const keyOf = (row: Row, messages: Message[]): Message[] => [
    ...messages,
    { role: 'user', content: textOf(row, textColumns, '\n') },
  ];

  function answerTo(row: Row, features: RowFeatures): Answer {
    const fold = teaching.folds?.ofRow.get(row.inFoldOf ?? row.index);
    const readout = fold === undefined ? readouts.final : readouts.folds[fold]!;
    return {
      kind: 'scores',
      logProbabilities: choices.scoresOf(applyReadout(readout, features, choices.sizes)),
    };
  }

  return async function* <R extends Row>(all: R[]): AsyncGenerator<Answered<R>[]> {
    const known = new Map<R, Answered<R>>();
    for (const row of cache && options.useCache ? all : []) {
      const question = source.questionOf!(row);
      const answer = cache!.get(keyOf(row, question.messages));
      if (answer) known.set(row, { row, ...question, answer, cached: true });
    }
    yield [...known.values()];
    const rows = all.filter((row) => !known.has(row));
    const vectors = needsEmbedding
      ? await embedder.embed(
          rows.map((row) => textOf(row, textColumns, '\n')),
          options,
        )
      : [];
    const embeddingOf = new Map(rows.map((row, i) => [row, vectors[i]]));
    let open = rows.length;
    for await (const seen of source.see(rows, keepsStates)) {
      const answered = seen.map(({ features, ...one }): Answered<R> => ({
        ...one,
        answer:
          'failure' in features
            ? { kind: 'failed', reason: features.failure }
            : answerTo(one.row, { ...features, embedding: embeddingOf.get(one.row) }),
      }));
      cache?.put(
        answered.flatMap(({ row, messages, answer }) =>
          answer.kind === 'failed' ? [] : { messages: keyOf(row, messages!), answer },
        ),
      );
      open -= answered.length;
      yield answered;
    }
    if (open) throw rowsLeftUnanswered();
  };
}

import { max, range } from 'd3-array';
import { groupBy } from '../../counting';
import type { Row } from '../../data/dataset';
import { listIn } from '../../data/lists';
import { unlessBroken } from '../../diagnostics';
import type { LocalIdentity, ServerIdentity } from '../../models/identity';
import type { HiddenStates, Model } from '../../models/ports';
import { examplesShownTo, messagesFor, type BoundPrompt } from '../../prompt/boundPrompt';
import type { RowFeatures } from '../../readout/readout';
import { taskFor } from '../../tasks/kinds/taskFor';
import type { Choices, Reading } from '../../tasks/task';
import { loadingOnce } from '../asking/loading';
import type { Question } from '../asking/scored';
import type { Answered, AskOptions, OpenPredictor, PredictorPlan } from '../predictor';
import type { PredictorServices } from '../services';

// What a model makes of rows, for a readout to learn from or to label.

export interface Seen<R extends Row> extends Omit<Answered<R>, 'answer'> {
  /** Or why there are none. */
  features: RowFeatures | { failure: string };
}

export interface FeatureSource extends Pick<OpenPredictor<Row>, 'showsExamples' | 'costs'> {
  base?: LocalIdentity | ServerIdentity;
  /** With `keeps`, what is computed is cached. */
  see<R extends Row>(rows: R[], keeps: boolean): AsyncIterable<Seen<R>[]> | Iterable<Seen<R>[]>;
  /** What a row will be asked, if that alone decides its features. */
  questionOf?(row: Row): Question;
}

const lowestWord = Math.log(1e-4);
// Finishing every answer would take several times as long with many labels, and adds little to the states.
const mostLabelsScoredInFull = 20;
const blankCell = '\uE000';

/** The options' log-probabilities, none lower than a floor. A reply that only names one is taken for fairly sure. */
function wordsOf({ probabilities, predicted, isUnread }: Reading, choices: Choices): Float32Array {
  const picks = predicted === null || isUnread ? [] : choices.picksIn(predicted);
  const named = choices.sizes.map((size, choice) =>
    range(size).map((option) => (option === picks[choice] ? 1 : 0.1)),
  );
  const logsOf = (shares: number[]) => {
    const top = max(shares) || 1;
    return shares.map((share) => Math.max(lowestWord, Math.log(share / top)));
  };
  return Float32Array.from(((probabilities && choices.sharesIn?.(probabilities)) ?? named).flatMap(logsOf));
}

/** For a readout on the embedding alone. */
export function withoutModel(): FeatureSource {
  return {
    showsExamples: false,
    costs: { loadingSeconds: 0 },
    see: (rows) => [rows.map((row) => ({ row, features: {}, cached: false }))],
  };
}

/** For a model that shows no hidden states. Its own cache keeps its answers. */
export function fromAnswers(
  predictor: OpenPredictor<Row>,
  { prompt, answer: rules }: PredictorPlan,
): FeatureSource {
  const { identity, showsExamples, costs } = predictor;
  const choices = taskFor(prompt).choices()!;
  const read = taskFor(prompt).readerFor({
    model: identity,
    answer: rules,
    data: { label: prompt.goldNames },
  });
  return {
    base: identity as FeatureSource['base'],
    showsExamples,
    costs,
    async *see<R extends Row>(rows: R[]) {
      for await (const answered of (predictor as OpenPredictor<R>).ask(rows))
        yield answered.map(({ answer, ...rest }) => ({
          ...rest,
          features:
            answer.kind === 'failed' ? { failure: answer.reason } : { words: wordsOf(read(answer), choices) },
        }));
    },
  };
}

/** `typical` are the rows in which the engine finds what prompts share. The same ones always give the same states. */
export function fromStates(
  model: Model & { hiddenStates: HiddenStates },
  { prompt, typical }: { prompt: BoundPrompt; typical: Row[] },
  services: PredictorServices,
  work: AskOptions,
): FeatureSource {
  const { identity, hiddenStates } = model;
  const { labels } = prompt;
  const task = taskFor(prompt);
  const choices = task.choices()!;
  // Fields have no answers to score, so their states are those before the object begins.
  const scoring = task.scoring?.() ?? { answers: ['{'] };
  const scoreCount = scoring.answers.length * (scoring.leads?.length ?? 1);
  const read = task.readerFor({ model: identity, answer: {} });
  const firstTokensOnly = !scoring.leads && labels.length > mostLabelsScoredInFull;
  const cache = services.openStateCache(
    identity,
    { ...scoring, ...(firstTokensOnly && { firstTokensOnly }) },
    scoreCount + hiddenStates.width,
  );
  const costs = { loadingSeconds: 0 };
  const load = loadingOnce(model, costs, work);
  /** Computed in this run, and so as good as new even without the cache. */
  const fresh = new Set<string>();

  const questionOf = (row: Row) => {
    const examples = examplesShownTo(prompt, row);
    return { messages: messagesFor(prompt, row, examples), examples };
  };
  const askedOf = <R extends Row>(row: R) => {
    const question = questionOf(row);
    const cells = row.cells.map((cell) => (cell.startsWith('[') && listIn(cell) ? cell : blankCell));
    const blank = unlessBroken(() => messagesFor(prompt, { ...row, cells }, question.examples)) ?? [
      { role: 'user' as const, content: blankCell },
    ];
    return { row, ...question, blank, key: JSON.stringify([question.messages, blank]) };
  };
  const featuresIn = (vector: Float32Array): RowFeatures => {
    const logProbabilities = Array.from(vector.subarray(0, scoreCount), (score) =>
      Number.isFinite(score) ? score : null,
    );
    return {
      ...(task.scoring && { words: wordsOf(read({ kind: 'scores', logProbabilities }), choices) }),
      states: vector.subarray(scoreCount),
    };
  };
  const ofTypical = typical.map(askedOf);

  async function* see<R extends Row>(rows: R[], keeps: boolean): AsyncGenerator<Seen<R>[]> {
    const asked = rows.map(askedOf).map((one) => ({
      ...one,
      vector: work.useCache || fresh.has(one.key) ? cache.get(one.key) : undefined,
    }));
    yield asked.flatMap(({ row, messages, examples, key, vector }) =>
      vector ? { row, messages, examples, features: featuresIn(vector), cached: !fresh.has(key) } : [],
    );
    const missing = [
      ...groupBy(
        asked.filter(({ vector }) => !vector),
        ({ key }) => key,
      ).values(),
    ];
    if (missing.length === 0) return;
    await load();
    const request = {
      prompts: missing.map(([first]) => first!.messages),
      blanks: missing.map(([first]) => first!.blank),
      typicalPrompts: ofTypical.map(({ messages }) => messages),
      typicalBlanks: ofTypical.map(({ blank }) => blank),
      ...scoring,
      firstTokensOnly,
    };
    for await (const results of hiddenStates.ask(request, work))
      yield results.flatMap((result) => {
        const copies = missing[result.index]!;
        let features: Seen<R>['features'] = {
          failure: 'failure' in result ? result.failure : 'The model gave numbers that are not finite.',
        };
        if (!('failure' in result) && result.states.every(Number.isFinite)) {
          const vector = new Float32Array(scoreCount + result.states.length);
          vector.set(result.scores.map((score) => score ?? -Infinity));
          vector.set(result.states, scoreCount);
          if (keeps) cache.put([[copies[0]!.key, vector]]);
          if (keeps) fresh.add(copies[0]!.key);
          features = featuresIn(vector);
        }
        return copies.map(({ row, messages, examples }) => ({
          row,
          messages,
          examples,
          features,
          cached: false,
        }));
      });
  }
  return { base: identity, showsExamples: true, costs, see, questionOf };
}

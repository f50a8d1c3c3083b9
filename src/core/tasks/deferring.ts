import type { Judgement, Task } from './task';

/**
 * A deferred row as it counts wherever prompts compete, so that deferring never gains anything: it keeps what is wrong
 * in its guess, and loses what is right.
 */
export function asMistake<J extends Pick<Judgement, 'predicted' | 'outcome' | 'guess'>>(
  task: Task,
  gold: string,
  one: J,
): J {
  if (one.guess === undefined) return one;
  const predicted = task.isRight(gold, one.guess) ? null : (task.wrongPartOf?.(gold, one.guess) ?? one.guess);
  return { ...one, predicted, outcome: predicted === null ? 'unparsed' : 'wrong' };
}

/** A deferred row as it would be without `unsure`. */
export function asAnswered<J extends Judgement>(task: Task, one: J): J {
  if (one.guess === undefined) return one;
  return {
    ...one,
    guess: undefined,
    predicted: one.guess,
    outcome: task.isRight(one.gold, one.guess) ? 'right' : 'wrong',
  };
}

export const isAnswered = ({ outcome }: Pick<Judgement, 'outcome'>): boolean => outcome !== 'deferred';

export const isMistake = ({ outcome }: Pick<Judgement, 'outcome'>): boolean =>
  outcome !== 'right' && outcome !== 'deferred';

/** Any task, with `unsure`. */
export function withDeferring(task: Task): Task {
  return {
    ...task,
    fit(readings, answer) {
      const fitted = task.fit(readings, answer);
      return answer.unsure === undefined ? fitted : { ...fitted, unsure: answer.unsure };
    },
    decide(reading, fitted) {
      const decided = task.decide(reading, fitted);
      const { predicted, confidence, isUnread } = decided;
      // A row with no confidence cannot be shown to be sure.
      const isUnsure =
        fitted.unsure !== undefined && predicted !== null && !isUnread && (confidence ?? 0) < fitted.unsure;
      return isUnsure ? { ...decided, predicted: null, guess: predicted } : decided;
    },
    metric() {
      const metric = task.metric();
      return { ...metric, termsOf: (gold, one) => metric.termsOf(gold, asMistake(task, gold, one)) };
    },
    figuresOf(judgements, known) {
      if (judgements.every(isAnswered)) return task.figuresOf(judgements, known);
      const figures = task.figuresOf(judgements.filter(isAnswered));
      const [rows, deferred] = [judgements.length, judgements.length - figures.rows];
      const groups = new Set(judgements.map(({ group }) => group)).size;
      return { ...figures, rows, groups, deferred, metric: { ...figures.metric, deferred: deferred / rows } };
    },
    changesByLabel: (pairs) =>
      task.changesByLabel(
        pairs.map((pair) => ({
          ...pair,
          first: asMistake(task, pair.gold, pair.first),
          second: asMistake(task, pair.gold, pair.second),
        })),
      ),
  };
}

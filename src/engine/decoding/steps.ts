import type { Steps } from './scheduler';

/** The same work, where the reply has begun with these tokens. */
export function* after<Result>(begun: readonly number[], steps: Steps<Result>): Steps<Result> {
  for (let step = steps.next([]); ;) {
    if (step.done) return step.value;
    step = steps.next(yield step.value.map((tokens) => [...begun, ...tokens]));
  }
}

/** Several pieces of work on one prompt, side by side. */
export function* together<Result>(all: Steps<Result>[]): Steps<Result[]> {
  let states = all.map((steps) => steps.next([]));
  while (!states.every(({ done }) => done)) {
    const distributions = yield states.flatMap((state) => (state.done ? [] : state.value));
    let end = 0;
    states = states.map((state, i) =>
      state.done ? state : all[i]!.next(distributions.slice(end, (end += state.value.length))),
    );
  }
  return states.map(({ value }) => value as Result);
}

export type Result<Value> = { index: number } & ({ value: Value } | { failure: string });

/** Sent after every call of a graph, which is also when work can be stopped. `trunk` is the share of it computed. */
export type Update<Value> = { trunk: number } | { results: Result<Value>[]; written?: string[] };

/** Log-probabilities of answers or classes. Null for an answer too unlikely to finish. */
export type Scores = (number | null)[];

const count = (amount: number) => Math.max(0, amount).toLocaleString('en-US');
const remedy = 'Shorten it, or choose a model with a longer context.';

export function tooLong(index: number, tokens: number, room: number): Result<never> {
  return {
    index,
    failure: `Too long: the prompt has ${count(tokens)} tokens, and the model has room for ${count(room)}. ${remedy}`,
  };
}

/** For a prompt whose tokens were not all counted. */
export function farTooLong(index: number, contextLength: number): Result<never> {
  return {
    index,
    failure: `Too long: the prompt has more than the ${count(contextLength)} tokens of the model's context. ${remedy}`,
  };
}

export type Result<Value> = { index: number } & ({ value: Value } | { failure: string });

/** Sent after every call of a graph, which is also when work can be stopped. `trunk` is the share of it computed. */
export type Update<Value> = { trunk: number } | { results: Result<Value>[]; written?: string[] };

/** Log-probabilities of answers or classes. Null for an answer too unlikely to finish. */
export type Scores = (number | null)[];

export function tooLong(index: number, tokens: number, room: number): Result<never> {
  const count = (amount: number) => Math.max(0, amount).toLocaleString('en-US');
  return {
    index,
    failure: `Too long: the prompt has ${count(tokens)} tokens, and the model has room for ${count(room)}. Shorten it, or choose a model with a longer context.`,
  };
}

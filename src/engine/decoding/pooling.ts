/**
 * The last token's state, and then the mean of all tokens'. `tokens` has each token's state at each layer. The layers are
 * scaled alike and added up, which learns as well as keeping them apart, in a fraction of the room.
 */
export function pooled(tokens: Float32Array[][]): Float32Array {
  const last = tokens.at(-1)!;
  const width = last[0]!.length;
  const all = new Float32Array(2 * width);
  const add = (state: Float32Array | Float64Array, start: number) => {
    let squares = 0;
    for (const value of state) squares += value * value;
    const size = Math.sqrt(squares / width) || 1;
    for (let i = 0; i < width; i++) all[start + i]! += state[i]! / size;
  };
  last.forEach((state, layer) => {
    const total = new Float64Array(width);
    for (const token of tokens) for (let i = 0; i < width; i++) total[i]! += token[layer]![i]!;
    add(state, 0);
    add(total, width);
  });
  return all;
}

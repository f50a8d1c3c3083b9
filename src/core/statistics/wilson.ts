export const z95 = 1.959963984540054;

/** Wilson's score interval, at 95%. */
export function wilsonInterval(successes: number, trials: number): [number, number] {
  const centre = (successes + z95 ** 2 / 2) / (trials + z95 ** 2);
  const radius =
    (z95 * Math.sqrt((successes * (trials - successes)) / trials + z95 ** 2 / 4)) / (trials + z95 ** 2);
  return [successes === 0 ? 0 : centre - radius, successes === trials ? 1 : centre + radius];
}

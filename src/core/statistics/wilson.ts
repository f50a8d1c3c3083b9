export const z95 = 1.959963984540054;

/** Wilson's score interval, at 95% unless another critical value is given. */
export function wilsonInterval(successes: number, trials: number, z = z95): [number, number] {
  const centre = (successes + z ** 2 / 2) / (trials + z ** 2);
  const radius =
    (z * Math.sqrt((successes * (trials - successes)) / trials + z ** 2 / 4)) / (trials + z ** 2);
  return [successes === 0 ? 0 : centre - radius, successes === trials ? 1 : centre + radius];
}

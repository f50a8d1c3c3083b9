import { rollup, sum } from 'd3-array';
import { z95 } from './wilson';

// Prediction-powered inference for a share, with power tuning (Angelopoulos, Duchi and Zrnic 2023).

/** Whether a labelled row has the label, and was given it. Rows with one `group` are not independent. */
interface CheckedRow {
  has: boolean;
  isGiven: boolean;
  group: number;
}

interface ShareEstimate {
  estimate: number;
  interval: [number, number];
}

// With fewer mistakes, or fewer rows on either side of the label, the normal interval is too narrow.
const leastEvents = 20;
const clamp = (value: number) => Math.min(1, Math.max(0, value));

/** The share of `rows` that have a label, of which the model gave it to `given`. `checked` is a random sample with gold. */
export function poweredShare(checked: readonly CheckedRow[], given: number, rows: number): ShareEstimate {
  const own = normalEstimate(
    checked.map((row) => ({ ...row, weight: 1 })),
    given,
    rows,
  );
  const having = checked.filter(({ has }) => has).length;
  const mistakes = checked.filter(({ has, isGiven }) => has !== isGiven).length;
  const ends = [...own.interval];
  if (Math.min(mistakes, having, checked.length - having) < leastEvents) {
    // As in Agresti and Coull's interval, the sample gains a little of each outcome that it may lack by luck.
    const unseen = [0, 1, 2, 3].map((cell) => ({
      has: cell > 1,
      isGiven: cell % 2 === 1,
      group: -1 - cell,
      weight: z95 ** 2 / 4,
    }));
    ends.push(
      ...normalEstimate([...checked.map((row) => ({ ...row, weight: 1 })), ...unseen], given, rows).interval,
    );
  }
  return { estimate: clamp(own.estimate), interval: [clamp(Math.min(...ends)), clamp(Math.max(...ends))] };
}

function normalEstimate(
  checked: (CheckedRow & { weight: number })[],
  given: number,
  rows: number,
): ShareEstimate {
  type Weighted = (typeof checked)[number];
  const size = sum(checked, ({ weight }) => weight);
  const meanOf = (valueOf: (row: Weighted) => number) =>
    sum(checked, (row) => row.weight * valueOf(row)) / size;
  const [truth, predicted] = [meanOf(({ has }) => Number(has)), meanOf(({ isGiven }) => Number(isGiven))];
  const covariance = meanOf(({ has, isGiven }) => Number(has && isGiven)) - truth * predicted;
  const pooled = (predicted * size + given) / (size + rows);
  const variance = (pooled * (1 - pooled) * (size + rows)) / (size + rows - 1);
  // How far the predictions are trusted. At 0, the estimate is the share among the labelled rows.
  const trust = variance > 0 ? clamp(covariance / ((1 + size / rows) * variance)) : 0;

  const [share, correction] = [given / rows, truth - trust * predicted];
  const residualOf = ({ has, isGiven }: Weighted) => Number(has) - trust * Number(isGiven) - correction;
  const byGroup = rollup(
    checked,
    (group) => group[0]!.weight * sum(group, residualOf) ** 2,
    ({ group }) => group,
  );
  const error = Math.sqrt(sum(byGroup.values()) / size ** 2 + (trust ** 2 * share * (1 - share)) / rows);
  const estimate = trust * share + correction;
  return { estimate, interval: [estimate - z95 * error, estimate + z95 * error] };
}

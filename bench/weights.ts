import { percent } from '../src/core/format';
import { smolLM2, snips } from './tasks';
import { against, agreement, gigabytes, planOf, Workbench, type Measured, type Options } from './workbench';

// A shared machine's speed drifts by a third within minutes, so the weights take turns, this many rows at a time.
const rowsInTurn = 49;

/** What rounding the weights costs and gains, on SNIPS with SmolLM2-360M. */
export async function weights(options: Options): Promise<void> {
  const contenders = await Promise.all(
    ['float32', 'int8', 'int4'].map(async (kind) => ({
      kind,
      plan: await planOf(
        snips(options),
        smolLM2('360M'),
        `model.weights=${kind}`,
        `data.limit=${options.rows ?? 'null'}`,
      ),
      bench: new Workbench(options.scratch),
      turns: [] as Measured[],
    })),
  );
  try {
    for (let first = 0; first < contenders[0]!.plan.rows.length; first += rowsInTurn) {
      for (const { plan, bench, turns } of contenders) {
        turns.push(await bench.evaluate({ ...plan, rows: plan.rows.slice(first, first + rowsInTurn) }));
      }
    }
  } finally {
    for (const { bench } of contenders) bench.engine.stop();
  }

  const totals = contenders.map(({ kind, turns }) => ({
    kind,
    rows: new Map(turns.flatMap(({ rows }) => [...rows])),
    seconds: turns.reduce((sum, { seconds }) => sum + seconds, 0),
    peak: turns.at(-1)!.peakMemory,
  }));
  const exact = totals[0]!;
  for (const { kind, rows, seconds, peak } of totals) {
    const judged = [...rows.values()];
    const accuracy = judged.filter(({ outcome }) => outcome === 'right').length / rows.size;
    const same = agreement(exact, (id) => rows.get(id)?.predicted);
    const [ratio, total] = [exact.seconds / seconds, peak + process.resourceUsage().maxRSS * 1024];
    console.log(
      `${kind}, ${rows.size} rows: ${(rows.size / seconds).toFixed(2)} rows/s, ${ratio.toFixed(2)} times float32, accuracy ${percent(accuracy)}, same label ${percent(same)}, engine's peak ${gigabytes(peak)}, with the command's ${gigabytes(total)}`,
    );
    if (kind === 'int8')
      console.log(
        against(same >= 0.95, '95%'),
        against(ratio >= 1.3, '1.3 times'),
        against(total < 1.2e9, '1.2 GB'),
      );
  }
}

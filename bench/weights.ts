import { percent } from '../src/core/format';
import { smolLM2, snips } from './tasks';
import { against, agreement, gigabytes, measure, planOf, type Options } from './workbench';

/** What rounding the weights costs and gains, on SNIPS with SmolLM2-360M. */
export async function weights(options: Options): Promise<void> {
  const run = (kind: string) =>
    measure(
      options,
      planOf(
        snips(options),
        smolLM2('360M'),
        `model.weights=${kind}`,
        `data.limit=${options.rows ?? 'null'}`,
      ),
    );
  const exact = await run('float32');
  console.log(
    `float32, ${exact.rows.size} rows: ${exact.speed.toFixed(2)} rows/s, accuracy ${percent(exact.accuracy)}, engine's peak ${gigabytes(exact.peakMemory)}`,
  );
  for (const kind of ['int8', 'int4']) {
    const own = await run(kind);
    const [same, ratio] = [agreement(exact, (id) => own.rows.get(id)?.predicted), own.speed / exact.speed];
    const total = own.peakMemory + process.resourceUsage().maxRSS * 1024;
    console.log(
      `${kind}: ${own.speed.toFixed(2)} rows/s, ${ratio.toFixed(2)} times float32, accuracy ${percent(own.accuracy)}, same label ${percent(same)}, engine's peak ${gigabytes(own.peakMemory)}, with the command's ${gigabytes(total)}`,
    );
    if (kind === 'int8')
      console.log(
        against(same >= 0.95, '95%'),
        against(ratio >= 1.3, '1.3 times'),
        against(total < 1.2e9, '1.2 GB'),
      );
  }
}

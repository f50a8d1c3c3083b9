import type { RunView } from '../../src/core/views/resultsPage';
import { stabilitySection } from '../../src/report/evidenceTables';
import { Button } from '../controls';
import { FigureTable } from '../FigureTable';
import { send } from '../host';
import { showing } from '../queries';

/** The result of the check, if the run had one. Each change leads to the rows that it flips. */
export function Stability({ run: { stability, figures, query } }: { run: RunView }) {
  if (!stability) return null;
  const { table, notes } = stabilitySection(stability, figures.metric);
  const link = (i: number, text: string) => (
    <button class="link" {...showing(query, { flippedBy: stability.effects[i]!.change })}>
      {text}
    </button>
  );
  return (
    <div class="stability">
      <FigureTable table={table} link={link} />
      <p class="quiet">{notes.join(' ')}</p>
    </div>
  );
}

export function StabilityOffer() {
  return (
    <>
      <p>
        See how many rows get another label after a change that should not matter, such as the order of the
        labels or a few typos. The model answers every row again for each change.
      </p>
      <Button onClick={() => send({ kind: 'checkStability' })}>Check Stability</Button>
    </>
  );
}

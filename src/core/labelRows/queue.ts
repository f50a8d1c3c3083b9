import type { RowToLabel } from './labels';

// The page moves through this at once, by itself. The extension follows with the same actions.

/** A row that was labelled, or without `gold` skipped. */
export interface Step {
  row: RowToLabel;
  gold?: string;
}

/** Each names its row, so that none can land on another, however late it arrives. */
export type Action = ({ kind: 'step' } | { kind: 'undo' }) & Step;

export interface Queue {
  /** The first is the one that is shown. */
  upcoming: RowToLabel[];
  /** What can be undone, the latest last. */
  steps: Step[];
}

const mostSteps = 50;

export function advanced({ upcoming, steps }: Queue, { kind, ...step }: Action): Queue {
  const others = upcoming.filter(({ key }) => key !== step.row.key);
  const earlier = steps.filter(({ row }) => row.key !== step.row.key);
  return kind === 'undo'
    ? { upcoming: [step.row, ...others], steps: earlier }
    : { upcoming: others, steps: [...earlier, step].slice(-mostSteps) };
}

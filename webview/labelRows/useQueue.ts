import { useEffect, useReducer, useRef, useState } from 'preact/hooks';
import type { LabelRowsView } from '../../src/core/labelRows/page';
import { advanced, type Action, type Queue } from '../../src/core/labelRows/queue';
import { send } from '../host';

/** A press this soon after the row changed by itself was meant for the row before. */
const timeToSee = 600;

const longestWait = 3000;

// Outside any component, since the extension's count lasts as long as the page does.
let lastNumber = 0;

export interface Moves {
  queue: Queue;
  /** How many actions the extension has not answered, once that is taking too long. */
  overdue: number;
  label: (gold: string) => void;
  skip: () => void;
  undo: () => void;
}

/** The extension's queue, with the actions that it has not answered yet. So the next row never waits for it. */
export function useQueue(view: LabelRowsView, handled: number): Moves {
  const [, redraw] = useReducer((times: number) => times + 1, 0);
  const own = useRef<{ sent: { action: Action; number: number }[]; queue: Queue; heldUntil: number }>({
    sent: [],
    queue: view,
    heldUntil: 0,
  }).current;
  own.sent = own.sent.filter(({ number }) => number > handled);
  const queue = own.sent.reduce<Queue>((before, { action }) => advanced(before, action), view);
  const expected = own.queue.upcoming[0]?.key;
  if (expected !== undefined && expected !== queue.upcoming[0]?.key) own.heldUntil = Date.now() + timeToSee;
  own.queue = queue;

  const oldest = own.sent[0]?.number;
  const [late, setLate] = useState<number>();
  useEffect(() => {
    const timer = setTimeout(() => setLate(oldest), longestWait);
    return () => clearTimeout(timer);
  }, [oldest]);

  const act = (action: Action) => {
    own.sent.push({ action, number: ++lastNumber });
    own.queue = advanced(own.queue, action);
    send({ kind: 'act', action, number: lastNumber, destination: view.destination });
    redraw(undefined);
  };
  const step = (gold?: string) => {
    const [row] = own.queue.upcoming;
    if (row && Date.now() >= own.heldUntil) act({ kind: 'step', row, gold });
  };
  return {
    queue,
    overdue: late === oldest ? own.sent.length : 0,
    label: step,
    skip: () => step(),
    undo() {
      const last = own.queue.steps.at(-1);
      if (last) act({ kind: 'undo', ...last });
    },
  };
}

import { SingleBar } from 'cli-progress';
import type { Activity } from '../core/work';
import { printable, warn } from './terminal';

const secondsBetweenLines = 10;

/** A bar on a terminal. Elsewhere, such as in a CI log, a line for each new step and every ten seconds. */
export function showProgress(): {
  update: (activity: Activity) => void;
  say: (line: string) => void;
  stop: () => void;
} {
  if (!process.stderr.isTTY) {
    let last = { stage: '', time: 0 };
    const update = ({ title, share, step, isCalibrating, run }: Activity) => {
      // A study has many runs, so there all the steps of asking a model count as one.
      const isOnRows =
        step?.code === 'rows' || step?.code === 'trainingRows' || (run !== undefined && step !== undefined);
      const what = step?.code === 'searching' ? step.move : isOnRows || title;
      const stage = JSON.stringify([run, isCalibrating, step?.code === 'trainingRows', what]);
      if (stage === last.stage && Date.now() - last.time < 1000 * secondsBetweenLines) return;
      last = { stage, time: Date.now() };
      warn(
        share && !run && !isOnRows && step?.code !== 'searching'
          ? `${title}: ${Math.floor(100 * share)}%`
          : title,
      );
    };
    return { update, say: warn, stop: () => undefined };
  }

  const bar = new SingleBar({
    stream: process.stderr,
    format: '{bar} {title}',
    barsize: 20,
    barCompleteChar: '█',
    barIncompleteChar: '░',
    clearOnComplete: true,
    linewrap: true,
  });
  bar.start(1, 0, { title: 'Starting' });
  return {
    update({ title, share = 0 }) {
      bar.update(share, { title: printable(title) });
    },
    say(line) {
      bar.stop();
      warn(line);
      bar.start(1, 0, { title: '' });
    },
    stop() {
      bar.stop();
    },
  };
}

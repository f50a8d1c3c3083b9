import { duration } from '../../core/format';
import type { ServerModel } from '../../core/models/ports';
import type { Work } from '../../core/work';

// In seconds. The pauses grow, so that a slow server does not fill a log.
const firstNotice = 3;
const longestPause = 30;

/** Says so while requests are under way and the server answers none. Waiting between requests does not count. */
export class SilenceWatch {
  private underWay = 0;
  /** For how many seconds the server has been silent, as last said. */
  private silent = 0;
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly server: Pick<ServerModel, 'url' | 'timeout'>) {}

  /** `isAnswer` tells what the server sent from a request that was given up. */
  async during<T>(request: Promise<T>, isAnswer: (result: T) => boolean, work: Work): Promise<T> {
    if (this.underWay++ === 0) this.noticeLater(work);
    try {
      const result = await request;
      if (isAnswer(result)) {
        this.silent = 0;
        this.noticeLater(work);
      }
      return result;
    } finally {
      if (--this.underWay === 0) clearTimeout(this.timer);
    }
  }

  private noticeLater(work: Work): void {
    const pause = Math.min(longestPause, this.silent || firstNotice);
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      this.silent += pause;
      const { url, timeout } = this.server;
      work.onActivity({
        title: `No reply from ${new URL(url).origin} for over ${duration(this.silent)}. Each try waits up to ${duration(timeout)} (model.timeout)`,
      });
      this.noticeLater(work);
    }, 1000 * pause);
  }
}

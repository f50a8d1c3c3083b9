import type { Bookmark, FromPage, PageState } from '../src/core/results/page';

const host = acquireVsCodeApi<Bookmark | undefined>();

export function send(message: FromPage): void {
  host.postMessage(message);
}

export function receive(show: (state: PageState) => void): void {
  window.addEventListener('message', ({ data }: MessageEvent<PageState>) => {
    host.setState(data.bookmark);
    show(data);
  });
  send({ kind: 'ready' });
}

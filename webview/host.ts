import type { DataPageState, FromDataPage } from '../src/core/inspection/page';
import type { Bookmark, FromPage, PageState } from '../src/core/results/page';

const host = acquireVsCodeApi<Bookmark | undefined>();

type State = PageState | DataPageState;

export function send(message: FromPage | FromDataPage): void {
  host.postMessage(message);
}

export function receive(show: (state: State) => void): void {
  window.addEventListener('message', ({ data }: MessageEvent<State>) => {
    if (data.page === 'results') host.setState(data.bookmark);
    show(data);
  });
  send({ kind: 'ready' });
}

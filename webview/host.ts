import type { FromPreviewPage, PreviewBookmark, PreviewPageState } from '../src/core/authoring/page';
import type { DataPageState, FromDataPage } from '../src/core/inspection/page';
import type { FromStudyPage, StudyBookmark, StudyPageState } from '../src/core/studies/page';
import type { Bookmark, FromPage, PageState } from '../src/core/views/resultsPage';

const host = acquireVsCodeApi<Bookmark | StudyBookmark | PreviewBookmark | undefined>();

type State = PageState | DataPageState | StudyPageState | PreviewPageState;

export function send(message: FromPage | FromDataPage | FromStudyPage | FromPreviewPage): void {
  host.postMessage(message);
}

export function receive(show: (state: State) => void): void {
  window.addEventListener('message', ({ data }: MessageEvent<State>) => {
    if (data.page !== 'data') host.setState(data.bookmark);
    show(data);
  });
  send({ kind: 'ready' });
}

import type { FromPreviewPage, PreviewBookmark, PreviewPageState } from '../src/core/authoring/page';
import type { FromImprovePage, ImprovePageState } from '../src/core/improve/page';
import type { DataPageState, FromDataPage } from '../src/core/inspection/page';
import type { FromLabelRowsPage, LabelRowsBookmark, LabelRowsPageState } from '../src/core/labelRows/page';
import type { FromStudyPage, StudyBookmark, StudyPageState } from '../src/core/studies/page';
import type { Bookmark, FromPage, PageState } from '../src/core/views/resultsPage';

const host = acquireVsCodeApi<Bookmark | StudyBookmark | PreviewBookmark | LabelRowsBookmark | undefined>();

type State =
  PageState | DataPageState | StudyPageState | PreviewPageState | ImprovePageState | LabelRowsPageState;

export function send(
  message: FromPage | FromDataPage | FromStudyPage | FromPreviewPage | FromImprovePage | FromLabelRowsPage,
): void {
  host.postMessage(message);
}

export function receive(show: (state: State) => void): void {
  window.addEventListener('message', ({ data }: MessageEvent<State>) => {
    if (data.page !== 'data' && data.page !== 'improve') host.setState(data.bookmark);
    show(data);
  });
  send({ kind: 'ready' });
}

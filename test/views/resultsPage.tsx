import type { Run } from '../../src/core/runs/run';
import { RunExplorer } from '../../src/core/views/explorer';
import { firstQuery, type PageState, type RowQuery } from '../../src/core/views/resultsPage';
import { Page } from '../../webview/Page';

/** The results page of a finished run, as the extension would fill it. */
export function pageOf(
  run: Run | RunExplorer,
  { query, ...state }: Partial<PageState> & { query?: Partial<RowQuery> } = {},
) {
  const view = (run instanceof RunExplorer ? run : new RunExplorer(run)).view({ ...firstQuery, ...query });
  return <Page state={{ page: 'results', title: 'p', datasets: [], problems: [], run: view, ...state }} />;
}

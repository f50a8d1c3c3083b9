import { render } from 'preact';
import { DataPage } from './data/DataPage';
import { receive } from './host';
import { ImprovePage } from './ImprovePage';
import { keepingFocus } from './keepFocus';
import { LabelRowsPage } from './labelRows/LabelRowsPage';
import { Page } from './Page';
import { PreviewPage } from './preview/PreviewPage';
import { StudyPage } from './study/StudyPage';

const root = document.body.appendChild(document.createElement('main'));
receive((state) =>
  keepingFocus(() => {
    if (state.page === 'data') render(<DataPage state={state} />, root);
    else if (state.page === 'improve') render(<ImprovePage state={state} />, root);
    else if (state.page === 'labelRows') render(<LabelRowsPage state={state} />, root);
    else if (state.page === 'preview') render(<PreviewPage state={state} />, root);
    else render(state.page === 'study' ? <StudyPage state={state} /> : <Page state={state} />, root);
  }),
);

import { render } from 'preact';
import { DataPage } from './data/DataPage';
import { receive } from './host';
import { Page } from './Page';

const root = document.body.appendChild(document.createElement('main'));
receive((state) => {
  render(state.page === 'data' ? <DataPage state={state} /> : <Page state={state} />, root);
});

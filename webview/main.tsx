import { render } from 'preact';
import { receive } from './host';
import { Page } from './Page';

const root = document.body.appendChild(document.createElement('main'));
receive((state) => {
  render(<Page state={state} />, root);
});

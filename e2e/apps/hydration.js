import { createElement as h } from 'react';
import { hydrateRoot } from 'react-dom/client';

// It differs from what the server sent, so React clears the document and renders it again.
window.hydrate = () =>
  hydrateRoot(document, h('html', null, h('head'), h('body', null, h('p', null, 'Recovered'))), {
    onRecoverableError() {},
  });

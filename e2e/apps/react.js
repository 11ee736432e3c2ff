import * as Dialog from '@radix-ui/react-dialog';
import { createElement as h } from 'react';
import { createRoot } from 'react-dom/client';
import { BrowserRouter, Link, Route, Routes } from 'react-router';

const checkout = h(
  Dialog.Root,
  null,
  h(Dialog.Trigger, null, 'Checkout'),
  h(
    Dialog.Portal,
    null,
    h(Dialog.Overlay, { style: { position: 'fixed', inset: 0, background: '#0008' } }),
    h(
      Dialog.Content,
      { style: { position: 'fixed', top: 40, left: 40, padding: 20, background: 'white' } },
      h(Dialog.Title, null, 'Pay'),
      h(Dialog.Description, null, 'Your card'),
      h(Dialog.Close, null, 'Cancel'),
      h('input', { 'aria-label': 'Card' }),
    ),
  ),
);

createRoot(document.querySelector('#app')).render(
  h(
    BrowserRouter,
    null,
    h(Link, { to: '/' }, 'Home'),
    h(Link, { to: '/help' }, 'Help'),
    h(
      Routes,
      null,
      h(Route, { path: '/', element: checkout }),
      h(Route, { path: '/help', element: h('kimi-chat', { 'data-mode': 'inline', open: true }) }),
    ),
  ),
);

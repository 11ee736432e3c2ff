import { createApp, h } from 'vue';
import { createRouter, createWebHistory, RouterLink, RouterView } from 'vue-router';

const routes = [
  { path: '/', component: { render: () => h('p', 'Welcome') } },
  { path: '/help', component: { render: () => h('kimi-chat', { mode: 'inline', open: '' }) } },
];
const link = (to, text) => h(RouterLink, { to }, () => text);

createApp({ render: () => [link('/', 'Home'), link('/help', 'Help'), h(RouterView)] })
  .use(createRouter({ history: createWebHistory(), routes }))
  .mount('#app');

export { ActionLines, SpokenActions } from './action-lines.tsx';
export { default as css } from './actions.css?inline';
export { ConfirmationCard } from './confirmation-card.tsx';

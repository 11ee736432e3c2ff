// What only some answers have. Each name is that of a folder under `features/`, and of its entry.
import { lazyFeature } from '../../ui/lazy-feature.tsx';

const actions = lazyFeature('actions', () => import('../actions/actions.tsx'));
const forms = lazyFeature('forms', () => import('../forms/forms.tsx'));
const sources = lazyFeature('sources', () => import('../sources/sources.tsx'));

export const ActionLines = actions((feature) => feature.ActionLines);
export const ConfirmationCard = actions((feature) => feature.ConfirmationCard);
export const SpokenActions = actions((feature) => feature.SpokenActions, { quiet: true });
export const ContactForm = forms((feature) => feature.ContactForm);
export const Feedback = forms((feature) => feature.Feedback);
export const Sources = sources((feature) => feature.Sources);

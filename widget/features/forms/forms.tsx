export { ContactForm } from './contact-form.tsx';
export { Feedback } from './feedback.tsx';
export { default as css } from './forms.css?inline';

export default {
  helpful: 'Helpful',
  unhelpful: 'Not helpful',
  comment: 'Add a comment (optional)',
  thanks: 'Thank you for your feedback.',
  contact: 'Leave a message for the team',
  email: 'Your e-mail address',
  question: 'Your question',
  contactNote: 'This conversation is sent along with it.',
  contactSent: 'Sent. The team will reply by e-mail.',
};

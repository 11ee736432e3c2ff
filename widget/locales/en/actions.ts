export default {
  confirmTitle: 'Shall I go ahead?',
  actionDone: 'Done',
  actionDeclined: 'Not done',
  actionFailed: 'Failed',
  actionUnknown: 'Not confirmed: it may or may not have happened',
  approve: 'Approve',
  decline: 'Decline',
};

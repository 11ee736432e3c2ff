export default {
  approve: 'Approve',
  decline: 'Decline',
};

export default {
  sources: 'Sources',
};

export default {
  team: 'Team',
  handedBack: 'The AI assistant is back.',
};

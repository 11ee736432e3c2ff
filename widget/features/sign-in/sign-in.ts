// Loaded once the page has named a user.
export { createIdentity } from './identity.ts';

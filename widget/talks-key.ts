/** Stored while a person may reply. It makes the launcher load the panel, which then looks for news. */
export const TALKS_KEY = 'kimi-chat:talks';

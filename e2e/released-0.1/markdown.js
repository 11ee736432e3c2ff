export * from './chunks/markdown-C9uWCTWu.js';

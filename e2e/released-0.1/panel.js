export * from './chunks/panel-BfOUVOpe.js';

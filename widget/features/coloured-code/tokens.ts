import { type ParseOptions, SugarHigh, tokenize } from 'sugar-high/core';
import * as css from 'sugar-high/lang/css';
import * as javascript from 'sugar-high/lang/javascript';
import * as json from 'sugar-high/lang/json';
import * as python from 'sugar-high/lang/python';
import * as shell from 'sugar-high/lang/shell';
import * as typescript from 'sugar-high/lang/typescript';

/** The names that a fence may give. The tokenizer for JavaScript knows JSX, and so reads HTML too. */
const LANGUAGES: [RegExp, ParseOptions][] = [
  [/^(jsx?|javascript|html|xml)$/i, { tokenize: (code) => javascript.tokenize(code, {}) }],
  [/^(tsx?|typescript)$/i, typescript],
  [/^jsonc?$/i, json],
  [/^css$/i, css],
  [/^(py|python)$/i, python],
  [/^(sh|bash|zsh|shell)$/i, shell],
];
const COLOURED = /keyword|string|class|property|entity|comment/;
/** A block is coloured in one task, and on odd input the time grows with the square of its length. */
const MAX_LENGTH = 10_000;

export interface Token {
  text: string;
  /** Absent for text that keeps the ordinary colour. */
  kind?: string;
}

/** The code in pieces, or none if it is to stay plain. */
export function toTokens(code: string, language: string): Token[] {
  const [, options] = LANGUAGES.find(([names]) => names.test(language)) ?? [];
  if (!options || code.length > MAX_LENGTH) return [];
  const tokens = tokenize(code, options).map(([type, text]) => ({
    text,
    kind: SugarHigh.TokenTypes[type]?.match(COLOURED)?.[0],
  }));
  // Visitors copy this text and run it, so a slip of the tokenizer must not change it.
  return tokens.map(({ text }) => text).join('') === code ? tokens : [];
}

import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Plugin } from 'vite';

const BUNDLE = fileURLToPath(import.meta.resolve('marked'));
const ENTRY = resolve(dirname(BUNDLE), '../src/lexer-only.ts');
const EXPORTS = `export { _Lexer as Lexer } from './Lexer.ts';
export { _Tokenizer as Tokenizer } from './Tokenizer.ts';`;

/** Options that widget/markdown/lexer.ts never sets. Once they are known to be off, their code is dropped. */
const UNUSED_OPTIONS = /this\.options\.(pedantic|extensions|hooks|silent)\b/g;
/** Their defaults, and those of options that only the renderer reads. */
const UNUSED_DEFAULTS = /^ {4}(pedantic|extensions|hooks|silent|async|renderer|walkTokens): (false|null),$/gm;
/** The tokenizer's two methods for HTML, which ours replaces. */
const HTML_METHODS = /^ {2}(html|tag)\(src: .*(\n( {4}.*)?)+\n {2}\}$/gm;
/** Rules that only those options, those methods and the renderer read. */
const UNUSED_RULES = [
  ...['pedantic', 'pedanticHrefTitle', 'pedanticHeadingBeginRegex', 'listReplaceNesting'],
  ...['startATag', 'endATag', 'startPreScriptTag', 'endPreScriptTag'],
  ...['escapeTest', 'escapeReplace', 'escapeTestNoEncode', 'escapeReplaceNoEncode'],
  ...['percentDecode', 'spaceLine', 'notSpaceStart', 'endingNewline'],
].join('|');
const RULE_DEFINITION = new RegExp(`^ {2}((${UNUSED_RULES}): .*|html),$`, 'gm');
const RULE_USE = new RegExp(`\\.(${UNUSED_RULES}|block\\.html)\\b`);

const map: { sources: string[]; sourcesContent: string[] } = JSON.parse(
  readFileSync(`${BUNDLE}.map`, 'utf8'),
);
const modules = new Map(
  map.sources.map((path, n) => [resolve(dirname(BUNDLE), path), map.sourcesContent[n]]),
);
modules.set(ENTRY, EXPORTS);

/**
 * marked's `edit` only builds a regular expression, so a rule that nothing uses can go. The bundler knows a pure
 * function by its name, in every module, so it gets one that no function of ours has.
 */
export const MARKED_RULE_BUILDER = 'buildMarkedRule';

const [, ruleTable = ''] = /^export const other = \{$(.+?)^\};/ms.exec(map.sourcesContent.join('\n')) ?? [];
/** The long names in marked's private table of expressions, which the minifier may shorten. */
export const MARKED_PRIVATE_NAMES = new RegExp(`^(${ruleTable.match(/(?<=^ {2})\w+(?=:)/gm)?.join('|')})$`);

/**
 * marked is published as one file that builds its HTML renderer as it loads, so no bundler may drop that
 * renderer, which is 3.7 KB of gzip. Its source map holds the original modules, and this builds the lexer
 * from those. The build fails if a release moves them, or reads a rule that is left out here.
 */
export function markedLexer(): Plugin {
  return {
    name: 'marked-lexer',
    enforce: 'pre',
    resolveId(id, importer = '') {
      if (id === 'marked') return ENTRY;
      const path = resolve(dirname(importer), id);
      return modules.has(path) ? path : undefined;
    },
    load(id) {
      const source = modules.get(resolve(id));
      if (id.endsWith('rules.ts')) {
        return source?.replace(RULE_DEFINITION, '').replace(/\bedit(?=\()/g, MARKED_RULE_BUILDER);
      }
      if (id.endsWith('defaults.ts')) return source?.replace(UNUSED_DEFAULTS, '');
      return source?.replace(UNUSED_OPTIONS, 'undefined').replace(HTML_METHODS, '');
    },
    generateBundle(_options, files) {
      for (const file of Object.values(files)) {
        const used = file.type === 'chunk' && RULE_USE.exec(file.code);
        if (used) this.error(`marked now reads ${used[1]}, which marked-lexer.ts leaves out.`);
      }
    },
  };
}

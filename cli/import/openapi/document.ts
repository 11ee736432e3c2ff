import $RefParser, { type FileInfo, JSONParserErrorGroup } from '@apidevtools/json-schema-ref-parser';
import { recordIn, type Schema } from '../schema.ts';

/** Downloads another file of the same description. */
export type Download = (url: string) => Promise<string>;

/** Any other file could be a secret, which a reference would copy into a tool's description. */
const DESCRIPTION_FILE = /^(?!https?:).*\.(json|ya?ml)$/i;

/** The description in this text, with the files that it refers to. Nothing if the text is no description. */
export async function parseDocument(text: string, location: string, download?: Download) {
  const parse = { text: false, binary: false };
  const given = { order: 1, canRead: true, read: () => text };
  const parsed = await $RefParser.parse(location, { parse, resolve: { given, file: false, http: false } });
  const document: Schema = recordIn(parsed);
  const version = document.openapi ?? document.swagger;
  if (version === undefined) return undefined;
  if (!/^3(\.[01](\.|$)|$)/.test(String(version))) {
    throw new Error(`This is OpenAPI ${version}. Convert it to 3.0 or 3.1 first.`);
  }
  if (!/\$ref["']?\s*:\s*["']?[^#"'\s{]/.test(text)) return document;

  const isNeighbour = ({ url }: FileInfo) => URL.parse(url)?.origin === URL.parse(location)?.origin;
  const resolve = download
    ? {
        file: false,
        neighbour: { order: 1, canRead: isNeighbour, read: ({ url }: FileInfo) => download(url) },
      }
    : { file: { canRead: DESCRIPTION_FILE } };
  // A broken reference stays as it is, and costs only the operations that need it.
  await $RefParser.bundle(location, document, { parse, resolve, continueOnError: true }).catch((error) => {
    if (!(error instanceof JSONParserErrorGroup)) throw error;
    // After this fault the parser joins no files at all, so carrying on would blame the wrong references.
    if (error.errors.some(({ message }) => message.startsWith('Cannot resolve local file'))) {
      throw new Error('The description refers to a file on this computer, which an address may not do.');
    }
  });
  return document;
}

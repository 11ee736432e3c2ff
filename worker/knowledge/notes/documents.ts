// An uploaded file becomes a note's text.
import type { Connection } from '../../kimi/client.ts';
import { FAILURE_ADVICE, inWords } from '../../kimi/failure-words.ts';
import { extractText } from '../../kimi/files.ts';
import { type Refusal, refuse } from '../../refusal.ts';
import { csvAsText } from './csv.ts';

export const MAX_FILE_BYTES = 10 * 1024 * 1024;

const READ_HERE = ['txt', 'text', 'md', 'markdown', 'csv', 'tsv'];
const READ_BY_MOONSHOT = ['pdf', 'doc', 'docx', 'xls', 'xlsx', 'ppt', 'pptx'];
export const FILE_ENDINGS = [...READ_HERE, ...READ_BY_MOONSHOT];

export async function textOfFile(connection: Connection, file: File): Promise<string | Refusal> {
  const ending = file.name.trim().split('.').at(-1)?.toLowerCase() ?? '';
  if (!FILE_ENDINGS.includes(ending)) {
    return refuse(
      'bad_request',
      `${file.name} is of a kind that cannot be read. Use text, Markdown, CSV, PDF or Office.`,
    );
  }
  if (file.size > MAX_FILE_BYTES)
    return refuse('too_long', `${file.name} is over ${MAX_FILE_BYTES / 1024 / 1024} MB.`);

  const text = READ_HERE.includes(ending)
    ? await readHere(file, ending)
    : await readByMoonshot(connection, file);
  if (typeof text !== 'string' || text.trim()) return text;
  return refuse('bad_request', `${file.name} has no text. A scan needs text recognition first.`);
}

async function readHere(file: File, ending: string): Promise<string | Refusal> {
  const text = await file.text();
  // Any other encoding, and any binary file, leaves one of these.
  if (/[\0\ufffd]/.test(text))
    return refuse('bad_request', `${file.name} is not UTF-8. Save it as UTF-8, and upload it again.`);
  const plain = text.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n');
  return ending.endsWith('sv') ? csvAsText(plain) : plain;
}

async function readByMoonshot(connection: Connection, file: File): Promise<string | Refusal> {
  const extracted = await extractText(connection, file);
  return 'text' in extracted
    ? extracted.text
    : refuse(
        'model_unavailable',
        `${file.name} could not be read. ${inWords(FAILURE_ADVICE[extracted.failure])}`,
      );
}

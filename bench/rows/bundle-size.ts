import { readFile } from 'node:fs/promises';
import { gzipSync } from 'node:zlib';
import { BUNDLE_FOLDER } from '../../e2e/support/bundle.ts';
import { format, type Result } from '../report.ts';

export async function bundleSize(): Promise<Result[]> {
  const kilobytes = gzipSync(await readFile(`${BUNDLE_FOLDER}/index.js`)).length / 1000;
  return [
    {
      what: "The Worker's bundle, gzip",
      figure: `${format(kilobytes, 1)} KB`,
      beside: 'Agents SDK 448 KB (quoted)',
      target: 'at most 140 KB',
      holds: kilobytes <= 140,
    },
  ];
}

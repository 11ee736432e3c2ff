// Builds dist/lib, the JavaScript and types that the npm package ships, one file for each source file.
import { execSync } from 'node:child_process';
import { rmSync } from 'node:fs';

const EMIT = '--noEmit false --declaration --rewriteRelativeImportExtensions --rootDir . --outDir dist/lib';

rmSync('dist/lib', { recursive: true, force: true });
for (const project of ['worker', 'cli', 'widget/tsconfig.public.json']) {
  execSync(`tsc -p ${project} ${EMIT}`, { stdio: 'inherit' });
}

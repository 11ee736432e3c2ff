import { execSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import bundle from './bundle.ts';

/** Everything that writes to dist/ happens here, before any test reads it. */
export default function setUp(): void {
  mkdirSync('dist', { recursive: true });
  execSync('npm pack --pack-destination dist', { stdio: 'pipe' });
  bundle();
}

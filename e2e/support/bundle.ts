import { execFileSync } from 'node:child_process';

export const BUNDLE_FOLDER = 'dist/worker';

/** Builds the widget and the Worker, exactly as a deploy would. */
export default function bundle(): void {
  execFileSync('npx', ['--no', '--', 'wrangler', 'deploy', '--dry-run', '--outdir', BUNDLE_FOLDER], {
    stdio: 'pipe',
  });
}

// The one test command: `node scripts/test.mjs`. It installs what the tests need, then runs the unit, Rust and
// browser tests. With `--lint` it first runs the formatters' checks, the linters and the type checker.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { findBrowser } from '../services/web/scripts/browser.js';

const root = fileURLToPath(new URL('..', import.meta.url));
const web = join(root, 'services', 'web');
const failed = [];

/** Runs a command through the shell, which is what finds `npm.cmd` on Windows. */
function run(command, cwd = root) {
  console.log(`\n> ${command}`);
  return spawnSync(command, { cwd, shell: true, stdio: 'inherit' }).status === 0;
}

/** A step that the later ones cannot do without. */
function prepare(command, cwd) {
  if (run(command, cwd)) return;
  console.error(`\nStopped, because \`${command}\` failed.`);
  process.exit(1);
}

function check(command, cwd) {
  if (!run(command, cwd)) failed.push(command);
}

function installBrowser() {
  const sudo = process.getuid?.() === 0 ? '' : 'sudo ';
  const apt = `${sudo}env DEBIAN_FRONTEND=noninteractive apt-get`;
  if (existsSync('/etc/debian_version')) {
    run(`${apt} update`);
    run(`${apt} install -y --no-install-recommends chromium fonts-dejavu-core`);
  }
  if (!findBrowser()) prepare('npx playwright install chromium', web);
}

prepare('npm ci --include=dev --no-audit --no-fund', web);
prepare('npm run build', web);
// Every cargo command below embeds this build, and makes none of its own.
process.env.LINEAL_WEB_DIST = join(web, 'dist');
if (!findBrowser()) installBrowser();

if (process.argv.includes('--lint')) {
  check('cargo fmt --all --check');
  check('cargo clippy --workspace --all-targets --locked -- -D warnings');
  check('npm run lint', web);
  check('npm run typecheck', web);
}
check('npm test', web);
check('cargo test --workspace --locked --no-fail-fast');
// The browser tests drive the `lineal` binary, which cargo has just built for the end-to-end tests.
check('npm run test:browser', web);

console.log(failed.length > 0 ? `\nFailed:\n  ${failed.join('\n  ')}` : '\nEverything passed.');
process.exit(failed.length > 0 ? 1 : 0);

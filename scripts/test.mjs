// The one test command: `node scripts/test.mjs`. It installs what the tests need, then runs the unit, Rust and
// browser tests. With `--lint` it first runs the formatters' checks, the linters and the type checker.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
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

const sudo = process.getuid?.() === 0 ? '' : 'sudo ';
const apt = `${sudo}env DEBIAN_FRONTEND=noninteractive apt-get`;
const hasApt = existsSync('/etc/debian_version');

function installBrowser() {
  if (hasApt) {
    run(`${apt} update`);
    run(`${apt} install -y --no-install-recommends chromium fonts-dejavu-core`);
  }
  if (!findBrowser()) prepare('npx playwright install chromium', web);
}

/** The programs that the tests of the database agents start their own servers with, which they look for here too. */
function missingServers() {
  const versions = existsSync('/usr/lib/postgresql') ? readdirSync('/usr/lib/postgresql') : [];
  const folders = [
    ...process.env.PATH.split(delimiter),
    '/usr/sbin',
    ...versions.map((one) => `/usr/lib/postgresql/${one}/bin`),
  ];
  return ['initdb', 'mariadbd'].filter((name) => !folders.some((folder) => existsSync(join(folder, name))));
}

/** Installs only programs: no cluster is made and no service is left running. */
function installServers(missing) {
  const install = `${apt} install -y --no-install-recommends`;
  if (hasApt) run(`${apt} update`);
  if (hasApt && missing.includes('mariadbd')) run(`${install} mariadb-server-core mariadb-client-core`);
  if (hasApt && missing.includes('initdb') && run(`${install} postgresql-common`)) {
    const settings = '/etc/postgresql-common/createcluster.d';
    run(`${sudo}mkdir -p ${settings} && echo 'create_main_cluster = false' | ${sudo}tee ${settings}/lineal.conf`);
    run(`${install} postgresql`);
    run(`${sudo}rm ${settings}/lineal.conf`);
  }
  if (missingServers().length === 0) return;
  console.error(`\nCannot install ${missingServers().join(' and ')}, so the tests of the database agents will fail.`);
  console.error('Install PostgreSQL and MariaDB, and put their programs on PATH. Neither needs to run.');
}

prepare('npm ci --include=dev --no-audit --no-fund', web);
prepare('npm run build', web);
// Every cargo command below embeds this build, and makes none of its own.
process.env.LINEAL_WEB_DIST = join(web, 'dist');
if (!findBrowser()) installBrowser();
if (process.platform !== 'win32' && missingServers().length > 0) installServers(missingServers());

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

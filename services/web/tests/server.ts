/** Runs the real `lineal serve` on the example estate for the length of the browser tests. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

const repository = resolve(import.meta.dirname, '../../..');
const target = resolve(repository, process.env.CARGO_TARGET_DIR ?? 'target');
const binary =
  process.env.LINEAL_TEST_BINARY ?? join(target, 'debug', process.platform === 'win32' ? 'lineal.exe' : 'lineal');

export const EXAMPLE = join(repository, 'examples', 'roastery');
/** The origin of the page that the tests frame the explorer in. They serve that page themselves. */
export const PORTAL = 'http://localhost:4899';

/** What the tests need to know of the server. */
export interface Served {
  url: string;
  token: string;
  /** The project of the example estate. */
  project: string;
  /** A folder that the server may scan. */
  scratch: string;
}

/** A private Neo4j, unless `LINEAL_TEST_NEO4J` names one, as it does for the Rust tests. */
function neo4j() {
  if (!process.env.LINEAL_TEST_NEO4J) return { LINEAL_NEO4J__HEAP: '1g' };
  const { protocol, host, username, password } = new URL(process.env.LINEAL_TEST_NEO4J);
  return {
    LINEAL_NEO4J__URI: `${protocol}//${host}`,
    LINEAL_NEO4J__USER: username,
    LINEAL_NEO4J__PASSWORD: decodeURIComponent(password),
  };
}

export default async function serve() {
  if (!existsSync(binary)) throw new Error(`There is no ${binary}: run "cargo build" first.`);
  const home = mkdtempSync(join(tmpdir(), 'lineal-browser-'));
  const scratch = mkdtempSync(join(home, 'scratch-'));
  const project = `example-${Date.now().toString(36)}`;
  const settings = {
    LINEAL_DATA_DIR: join(home, 'data'),
    LINEAL_GATEWAY__ALLOWED_ORIGINS: PORTAL,
    // On a Neo4j that others use, leave their queued runs to them.
    LINEAL_WORKER__PROJECTS: project,
    ...neo4j(),
  };
  const server = spawn(
    binary,
    ['serve', EXAMPLE, '--project', project, '--listen', '127.0.0.1:0', '--format', 'json'],
    {
      cwd: home,
      env: { ...process.env, ...settings },
      stdio: ['ignore', 'pipe', 'inherit'],
    },
  );
  const ended = once(server, 'exit');

  const signIn = await new Promise<string>((ready, fail) => {
    let printed = '';
    server.stdout.on('data', (chunk: Buffer) => {
      printed += chunk.toString();
      if (printed.trimEnd().endsWith('}')) ready((JSON.parse(printed) as { signIn: string }).signIn);
    });
    void ended.then(() => fail(new Error('lineal serve ended before it was ready.')));
  });
  const [url, token] = signIn.split('/#token=') as [string, string];
  process.env.BROWSER_TEST_SERVER = JSON.stringify({ url, token, project, scratch } satisfies Served);

  return async () => {
    server.kill('SIGINT');
    await ended;
    rmSync(home, { recursive: true, force: true, maxRetries: 20, retryDelay: 500 });
  };
}

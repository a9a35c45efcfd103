/** Runs the real `lineal serve` on the example estate for the length of the browser tests. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

const repository = resolve(import.meta.dirname, '../../..');
const target = resolve(repository, process.env.CARGO_TARGET_DIR ?? 'target');
export const binary =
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
  /** The variables with which another server shares its Neo4j. */
  neo4j: Record<string, string>;
}

const connection = (uri: string, user: string, password: string) => ({
  LINEAL_NEO4J__URI: uri,
  LINEAL_NEO4J__USER: user,
  LINEAL_NEO4J__PASSWORD: password,
});

/** The Neo4j that `LINEAL_TEST_NEO4J` names, as it does for the Rust tests. */
function namedNeo4j() {
  if (!process.env.LINEAL_TEST_NEO4J) return undefined;
  const { protocol, host, username, password } = new URL(process.env.LINEAL_TEST_NEO4J);
  return connection(`${protocol}//${host}`, username, decodeURIComponent(password));
}

function privateNeo4j(home: string) {
  const read = (name: string) => readFileSync(join(home, 'data', 'neo4j', name), 'utf8').trim();
  return connection(`bolt://127.0.0.1:${read('ready')}`, 'neo4j', read('password'));
}

/** Starts `lineal serve` on a free port with its data under `home`, and waits until it is ready. */
export async function launch(home: string, parameters: string[], settings: Record<string, string>) {
  const server = spawn(binary, ['serve', ...parameters, '--listen', '127.0.0.1:0', '--format', 'json'], {
    cwd: home,
    env: { ...process.env, LINEAL_DATA_DIR: join(home, 'data'), ...settings },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const ended = once(server, 'exit');
  const signIn = await new Promise<string>((ready, fail) => {
    let printed = '';
    server.stdout.on('data', (chunk: Buffer) => {
      printed += chunk.toString();
      if (printed.trimEnd().endsWith('}')) ready((JSON.parse(printed) as { signIn: string }).signIn);
    });
    void ended.then(() => fail(new Error('lineal serve ended before it was ready.')));
  });
  const stop = async () => {
    server.kill('SIGINT');
    await ended;
  };
  return { url: readFileSync(join(home, 'data', 'serve.url'), 'utf8'), token: signIn.split('/#token=')[1]!, stop };
}

export default async function serve() {
  if (!existsSync(binary)) throw new Error(`There is no ${binary}: run "cargo build" first.`);
  const home = mkdtempSync(join(tmpdir(), 'lineal-browser-'));
  const scratch = mkdtempSync(join(home, 'scratch-'));
  const project = `example-${Date.now().toString(36)}`;
  const settings = {
    LINEAL_GATEWAY__ALLOWED_ORIGINS: PORTAL,
    // On a Neo4j that others use, leave their queued runs to them.
    LINEAL_WORKER__PROJECTS: project,
    ...(namedNeo4j() ?? { LINEAL_NEO4J__HEAP: '1g' }),
  };
  const { url, token, stop } = await launch(home, [EXAMPLE, '--project', project], settings);
  const neo4j = namedNeo4j() ?? privateNeo4j(home);
  process.env.BROWSER_TEST_SERVER = JSON.stringify({ url, token, project, scratch, neo4j } satisfies Served);

  return async () => {
    await stop();
    rmSync(home, { recursive: true, force: true, maxRetries: 20, retryDelay: 500 });
  };
}

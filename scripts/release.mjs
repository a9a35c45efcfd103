// Packs a built binary, the manual and the example estate into a release archive, and writes its SHA-256 beside it.
//
//     node scripts/release.mjs [BINARY] [FOLDER]        by default target/release/lineal, into target/dist
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const windows = process.platform === 'win32';
const program = windows ? 'lineal.exe' : 'lineal';
const binary = resolve(process.argv[2] ?? join(root, 'target', 'release', program));
const folder = resolve(process.argv[3] ?? join(root, 'target', 'dist'));

const version = execFileSync(binary, ['--version'], { encoding: 'utf8' }).trim().split(' ').at(-1);
const system = { win32: 'windows', darwin: 'macos' }[process.platform] ?? process.platform;
const name = `lineal-${version}-${system}-${process.arch}`;
const archive = name + (windows ? '.zip' : '.tar.gz');

const stage = mkdtempSync(join(tmpdir(), 'lineal-release-'));
try {
  cpSync(binary, join(stage, name, program));
  for (const part of ['README.md', 'docs', 'examples', 'schema']) {
    cpSync(join(root, part), join(stage, name, part), { recursive: true });
  }
  mkdirSync(folder, { recursive: true });
  // Windows' own tar writes zip files; Git's, which may come first on the path, does not.
  const tar = windows ? join(process.env.SystemRoot, 'System32', 'tar.exe') : 'tar';
  execFileSync(tar, ['-a', '-c', '-f', join(folder, archive), name], { cwd: stage, stdio: 'inherit' });
} finally {
  rmSync(stage, { recursive: true, force: true });
}

const digest = createHash('sha256').update(readFileSync(join(folder, archive))).digest('hex');
writeFileSync(join(folder, `${archive}.sha256`), `${digest}  ${archive}\n`);
console.log(join(folder, archive));

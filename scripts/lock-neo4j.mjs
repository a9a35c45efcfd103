// Rewrites services/neo4j/java/jars.lock for the VERSION in services/neo4j/src/lib.rs. Maven works out which jars that
// Neo4j needs, so that lineal can fetch and check them without Maven.
import { execSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const crate = fileURLToPath(new URL('../services/neo4j', import.meta.url));
const [, version] = readFileSync(join(crate, 'src', 'lib.rs'), 'utf8').match(/VERSION: &str = "(.+)"/);
const jars = mkdtempSync(join(tmpdir(), 'lineal-jars-'));
const maven = [
  'mvn --batch-mode --quiet --strict-checksums',
  'org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies',
  `-Dneo4j.version=${version} -DincludeScope=runtime -Dmdep.useRepositoryLayout=true "-DoutputDirectory=${jars}"`,
];
execSync(maven.join(' '), { cwd: join(crate, 'java'), stdio: 'inherit' });

const paths = readdirSync(jars, { recursive: true }).filter((path) => path.endsWith('.jar'));
const digest = (path) => createHash('sha256').update(readFileSync(join(jars, path))).digest('hex');
const lines = paths.map((path) => path.replaceAll('\\', '/')).sort().map((path) => `${digest(path)}  ${path}\n`);
writeFileSync(join(crate, 'java', 'jars.lock'), lines.join(''));
rmSync(jars, { recursive: true });

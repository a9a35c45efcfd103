/** A team's installation: two gateways behind a proxy under a sub-path, an identity provider and a webhook. */
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { createServer, request, type IncomingMessage, type RequestListener, type Server } from 'node:http';
import { connect, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { json, text } from 'node:stream/consumers';
import { served } from './fixtures';
import { provider } from './provider.js';
import { binary, launch } from './server';

const PREFIX = '/bi/lineal';

async function listen(handler?: RequestListener) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return { server, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

/** Sends each request to the next gateway. For one it removes the sub-path and for the other not: proxies do both. */
function proxy(server: Server, gateways: string[]) {
  let turn = 0;
  function route({ url = '' }: IncomingMessage) {
    const index = turn++ % gateways.length;
    const { hostname, port } = new URL(gateways[index]!);
    return { host: hostname, port: Number(port), path: index === 0 ? url.slice(PREFIX.length) : url };
  }
  server.on('request', (incoming, response) => {
    if (!incoming.url?.startsWith(`${PREFIX}/`)) return response.writeHead(404).end();
    const outgoing = request({ ...route(incoming), method: incoming.method, headers: incoming.headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode!, answer.headers)),
    );
    incoming.pipe(outgoing).on('error', () => response.destroy());
  });
  server.on('upgrade', (incoming, socket) => {
    const { host, port, path } = route(incoming);
    const headers = Object.entries(incoming.headers).map(([name, value]) => `${name}: ${String(value)}\r\n`);
    const gateway = connect(port, host).on('error', () => socket.destroy());
    gateway.write(`GET ${path} HTTP/1.1\r\n${headers.join('')}\r\n`);
    socket.on('error', () => gateway.destroy());
    socket.pipe(gateway).pipe(socket);
  });
}

export async function startSite() {
  const id = randomUUID().slice(0, 8);
  const [sales, people, group] = [`sales-${id}`, `people-${id}`, `finance-${id}`];
  const accounts: Record<string, { preferred_username: string; groups: string[] }> = {
    ann: { preferred_username: `Ann-${id}@example.com`, groups: ['BI Finance', 'Everyone'] },
    bob: { preferred_username: `bob-${id}`, groups: ['BI Finance'] },
    namesake: { preferred_username: `ann-${id}@example.com`, groups: [] },
    admin: { preferred_username: ' Admin', groups: [] },
  };
  const notices: Record<string, string>[] = [];
  const [front, identity] = [await listen(), await listen()];
  const webhook = await listen((incoming, response) => {
    void json(incoming).then((notice) => response.end(String(notices.push(notice as Record<string, string>))));
  });
  const [url, secret] = [front.url + PREFIX, randomUUID()];
  identity.server.on('request', provider({ issuer: identity.url, secret, callback: `${url}/auth/callback`, accounts }));

  const folder = () => mkdtempSync(join(served().scratch, 'site-'));
  const settings = {
    ...served().neo4j,
    LINEAL_GATEWAY__PUBLIC_URL: url,
    LINEAL_OIDC__ISSUER: identity.url,
    LINEAL_OIDC__CLIENT_ID: 'lineal',
    LINEAL_OIDC__CLIENT_SECRET: secret,
    LINEAL_OIDC__LABEL: 'Example',
    [`LINEAL_OIDC__GROUPS__${group}`]: 'BI Finance',
    LINEAL_SCAN__ALLOWED_FOLDERS: served().scratch,
    LINEAL_WORKER__PROJECTS: `${sales},${people}`,
    LINEAL_WORKER__WEBHOOK: webhook.url,
  };
  const home = folder();
  const gateways = [await launch(home, [], settings), await launch(folder(), [], settings)];
  proxy(
    front.server,
    gateways.map((gateway) => gateway.url),
  );

  /** The command line of a machine of its own. */
  function machine(variables: Record<string, string>) {
    const env = { ...process.env, LINEAL_DATA_DIR: folder(), ...variables };
    const start = (...parameters: string[]) => spawn(binary, parameters, { env, cwd: home });
    async function run(...parameters: string[]) {
      const child = start(...parameters);
      const [out, err] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
      return { code: child.exitCode, out, err };
    }
    async function ask<Answer>(...parameters: string[]) {
      const { code, out, err } = await run(...parameters, '--format', 'json');
      if (code !== 0) throw new Error(`lineal ${parameters.join(' ')}: ${err}`);
      return JSON.parse(out) as Answer;
    }
    return { start, run, ask };
  }

  return {
    ...{ url, sales, people, group, accounts, notices, machine },
    /** The command line on the first gateway's machine, with its administrator's token. */
    server: machine({ LINEAL_DATA_DIR: join(home, 'data') }),
    /** A new folder with `dw/estate.sql` in it. */
    checkout(sql: string) {
      const path = folder();
      mkdirSync(join(path, 'dw'));
      writeFileSync(join(path, 'dw', 'estate.sql'), sql);
      return path;
    },
    async stop() {
      await Promise.all(gateways.map((gateway) => gateway.stop()));
      for (const { server } of [front, identity, webhook]) server.close().closeAllConnections();
    },
  };
}

export type Site = Awaited<ReturnType<typeof startSite>>;

/** A team's server as its people meet it: in the browser and at the command line, through the proxy. */
import { once } from 'node:events';
import { readFileSync, rmSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { test, type Page } from '@playwright/test';
import { card, expect, expectAccessible } from './fixtures';
import { startSite, type Site } from './site';

const SALES = 'CREATE TABLE dbo.Orders (Total money);\nGO\nCREATE VIEW dbo.Takings AS SELECT Total FROM dbo.Orders;\n';

let site: Site;

test.beforeAll(async () => {
  site = await startSite();
  const { server, sales, people, group } = site;
  await server.ask('scan', site.checkout(SALES), '--name', 'shop', '--project', sales);
  await server.ask('scan', site.checkout('CREATE TABLE dbo.Salaries (Pay money);'), '--project', people);
  await server.ask('access', 'group', group);
  await server.ask('access', 'grant', 'steward', '--group', group, '--project', sales);
});

test.afterAll(() => site.stop());

const press = (page: Page, name: string | RegExp) => page.getByRole('button', { name }).click();

async function answerProvider(page: Page, account: string) {
  await page.getByLabel('Account').fill(account);
  await press(page, 'Continue');
}

/** As somebody whom the provider has not seen in this browser. */
async function signIn(page: Page, account: string, path = '/') {
  await page.context().clearCookies();
  await page.goto(site.url + path);
  await press(page, 'Sign in with Example');
  await answerProvider(page, account);
}

async function signOut(page: Page) {
  await press(page, 'Account and theme');
  await press(page, 'Sign out');
  await expect(page.getByRole('heading', { name: 'Sign in to lineal' })).toBeVisible();
}

const post = (path: string, body: object) =>
  fetch(site.url + path, {
    method: 'POST',
    headers: { 'Content-Type': 'application/json' },
    body: JSON.stringify(body),
  });

test("a user signs in through the provider and sees only their group's project", async ({ page }) => {
  await page.goto(`${site.url}/`);
  await expect(page.getByRole('button', { name: 'Sign in with Example' })).toBeVisible();
  await expectAccessible(page);
  await signIn(page, 'ann');
  await expect(page.getByText(`The project ${site.sales}`)).toBeVisible();
  await press(page, /^Project:/);
  await expect(page.locator('.menu:popover-open').getByRole('link')).toHaveText([site.sales]);

  await page.goto(`${site.url}/?project=${site.people}`);
  await expect(page.getByRole('heading', { name: 'No such project' })).toBeVisible();
  // Nothing that a browser sends by itself, as it would for another site's form, is worth anything.
  const forged = await page.request.post(`${site.url}/graphql`, { data: { query: '{ me { name } }' } });
  expect(forged.status()).toBe(401);
});

test('a change of groups or name at the provider holds from the next sign-in', async ({ page }) => {
  const bob = site.accounts.bob!;
  await signIn(page, 'bob');
  await expect(page.getByText(`The project ${site.sales}`)).toBeVisible();
  await signOut(page);

  site.accounts.bob = { preferred_username: 'admin', groups: [site.group] };
  await signIn(page, 'bob', `/?project=${site.sales}`);
  await expect(page.getByRole('heading', { name: 'No such project' })).toBeVisible();
  await press(page, 'Account and theme');
  await expect(page.getByText(`Signed in as ${bob.preferred_username}`)).toBeVisible();
});

test("the provider cannot sign anybody in under another user's name", async ({ page }) => {
  await signIn(page, 'ann');
  await signOut(page);
  for (const account of ['admin', 'namesake']) {
    await signIn(page, account);
    await expect(page.getByRole('alert')).toContainText('belongs to another user');
  }
  await signIn(page, 'nobody');
  await expect(page.getByRole('alert')).toContainText('No such account');
});

test('a code is good once, and only with the secret of the sign-in that asked for it', async ({ page }) => {
  const start = async () => (await (await post('/auth/start', {})).json()) as Record<string, string>;
  const [own, other] = [await start(), await start()];
  await page.goto(own.url!);
  const callback = page.waitForRequest(/auth\/callback/);
  await answerProvider(page, 'ann');
  const code = new URL((await callback).url()).searchParams.get('code');
  await expect(page.getByRole('alert')).toContainText('was not started here');

  const finish = async (attempt: object) => (await post('/auth/finish', { ...attempt, code })).status;
  expect(await finish({ ...own, secret: other.secret })).toBe(403);
  expect(await finish(other)).toBe(403);
  expect(await finish(own)).toBe(200);
  expect(await finish(own)).toBe(403);
});

test('the command line signs in through the provider, for 12 hours or until it signs out', async ({ page }) => {
  const laptop = site.machine({ LINEAL_SERVER: site.url });
  expect((await laptop.run('access', 'me')).err).toContain('lineal login');
  const login = laptop.start('login');
  const ended = once(login, 'close');
  for await (const line of createInterface(login.stderr)) {
    if (!line.trim().startsWith('http')) continue;
    await page.goto(line.trim());
    break;
  }
  await answerProvider(page, 'ann');
  expect(await ended).toEqual([0, null]);

  const me = await laptop.ask<{ role: string; expiresAt: string }>('access', 'me', '--project', site.sales);
  expect(me.role).toBe('STEWARD');
  expect(Math.round((Date.parse(me.expiresAt) - Date.now()) / 3_600_000)).toBe(12);
  expect((await laptop.run('lineage', 'Takings.Total', '--project', site.sales)).out).toContain('Orders.Total');
  const hidden = await laptop.run('search', 'Salaries', '--project', site.people);
  expect([hidden.code, hidden.out]).toEqual([2, '']);

  const sessions = () => site.server.ask<object[]>('token', 'list', '--user', site.accounts.ann!.preferred_username);
  const before = (await sessions()).length;
  expect((await laptop.run('logout')).code).toBe(0);
  expect(await sessions()).toHaveLength(before - 1);
  expect((await laptop.run('access', 'me')).code).toBe(2);
});

test('links, exports, the socket, the embedded explorer and GraphiQL stay under the sub-path', async ({ page }) => {
  const faults: string[] = [];
  page.on('response', (response) => response.status() >= 400 && faults.push(response.url()));
  page.on('pageerror', ({ message }) => faults.push(message));
  const subject = `?project=${site.sales}&name=Takings.Total`;
  await signIn(page, 'ann', `/explore${subject}`);
  await expect(card(page, 'Orders')).toBeVisible();

  await press(page, 'Export');
  const download = page.waitForEvent('download');
  await page.getByRole('button', { name: /^CSV/ }).first().click();
  expect(readFileSync(await (await download).path(), 'utf8')).toContain('Orders');

  for (const screen of ['Browse', 'Source to target', 'Glossary', 'External', 'Problems', 'Admin', 'Overview']) {
    await page.getByRole('navigation', { name: 'Main' }).getByRole('link', { name: screen }).click();
    await expect(page.locator('.loading')).toHaveCount(0);
    const links = await page.locator('a[href]').evaluateAll((all) => all.map((a) => (a as HTMLAnchorElement).href));
    const own = links.filter((link) => link.startsWith(new URL(site.url).origin));
    expect(own.filter((link) => !link.startsWith(`${site.url}/`))).toEqual([]);
  }

  const greeting = await page.evaluate((url) => {
    const socket = new WebSocket(`${url.replace('http', 'ws')}/graphql/ws`, 'graphql-transport-ws');
    const payload = { Authorization: `Bearer ${localStorage.getItem(`lineal.token${new URL(url).pathname}`)}` };
    socket.onopen = () => socket.send(JSON.stringify({ type: 'connection_init', payload }));
    return new Promise(
      (resolve) => (socket.onmessage = socket.onclose = (event: object) => resolve((event as MessageEvent).data)),
    );
  }, site.url);
  expect(greeting).toContain('connection_ack');

  await page.goto(`${site.url}/embed${subject}`);
  await expect(card(page, 'Orders')).toBeVisible();
  await expect(page.getByRole('navigation', { name: 'Main' })).toHaveCount(0);

  const schema = page.waitForResponse(`${site.url}/graphql`);
  await page.goto(`${site.url}/graphiql`);
  await schema;
  await page.getByRole('link', { name: 'lineal' }).click();
  await expect(page.getByRole('heading', { name: 'Overview' })).toBeVisible();
  expect(faults).toEqual([]);
});

test('one estate from two folders is one unchanged scan, and its token can read nothing', async ({ page }) => {
  const { url, sales, server } = site;
  const { token } = await server.ask<{ token: string }>('token', 'create', 'ci', '--scan', 'dw', '--project', sales);
  const ci = site.machine({ LINEAL_SERVER: url, LINEAL_TOKEN: token, LINEAL_PROJECT: sales });
  const sql = 'CREATE VIEW dbo.Yearly AS\nSELECT Total FROM dbo.Takings;\n';
  const upload = (text: string, commit: string) =>
    ci.run('scan', site.checkout(text), '--name', 'dw', '--commit', commit);
  const revision = async () => {
    const body = JSON.stringify({ query: `{ project(name: "${sales}") { revision } }` });
    const headers = { Authorization: `Bearer ${reader.token}` };
    return (await fetch(`${url}/graphql`, { method: 'POST', headers, body })).text();
  };
  const reader = await server.ask<{ token: string }>('token', 'create', 'reader', '--days', '1');
  expect((await upload(sql, 'c0ffee1')).code).toBe(0);
  const first = await revision();
  expect(first).toMatch(/"revision":"?\d/);
  expect((await upload(sql.replaceAll('\n', '\r\n'), 'c0ffee2')).code).toBe(0);
  expect(await revision()).toBe(first);

  for (const command of [['search', 'Yearly'], ['lineage', 'Yearly'], ['scans'], ['export', 'project']]) {
    const { code, out, err } = await ci.run(...command);
    expect([code, out, err]).toEqual([2, '', expect.stringContaining('only for updating one scan')]);
  }
  expect((await ci.run('scan', site.checkout(sql), '--name', 'shop')).err).toContain('not good for that');
  await page.goto(`${url}/?project=${sales}#token=${token}`);
  await expect(page.getByRole('alert')).toContainText('only for updating one scan');
  await signOut(page);

  await signIn(page, 'ann', `/browse?project=${sales}`);
  await press(page, /^Current as of/);
  await expect(page.locator('.menu:popover-open').getByRole('link')).toHaveText([/^dwc0ffee2/, /^shop/]);
});

test('a failed scheduled run reaches the webhook, every screen and the command line', async ({ page }) => {
  const { sales, server, notices } = site;
  const folder = site.checkout('CREATE TABLE dbo.Stock (Count int);');
  await server.ask('scan', folder, '--name', 'nightly', '--project', sales);
  rmSync(folder, { recursive: true });
  const add = ['schedules', 'add', '*/5 * * * * *', '--scan', 'nightly', '--project', sales];
  const [schedule] = await server.ask<{ id: string }[]>(...add);
  await expect
    .poll(() => notices[0], { timeout: 120_000 })
    .toMatchObject({ event: 'failed', project: sales, scan: 'nightly' });
  await server.ask('schedules', 'remove', schedule!.id, '--project', sales);

  const { out, err } = await server.run('impact', 'Stock', '--project', sales);
  expect([out, err]).toEqual([expect.stringContaining('Stock'), expect.stringContaining('"nightly" did not succeed')]);
  expect((await server.run('scans', '--check', '--project', sales)).code).toBe(1);

  await signIn(page, 'ann');
  await expect(page.getByRole('heading', { name: 'Overview' })).toBeVisible();
  for (const screen of ['/', '/browse', '/embed', '/explore']) {
    await page.goto(`${site.url}${screen}?project=${sales}&name=Takings`);
    await expect(page.getByText('The scan nightly failed last time, so it is shown as of')).toBeVisible();
  }
  await expectAccessible(page);
});

import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { test as base, expect, type Page } from '@playwright/test';
import type axe from 'axe-core';
import type { Served } from './server';

export { expect };

export const served = () => JSON.parse(process.env.BROWSER_TEST_SERVER!) as Served;

/** Asks the API as the administrator. */
export async function api<Data>(query: string, variables: object = {}): Promise<Data> {
  const { url, token } = served();
  const headers = { 'Content-Type': 'application/json', Authorization: `Bearer ${token}` };
  const response = await fetch(`${url}/graphql`, {
    method: 'POST',
    headers,
    body: JSON.stringify({ query, variables }),
  });
  const { data, errors } = (await response.json()) as { data: Data; errors?: unknown };
  expect(errors).toBeUndefined();
  return data;
}

/** Writes a folder with one SQL file, for a project of its own. */
export function folderOf(name: string, sql: string) {
  const path = join(served().scratch, name);
  mkdirSync(path, { recursive: true });
  writeFileSync(join(path, 'estate.sql'), sql);
  return { path, project: `${served().project}-${name}` };
}

/** Scans some SQL into a project of its own, and gives the project's name. */
export async function projectOf(name: string, sql: string): Promise<string> {
  const folder = folderOf(name, sql);
  const scan = 'mutation($project: String, $path: String) { runScan(project: $project, path: $path) { status } }';
  expect((await api<{ runScan: { status: string } }>(scan, folder)).runScan.status).toMatch(/^SUCCEEDED/);
  return folder.project;
}

/** Opens a screen by a sign-in link, in the example's project unless another is named. */
export async function open(page: Page, path: string, params: Record<string, string> = {}, token = served().token) {
  const { url, project } = served();
  await page.goto(`${url}${path}?${new URLSearchParams({ project, ...params })}#token=${token}`);
}

export const card = (page: Page, title: string) =>
  page.locator('.card').filter({ has: page.locator('.title').getByText(title, { exact: true }) });

export const panel = (page: Page) => page.getByRole('complementary', { name: 'Details' });

const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');

/** Fails on any serious or critical finding of axe, in the light theme and in the dark. */
export async function expectAccessible(page: Page) {
  await expect(page.locator('.loading')).toHaveCount(0);
  await page.evaluate(AXE);
  for (const colorScheme of ['dark', 'light'] as const) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate(() =>
      (window as unknown as { axe: typeof axe }).axe.run({ preload: false }),
    );
    const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
    expect(
      serious.flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`)),
    ).toEqual([]);
  }
}

/** Every test fails on a console error, which a breach of the content security policy is, and on any outside request. */
export const test = base.extend<{ faults: string[] }>({
  faults: [
    async ({ context }, use) => {
      const faults: string[] = [];
      context.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
      context.on('weberror', (thrown) => faults.push(thrown.error().message));
      context.on('request', (request) => {
        const outside = /^https?:/.test(request.url()) && !request.url().startsWith(served().url);
        if (outside && !request.isNavigationRequest()) faults.push(`Asked for ${request.url()}`);
      });
      await use(faults);
      expect(faults).toEqual([]);
    },
    { auto: true },
  ],
});

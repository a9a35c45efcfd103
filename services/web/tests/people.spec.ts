import { randomUUID } from 'node:crypto';
import type { Browser, Page } from '@playwright/test';
import { api, card, expect, expectAccessible, folderOf, open, panel, projectOf, served, test } from './fixtures';

const press = (page: Page, name: string | RegExp) => page.getByRole('button', { name }).click();
const submit = async (page: Page, name: string) => {
  await page.getByRole('dialog').getByRole('button', { name, exact: true }).click();
  await expect(page.getByRole('dialog').getByRole('button', { name, exact: true })).toHaveCount(0);
};

/** Invites a viewer of the example through the app, and accepts in another browser. */
async function inviteViewer(page: Page, browser: Browser) {
  const name = `viewer-${randomUUID().slice(0, 8)}`;
  await open(page, '/admin', { section: 'users' });
  await press(page, 'Invite a user');
  await page.getByLabel('Name').fill(name);
  await submit(page, 'Invite');
  const link = await page.getByRole('textbox', { name: 'Invitation link' }).inputValue();
  await press(page, 'Close');

  await page.getByRole('link', { name: 'Access' }).click();
  await press(page, 'Grant a role');
  await page.getByLabel('Name').fill(name);
  await submit(page, 'Grant');

  const viewer = await browser.newPage();
  await viewer.goto(link);
  await press(viewer, 'Accept the invitation');
  await expect(viewer.getByRole('heading', { name: 'Overview' })).toBeVisible();
  return { viewer, name };
}

test('a view is saved, shared, and opened by an invited viewer', async ({ page, browser }) => {
  const { viewer, name } = await inviteViewer(page, browser);
  await expect(viewer.getByRole('link', { name: 'Admin' })).toHaveCount(0);

  await open(page, '/explore', { name: 'dw.FactSales' });
  await page.getByRole('group', { name: 'Direction' }).getByRole('button', { name: 'Lineage' }).click();
  await press(page, /^View:/);
  await press(page, 'Save as a new view');
  await page.getByLabel('Name').fill('Sources only');
  await submit(page, 'Save');
  await expect(page.getByRole('button', { name: 'View: Sources only' })).toBeVisible();

  await viewer.goto(page.url());
  await expect(viewer.getByText('is not shared with you')).toBeVisible();

  await press(page, /^View:/);
  await press(page, 'Update or share');
  await page.getByLabel('Share with everyone').check();
  await submit(page, 'Save');

  await viewer.reload();
  await expect(viewer.getByRole('button', { name: 'View: Sources only' })).toBeVisible();
  await expect(card(viewer, 'DimProduct')).toBeVisible();
  await expect(card(viewer, 'MonthlyRevenue')).toHaveCount(0);
  await viewer.close();
  await api('mutation($name: String!) { deleteUser(name: $name) }', { name });
});

test('an annotation outlives a rescan, and is found by its words and its term', async ({ page }) => {
  const table = 'CREATE TABLE dbo.Orders (Total money);';
  const project = await projectOf('notes', table);
  await open(page, '/explore', { project, name: 'Orders.Total' });
  await page.getByRole('heading', { level: 1 }).click();
  await panel(page).getByRole('link', { name: 'Business' }).click();
  await press(page, 'Edit');
  await page.getByLabel('Description').fill('Gross takings before refunds');
  await page.getByLabel('Review status').selectOption('Approved');
  await expectAccessible(page);
  await submit(page, 'Save');
  await press(page, 'Add a term');
  await page.getByRole('dialog').getByLabel('Term', { exact: true }).fill('Turnover');
  await submit(page, 'Add');

  folderOf('notes', `CREATE VIEW dbo.Takings AS SELECT Total FROM dbo.Orders;\nGO\n${table}`);
  await page.getByRole('link', { name: 'Admin' }).click();
  await press(page, 'Run notes');
  await page.getByRole('link', { name: 'Runs' }).click();
  await expect(page.getByText('Succeeded', { exact: true })).toHaveCount(2);

  await open(page, '/search', { project, q: 'gross refunds' });
  await page.getByRole('link', { name: 'Total', exact: true }).click();
  await panel(page).getByRole('link', { name: 'Usage' }).click();
  await expect(panel(page).getByText('1 view')).toBeVisible();
  await panel(page).getByRole('link', { name: 'Business' }).click();
  await expect(panel(page).getByText('Gross takings before refunds')).toBeVisible();
  await expectAccessible(page);

  await open(page, '/explore', { project, name: 'Orders.Total', view: 'governance' });
  await card(page, 'Turnover').getByRole('button').click();
  await panel(page).getByRole('link', { name: 'Open in the glossary' }).click();
  await expect(page.getByRole('row', { name: /Orders\.Total/ })).toContainText('Approved');
  await expectAccessible(page);
});

test('a search is kept in a collection', async ({ page }) => {
  await open(page, '/search', { q: 'net amount', kind: 'column' });
  await press(page, 'Save this search');
  await page.getByRole('dialog').getByLabel('Collection', { exact: true }).fill('Money');
  await submit(page, 'Save');
  await open(page, '/search');
  await page.getByRole('link', { name: 'net amount' }).click();
  await expect(page.getByRole('link', { name: 'NetAmount', exact: true }).first()).toBeVisible();
});

test('a wrong token is refused, and the right one signs in', async ({ page, faults }) => {
  await page.goto(`${served().url}/?project=${served().project}`);
  await expectAccessible(page);
  await page.getByLabel('Token').fill('wrong');
  await press(page, 'Sign in');
  await expect(page.getByRole('alert')).toContainText('wrong, expired or revoked');
  await page.getByLabel('Token').fill(served().token);
  await press(page, 'Sign in');
  await expect(page.getByRole('heading', { name: 'Overview' })).toBeVisible();
  // The browser logs each refusal.
  expect(faults.splice(0).filter((fault) => !fault.includes('401'))).toEqual([]);
});

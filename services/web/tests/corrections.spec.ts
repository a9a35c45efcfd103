import type { Page } from '@playwright/test';
import { card, expect, expectAccessible, open, panel, projectOf, test } from './fixtures';

const SHOP = `CREATE TABLE dbo.Orders (Total money);
CREATE TABLE dbo.Refunds (Amount money);
CREATE TABLE dbo.Sales (Amount money);
GO
CREATE PROCEDURE dbo.LoadSales AS INSERT INTO dbo.Sales (Amount) SELECT Total FROM dbo.Orders;
GO
CREATE VIEW dbo.Odd AS SELECT Nope FROM dbo.Refunds;`;

async function submit(page: Page, name: string, reason?: string) {
  const dialog = page.getByRole('dialog');
  if (reason) await dialog.getByLabel('Reason').fill(reason);
  await dialog.getByRole('button', { name, exact: true }).click();
  await expect(dialog).toHaveCount(0);
}

async function choose(page: Page, label: string, name: string) {
  await page.getByRole('button', { name: label }).click();
  await page.getByRole('combobox', { name: label }).fill(name);
  await page.keyboard.press('Enter');
  await expect(page.getByRole('button', { name: `${label}: ${name}` })).toBeVisible();
}

test('a rejected edge stays gone after a rescan, an added one shows as manual, and both are undone', async ({
  page,
}) => {
  const project = await projectOf('edges', SHOP);
  const explore = async () => {
    await open(page, '/explore', { project, name: 'Sales.Amount' });
    await expect(card(page, 'Sales')).toBeVisible();
  };
  await explore();
  await page.locator('.wire.value .reach').dispatchEvent('click');
  await panel(page).getByRole('button', { name: 'Add a source' }).click();
  await choose(page, 'Where the data comes from', 'dbo.Refunds.Amount');
  await submit(page, 'Add', 'Finance keys them in');
  await expect(card(page, 'Refunds')).toBeVisible();
  await panel(page).getByRole('button', { name: 'Reject' }).click();
  await expectAccessible(page);
  await submit(page, 'Reject', 'That load is never run');
  await expect(card(page, 'Orders')).toHaveCount(0);

  await projectOf('edges', `-- Edited.\n${SHOP}`);
  await explore();
  await expect(page.getByRole('list', { name: 'Legend' })).toContainText('Manual');
  await expect(card(page, 'Orders')).toHaveCount(0);
  await page.locator('.wire.manual .reach').dispatchEvent('click');
  await expect(panel(page).getByText('Finance keys them in')).toBeVisible();
  await expectAccessible(page);
  await panel(page).getByRole('button', { name: 'Undo' }).click();
  await submit(page, 'Undo');
  await expect(card(page, 'Refunds')).toHaveCount(0);

  await open(page, '/problems', { project, list: 'corrections' });
  const downloading = page.waitForEvent('download');
  await page.getByRole('button', { name: 'Export' }).click();
  const file = await (await downloading).path();
  await page
    .getByRole('row', { name: /never run/ })
    .getByRole('button', { name: 'Undo' })
    .click();
  await submit(page, 'Undo');
  await explore();
  await expect(card(page, 'Orders')).toBeVisible();

  await open(page, '/problems', { project, list: 'corrections' });
  await page.getByRole('button', { name: 'Import' }).click();
  await page.getByLabel('File').setInputFiles(file);
  await submit(page, 'Import');
  await expect(page.getByRole('row', { name: /never run/ })).toContainText('Rejected');
  await expectAccessible(page);
});

test('a warning is dismissed, and what a rename left is moved in one step', async ({ page }) => {
  const project = await projectOf('renames', SHOP);
  await open(page, '/problems', { project });
  await page.getByRole('link', { name: /Nope/ }).click();
  await panel(page).getByRole('button', { name: 'Dismiss' }).click();
  await submit(page, 'Dismiss', 'Dropped next week');
  await expect(page.getByRole('heading', { name: 'No problems' })).toBeVisible();

  await open(page, '/explore', { project, name: 'Orders.Total' });
  await page.getByRole('heading', { level: 1 }).click();
  await panel(page).getByRole('link', { name: 'Business' }).click();
  await page.getByRole('button', { name: 'Edit' }).click();
  await page.getByLabel('Description').fill('With tax');
  await submit(page, 'Save');

  await projectOf('renames', `\n\n${SHOP.replaceAll('Orders', 'Purchases')}`);
  await open(page, '/problems', { project });
  await expect(page.getByRole('heading', { name: 'No problems' })).toBeVisible();
  await page.getByRole('link', { name: 'Left by a rename' }).click();
  await page
    .getByRole('row', { name: /dbo\.Orders/ })
    .getByRole('button', { name: 'Re-attach' })
    .click();
  await choose(page, 'What it was renamed to', 'dbo.Purchases');
  await submit(page, 'Re-attach');
  await open(page, '/glossary', { project });
  await expect(page.getByRole('row', { name: /Purchases\.Total/ })).toContainText('With tax');
});

import { readFileSync } from 'node:fs';
import type { Page } from '@playwright/test';
import { card, expect, expectAccessible, open, panel, projectOf, test } from './fixtures';

const row = (page: Page, title: string, name: string) =>
  card(page, title).locator('.card-rows').getByRole('button', { name, exact: true });
const switchTo = (page: Page, group: string, name: string) =>
  page.getByRole('group', { name: group }).getByRole('button', { name }).click();

/** Where each card is on the screen, by its id. */
async function places(page: Page) {
  const entries = await page
    .locator('.react-flow__node')
    .evaluateAll((nodes) =>
      nodes.map(
        (node) =>
          [
            node.getAttribute('data-id')!,
            [node.getBoundingClientRect().x, node.getBoundingClientRect().y].join(),
          ] as const,
      ),
    );
  return Object.fromEntries(entries);
}

test("from a report's visual to the highlighted SQL of its source, by keyboard", async ({ page }) => {
  await open(page, '/');
  await expect(page.getByRole('heading', { name: 'Overview' })).toBeVisible();
  await page.keyboard.press('/');
  await page.keyboard.type('Monthly Statement.RevenueByMonth');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('RevenueByMonth');

  await switchTo(page, 'Level', 'Columns');
  await row(page, '#converted', 'AmountInEuro').press('Enter');
  await expect(panel(page).locator('mark').first()).toContainText('ROUND(s.LineAmount * COALESCE(r.RateToEuro, 1), 2)');
  await expect(panel(page).getByText('warehouse/loads.sql').first()).toBeVisible();
  await expect(row(page, 'FactSales', 'NetAmount')).toHaveClass(/lit/);
  await expect(row(page, 'FactSales', 'OrderDate')).toHaveClass(/dim/);
  await expectAccessible(page);
});

test('the impact of a column, as a picture, a table and files', async ({ page }) => {
  await open(page, '/explore', { name: 'dw.DimProduct.UnitCost', direction: 'down' });
  await expect(row(page, 'Sales', 'Margin').first()).toBeVisible();
  await expect(row(page, 'FactSales', 'by LoadFactSales')).toBeVisible();
  await expect(row(page, 'FactSales', 'NetAmount')).toHaveCount(0);

  const exported = async (format: string) => {
    await page.getByRole('button', { name: 'Export' }).click();
    const [download] = await Promise.all([
      page.waitForEvent('download'),
      page.getByRole('button', { name: format, exact: true }).click(),
    ]);
    return readFileSync(await download.path());
  };
  expect((await exported('SVG')).toString()).toMatch(/^<svg[^]*>CostAmount</);
  expect((await exported('PNG')).subarray(1, 4).toString()).toBe('PNG');
  expect((await exported('CSV')).toString()).toContain('CostAmount');

  await page.getByRole('button', { name: 'Show as a table' }).click();
  await page.getByRole('button', { name: 'Steps' }).click();
  await expect(page.locator('tbody tr').first()).toContainText('UnitCost');
  await expect(page.getByRole('row', { name: /^CostAmount/ })).toContainText('Downstream');
  await expectAccessible(page);
  await page.goBack();
  await expect(card(page, 'FactSales')).toBeVisible();
});

test('an edge shows the code that makes it', async ({ page }) => {
  await open(page, '/explore', { name: 'dw.FactSales.CostAmount', direction: 'up', depth: '1' });
  const start = (await row(page, 'DimProduct', 'UnitCost').boundingBox())!;
  await page.mouse.click(start.x + start.width + 10, start.y + start.height / 2);
  await expect(panel(page).getByRole('heading')).toHaveText('UnitCost → CostAmount');
  await expect(panel(page).locator('mark')).toHaveText('x.Quantity * p.UnitCost');
});

test('a table opens to its columns, and one of them lights its path', async ({ page }) => {
  await open(page, '/explore', { name: 'dw.FactSales' });
  await page
    .getByRole('button', { name: /members of FactSales/ })
    .first()
    .click();
  await row(page, 'FactSales', 'Kilograms').first().click();
  await expect(row(page, 'DimProduct', 'BagGrams').first()).toHaveClass(/lit/);
  await expect(card(page, 'ExchangeRate')).toHaveClass(/dim/);

  await page.reload();
  await expect(row(page, 'DimProduct', 'BagGrams').first()).toHaveClass(/lit/);
});

test('expanding moves nothing, and a dragged card stays where it is put', async ({ page }) => {
  await open(page, '/explore', { name: 'mart.Sales.Margin', direction: 'up', depth: '1' });
  await expect(card(page, 'FactSales')).toBeVisible();
  const before = await places(page);
  await page.getByRole('button', { name: /more upstream of FactSales/ }).click();
  await expect(card(page, 'DimProduct')).toBeVisible();
  expect(await places(page)).toMatchObject(before);
  await page.goBack();
  await expect(card(page, 'DimProduct')).toHaveCount(0);

  const top = async () => (await card(page, 'FactSales').boundingBox())!.y;
  const [was, { x }] = [await top(), (await card(page, 'FactSales').boundingBox())!];
  await page.mouse.move(x + 60, was + 20);
  await page.mouse.down();
  await page.mouse.move(x + 60, was + 220, { steps: 20 });
  await page.mouse.up();
  await expect(page).toHaveURL(/at=/);
  await page.reload();
  expect(await top()).toBeGreaterThan(was + 150);
});

test('hiding a kind bridges the path across it', async ({ page }) => {
  await open(page, '/explore', { name: 'Monthly Statement', direction: 'up' });
  await expect(card(page, 'MonthlyRevenue')).toBeVisible();
  await page.getByRole('button', { name: 'Filter' }).click();
  await page.getByRole('checkbox', { name: 'View', exact: true }).uncheck();
  await expect(card(page, 'MonthlyRevenue')).toHaveCount(0);
  await expect(card(page, 'FactSales').first()).toBeVisible();
  await expectAccessible(page);
});

test('5,000 columns in 500 tables are a few cards, and any one can be brought out', async ({ page }) => {
  const columns = Array.from({ length: 10 }, (_, n) => `Amount * ${n} AS c${n}`).join(', ');
  const tables = Array.from({ length: 500 }, (_, n) => `SELECT ${columns} INTO mart.T${n} FROM core.Rate;`);
  const project = await projectOf('wide', ['CREATE TABLE core.Rate (Amount money);', ...tables].join('\nGO\n'));
  await open(page, '/explore', { project, name: 'core.Rate.Amount' });
  await expect(card(page, '496 tables')).toContainText('4,960 columns');
  await expect(page.locator('.card')).toHaveCount(6);

  const before = await places(page);
  await page.getByRole('button', { name: 'Show 8 more' }).click();
  await expect(page.locator('.card')).toHaveCount(14);
  expect(await places(page)).toMatchObject(before);

  await card(page, '488 tables').getByText('488 tables').click();
  await panel(page).getByRole('searchbox').fill('T499');
  await panel(page).getByRole('link', { name: /T499/ }).click();
  await expect(card(page, 'T499')).toBeInViewport();
});

test('names stay text in the picture, the panel and the exported file', async ({ page }) => {
  const name = '<img src=x onerror=alert(1)> & "q"';
  const project = await projectOf(
    'names',
    `CREATE TABLE dbo.A ([${name}] int);\nGO\nCREATE VIEW dbo.B AS SELECT * FROM dbo.A;`,
  );
  await open(page, '/explore', { project, name: 'dbo.A', level: 'member' });
  await row(page, 'B', name).click();
  await expect(panel(page).getByRole('heading', { level: 2 })).toHaveText(name);
  await page.getByRole('button', { name: 'Export' }).first().click();
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('button', { name: 'SVG' }).click(),
  ]);
  expect(readFileSync(await download.path(), 'utf8')).toContain('&lt;img src=x');
});

test('an ambiguous name offers its candidates', async ({ page }) => {
  await open(page, '/explore', { name: 'NetAmount' });
  await page.getByRole('link', { name: /DW\.dw\.FactSales\.NetAmount/ }).click();
  await expect(row(page, 'FactSales', 'NetAmount').first()).toHaveClass(/subject/);
});

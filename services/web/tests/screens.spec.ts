import { once } from 'node:events';
import { createServer } from 'node:http';
import { card, expect, expectAccessible, open, panel, projectOf, served, test } from './fixtures';
import { PORTAL } from './server';

const SCREENS: [path: string, params: Record<string, string>, text: string][] = [
  ['/', {}, 'RoasteryOlap'],
  ['/browse', { kind: 'report' }, 'Reports'],
  ['/sources', {}, 'RateToEuro'],
  ['/glossary', {}, 'Annotated elements'],
  ['/explore', { name: 'dw.FactSales', view: 'all-relationships' }, 'DimProduct'],
  ['/explore', { name: 'dw.FactSales', view: 'governance' }, 'DimProduct'],
  ['/admin', { section: 'scans' }, 'roastery'],
  ['/admin', { section: 'schedules' }, 'Nothing is scheduled'],
  ['/admin', { section: 'dictionary' }, 'Description'],
  ['/admin', { section: 'projects' }, 'default'],
];

for (const [path, params, text] of SCREENS) {
  test(`${path} ${Object.values(params).join(' ')} opens, and is accessible`, async ({ page }) => {
    await open(page, path, params);
    await expect(page.getByRole('main').getByText(text).first()).toBeVisible();
    await expectAccessible(page);
    expect(page.url()).not.toContain('token');
  });
}

test('source to target leads from a pair to its steps', async ({ page }) => {
  await open(page, '/flows', { sourceKind: 'table', targetKind: 'report' });
  await page.getByRole('button', { name: /^Source root/ }).click();
  await page.getByRole('combobox', { name: 'Source root' }).fill('Shop');
  await page.getByRole('option', { name: 'Shop Database' }).click();
  const pair = page
    .getByRole('row')
    .filter({ hasText: /^Product/ })
    .filter({ hasText: 'Monthly Statement' });
  await expect(pair).toBeVisible();
  await expectAccessible(page);
  await pair.getByRole('link', { name: 'Flow detail' }).click();
  await expect(card(page, 'DimProduct').first()).toBeVisible();
  await page.getByRole('button', { name: 'High: columns' }).click();
  await expect(card(page, 'DimProduct').getByRole('button', { name: 'Origin' }).first()).toBeVisible();
});

test('a problem opens at its line, whatever the line endings', async ({ page }) => {
  const project = await projectOf(
    'broken',
    'CREATE TABLE dbo.A (x int);\r\nGO\r\n\r\nCREATE VIEW dbo.B AS\r\nSELECT nothing FROM dbo.A;\r\n',
  );
  await open(page, '/problems', { project });
  await page.getByRole('link', { name: /nothing/ }).click();
  await expect(panel(page).locator('mark')).toHaveText('nothing');
  await expect(panel(page).getByText('line 5')).toBeVisible();
  await expectAccessible(page);
});

test('a mapping is added and removed', async ({ page }) => {
  const project = await projectOf('mapped', 'USE Mart;\nGO\nCREATE VIEW dbo.V AS SELECT x FROM Old.dbo.T;');
  await open(page, '/admin', { project, section: 'mappings' });
  await page.getByRole('button', { name: 'New mapping' }).click();
  await page.getByRole('combobox', { name: 'Of' }).selectOption('Databases');
  await page.getByLabel('Another name of a database').fill('Old');
  await page.getByLabel('The database', { exact: true }).fill('Renamed');
  await page.getByRole('button', { name: 'Save' }).click();
  await expect(page.getByRole('cell', { name: 'Renamed' })).toBeVisible();
  await page.getByRole('link', { name: 'External' }).click();
  await expect(page.getByRole('cell', { name: 'Renamed.dbo', exact: true })).toBeVisible();
  await page.goBack();
  await page.getByRole('button', { name: /Delete the mapping/ }).click();
  await page.getByRole('button', { name: 'Delete', exact: true }).click();
  await expect(page.getByText('No mappings')).toBeVisible();
});

test('the Cypher console runs what is typed', async ({ page }) => {
  await open(page, '/cypher');
  await page.getByRole('textbox', { name: 'Cypher query' }).press('ControlOrMeta+a');
  await page.keyboard.insertText('MATCH (v:View {project: $project, name: $name}) RETURN v.path AS found');
  await page.getByLabel('$name').fill('MonthlyRevenue');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('cell')).toHaveText('DW.mart.MonthlyRevenue');
  await expectAccessible(page);
});

test('GraphiQL opens with examples and uses the token', async ({ page }) => {
  await open(page, '/graphiql');
  await expect(page.getByRole('tab')).toContainText(['Search', 'Lineage', 'Impact']);
  await page.getByRole('button', { name: /Execute query/ }).click();
  await expect(page.getByRole('region', { name: 'Result Window' })).toContainText('"elements"');
  await page.getByRole('button', { name: /settings/i }).click();
  await expect(page.getByRole('dialog')).toBeVisible();
});

test('a listed origin may frame the explorer and nothing else, and another origin nothing', async ({
  page,
  faults,
}) => {
  const { url, project, token } = served();
  const frames = ['embed', 'explore'].map(
    (path) =>
      `<iframe id="${path}" width="1200" height="400" src="${url}/${path}?project=${project}&name=mart.Sales.Margin#token=${token}"></iframe>`,
  );
  const portal = createServer((_, response) => response.setHeader('Content-Type', 'text/html').end(frames.join('')));
  const { port } = new URL(PORTAL);
  await once(portal.listen(Number(port), '127.0.0.1'), 'listening');
  const refusals = () => faults.filter((fault) => fault.includes('frame-ancestors')).length;
  try {
    await page.goto(PORTAL);
    await expect(page.frameLocator('#embed').getByRole('button', { name: 'NetAmount' }).first()).toBeVisible();
    await expect.poll(refusals).toBe(1);
    await page.goto(`http://127.0.0.1:${port}`);
    await expect.poll(refusals).toBe(3);
    expect(faults.splice(0)).toHaveLength(3);
  } finally {
    portal.close().closeAllConnections();
  }
});

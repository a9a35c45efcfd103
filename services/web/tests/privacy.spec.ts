import { join } from 'node:path';
import { api, expect, expectAccessible, open, panel, served, test } from './fixtures';
import { EXAMPLE } from './server';

test('an agent profiles files, the report follows their personal data, and a steward stops it', async ({ page }) => {
  const project = `${served().project}-club`;
  const scan = 'mutation($project: String, $path: String) { runScan(project: $project, path: $path) { status } }';
  await api(scan, { project, path: join(EXAMPLE, 'club') });

  await open(page, '/admin', { project, section: 'agents' });
  await page.getByRole('button', { name: 'New agent' }).click();
  await page.getByLabel('Name', { exact: true }).fill('Club files');
  await page.getByRole('textbox', { name: 'Folder' }).fill(join(EXAMPLE, 'club', 'data'));
  await page.getByLabel('Locale').fill('German');
  await page.getByRole('button', { name: 'Save' }).click();
  await expect(page.getByRole('alert')).toContainText('such as en-US');
  await page.getByLabel('Locale').fill('de-DE');
  await page.getByText('Selection and sampling').click();
  await expectAccessible(page);
  await page.getByRole('button', { name: 'Save' }).click();
  const agent = page.getByRole('article', { name: 'Club files' });
  await expect(agent).toContainText('2 assets and 2 profiles');
  await agent.getByRole('button', { name: 'Run Club files' }).click();
  await agent.getByText('History: 2 runs').click();
  await expect(agent.getByRole('table')).toContainText('2 unchanged');
  await expectAccessible(page);

  await agent.getByRole('link', { name: '2 assets' }).click();
  await page
    .getByRole('main')
    .getByRole('link', { name: /^Files/ })
    .first()
    .click();
  await page.getByRole('link', { name: 'shipments.csv', exact: true }).click();
  await panel(page).getByRole('link', { name: 'Data', exact: true }).click();
  await expect(panel(page)).toContainText('120');
  await expectAccessible(page);
  for (const [column, role, chart] of [
    ['ShippedOn', 'figure', 'Time series'],
    ['Origin', 'list', 'Commonest values'],
    ['Price', 'figure', 'Histogram'],
    ['Latitude', 'figure', 'Area covered'],
  ] as const) {
    await panel(page)
      .getByRole('link', { name: new RegExp(`^${column}`) })
      .click();
    await expect(panel(page).getByRole('heading', { name: column })).toBeVisible();
    await expect(panel(page).getByRole(role, { name: chart })).toBeVisible();
    await expectAccessible(page);
    await page.goBack();
  }

  await page.getByRole('link', { name: 'Privacy', exact: true }).click();
  const reports = page.getByRole('table', { name: 'Objects with personal data' }).getByRole('row');
  await expect(reports).toContainText([
    'Name',
    'Direct debits',
    'Club overview',
    'Newsletter reach',
    'Tasting invitations',
  ]);
  await page.getByRole('link', { name: /^Provider/ }).click();
  const path = panel(page).getByRole('list', { name: 'Path of the class' });
  await expect(path.getByRole('listitem').first()).toContainText('Found in its values');
  await expectAccessible(page);
  await path.getByRole('link', { name: 'Mail provider' }).click();
  await expect(panel(page).getByRole('heading', { name: 'Mail provider' })).toBeVisible();
  await panel(page).getByRole('button', { name: 'Overrule' }).click();
  await page.getByLabel('Why').fill('Only the domain is kept.');
  await expectAccessible(page);
  await page.getByRole('button', { name: 'Save' }).click();
  await expect(reports).toHaveCount(3);

  await page.getByRole('link', { name: /^Address/ }).click();
  await expect(panel(page).getByRole('heading', { name: 'Address' })).toBeVisible();
  await path.getByRole('link').first().click();
  await expect(panel(page)).toContainText('none of its values are stored');
  await expect(panel(page)).not.toContainText('example.com');
  await page.getByRole('link', { name: 'Rulings' }).click();
  await expect(page.getByRole('cell', { name: 'Only the domain is kept.' })).toBeVisible();
  await expectAccessible(page);
});

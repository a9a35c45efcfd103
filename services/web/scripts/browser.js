import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { env } from 'node:process';

/**
 * The Chromium, Chrome or Edge that the browser tests drive: `LINEAL_TEST_BROWSER`, or else the first one installed.
 * @returns {string | undefined}
 */
export function findBrowser() {
  const under = (folders, names) => folders.flatMap((folder) => names.map((name) => join(folder, name)));
  const installed = [
    ...under((env.PATH ?? '').split(delimiter), ['chromium', 'google-chrome', 'microsoft-edge']),
    ...under([env.ProgramFiles, env['ProgramFiles(x86)'], env.LOCALAPPDATA].filter(Boolean), [
      'Google/Chrome/Application/chrome.exe',
      'Microsoft/Edge/Application/msedge.exe',
    ]),
    '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
  ];
  return env.LINEAL_TEST_BROWSER ?? installed.find((path) => existsSync(path));
}

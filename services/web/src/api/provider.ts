/** Signing in through the identity provider. Only the tab that started a sign-in has the secret that can finish it. */
import { messageOf } from '../ui/feedback';
import { send } from './client';
import { at } from './root';
import { getToken, setToken } from './token';

const KEY = 'lineal.attempt';

export interface Provider {
  label: string;
  /** The address of the app that the provider sends people back to. */
  home: string;
}

async function ask<Answer>(path: string, body?: object) {
  const response = await send(at(path), body && { method: 'POST', body: JSON.stringify(body) });
  return (await response.json()) as Answer;
}

export const findProvider = () => ask<Provider | null>('/auth/provider');

export async function startSignIn({ home }: Provider) {
  const back = location.pathname.split('/').at(-1) + location.search;
  // A secret that is kept at another address could not be read on the way back.
  if (!location.href.startsWith(home)) return location.assign(home + back);
  const { url, secret } = await ask<{ url: string; secret: string }>('/auth/start', {});
  sessionStorage.setItem(KEY, JSON.stringify({ secret, back }));
  location.assign(url);
}

/** Takes the provider's answer out of the address, if it is there, and returns to the screen that was asked for. */
export async function finishSignIn() {
  const answer = new URLSearchParams(location.hash.slice(1));
  if (!answer.has('state')) return;
  const { secret = '', back = '' } = JSON.parse(sessionStorage.getItem(KEY) ?? '{}') as Record<string, string>;
  sessionStorage.removeItem(KEY);
  history.replaceState(null, '', at(`/${back}`));
  try {
    setToken((await ask<{ token: string }>('/auth/finish', { ...Object.fromEntries(answer), secret })).token);
  } catch (error) {
    setToken(getToken(), messageOf(error));
  }
}

/** The signed-in token, shared by the app and GraphiQL. */
import { root } from './root';

const KEY = `lineal.token${root()}`;

/** A framed explorer keeps its token in memory, so that it neither replaces nor borrows the user's own. */
const framed = window.self !== window.top;
let token = framed ? null : localStorage.getItem(KEY);
let refusal: string | undefined;
const listeners = new Set<() => void>();

export const getToken = () => token;

/** Why the user was signed out, when it was not their own doing. */
export const getRefusal = () => refusal;

export function setToken(value: string | null, reason?: string) {
  token = value;
  refusal = reason;
  if (!framed && value) localStorage.setItem(KEY, value);
  if (!framed && !value) localStorage.removeItem(KEY);
  listeners.forEach((listener) => listener());
}

export function onTokenChange(listener: () => void) {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

/** Takes the token of a sign-in link (`/#token=…`) out of the address, where it would be copied and bookmarked. */
export function signInFromAddress() {
  const given = new URLSearchParams(location.hash.slice(1)).get('token');
  if (!given) return;
  history.replaceState(null, '', location.pathname + location.search);
  setToken(given);
}

export const authorization = (secret = token): Record<string, string> =>
  secret ? { Authorization: `Bearer ${secret}` } : {};

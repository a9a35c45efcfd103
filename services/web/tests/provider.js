import { Buffer } from 'node:buffer';
import { URLSearchParams } from 'node:url';
import Provider from 'oidc-provider';

const FORM = `<!doctype html><title>Provider</title><link rel="icon" href="data:,">
<form method="post"><label>Account <input name="account"></label><button>Continue</button></form>`;

/**
 * A real OpenID Connect provider with one client, `lineal`. It asks only for an account, and refuses an unknown one.
 * @param {{ issuer: string, secret: string, callback: string, accounts: Record<string, object> }} settings
 * @returns {import('node:http').RequestListener}
 */
export function provider({ issuer, secret, callback, accounts }) {
  const oidc = new Provider(issuer, {
    clients: [{ client_id: 'lineal', client_secret: secret, redirect_uris: [callback] }],
    claims: { profile: ['preferred_username', 'groups'], email: ['email'] },
    pkce: { required: () => true },
    features: { devInteractions: { enabled: false } },
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...accounts[sub] }) }),
  });
  const protocol = oidc.callback();

  async function outcome(accountId) {
    if (!accounts[accountId]) return { error: 'access_denied', error_description: 'No such account' };
    const grant = new oidc.Grant({ accountId, clientId: 'lineal' });
    grant.addOIDCScope('openid profile email');
    return { login: { accountId }, consent: { grantId: await grant.save() } };
  }

  return async (request, response) => {
    if (!request.url.startsWith('/interaction/')) return protocol(request, response);
    if (request.method === 'GET') return response.setHeader('Content-Type', 'text/html').end(FORM);
    const form = new URLSearchParams(Buffer.concat(await request.toArray()).toString());
    await oidc.interactionFinished(request, response, await outcome(form.get('account')));
  };
}

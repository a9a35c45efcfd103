import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { request, send } from '../api/client';
import { Me } from '../api/generated';
import { findProvider, startSignIn } from '../api/provider';
import { at } from '../api/root';
import { getRefusal, setToken } from '../api/token';
import logo from '../logo.svg';
import { Form, Input, type Entered } from '../ui/forms';
import { Notice } from '../ui/states';
import { navigate } from './address';
import { useTitle } from './Page';

function Door({ title, children }: { title: string; children: ReactNode }) {
  useTitle(title);
  return (
    <main className="sign-in">
      <div className="box stack">
        <img src={logo} alt="" width={40} height={40} />
        <h1>{title}</h1>
        {children}
      </div>
    </main>
  );
}

/** Takes a token or a whole sign-in link. */
function signIn(entered: Entered) {
  setToken(entered.text('token').split('#token=').at(-1)!);
  return request(Me, {});
}

export function SignIn() {
  const refusal = getRefusal();
  // Providers do not let their pages be framed.
  const enabled = window.self === window.top;
  const provider = useQuery({ queryKey: ['provider'], queryFn: findProvider, enabled }).data;
  return (
    <Door title="Sign in to lineal">
      {refusal && <Notice tone="bad">{refusal}</Notice>}
      {provider && <Form submit={`Sign in with ${provider.label}`} onSubmit={() => startSignIn(provider)} />}
      <p className="muted">
        {provider ? (
          'Or paste a token here.'
        ) : (
          <>
            Open the link that <code>lineal serve</code> printed, or your invitation. You can also paste a token here.
          </>
        )}
      </p>
      <Form submit="Sign in" onSubmit={signIn}>
        <Input label="Token" name="token" type="password" pattern="\s*[!-~]+\s*" required autoFocus />
      </Form>
    </Door>
  );
}

/** An invitation works once, so it waits for a press: a mail scanner that opens the link does not use it up. */
export function Invitation({ secret }: { secret: string }) {
  async function accept() {
    const response = await send(at('/auth/accept'), { method: 'POST' }, secret);
    const { token } = (await response.json()) as { token: string };
    navigate(at('/'), { replace: true });
    setToken(token);
  }
  return (
    <Door title="You are invited to lineal">
      <p className="muted">This link signs you in once, in this browser.</p>
      <Form submit="Accept the invitation" onSubmit={accept} />
    </Door>
  );
}

import { request } from '../api/client';
import { Kinds } from '../api/generated';
import { getRefusal, setToken } from '../api/token';
import logo from '../logo.svg';
import { Form, Input, type Entered } from '../ui/forms';
import { Notice } from '../ui/states';
import { useTitle } from './Page';

/** Takes a token or a whole sign-in link. */
function signIn(entered: Entered) {
  setToken(entered.text('token').split('#token=').at(-1)!);
  return request(Kinds, {});
}

export function SignIn() {
  useTitle('Sign in');
  const refusal = getRefusal();
  return (
    <main className="sign-in">
      <div className="box stack">
        <img src={logo} alt="" width={40} height={40} />
        <h1>Sign in to lineal</h1>
        <p className="muted">
          Open the link that <code>lineal serve</code> printed, or your invitation. You can also paste a token here.
        </p>
        {refusal && <Notice tone="bad">{refusal}</Notice>}
        <Form submit="Sign in" onSubmit={signIn}>
          <Input label="Token" name="token" type="password" pattern="\s*[!-~]+\s*" required autoFocus />
        </Form>
      </div>
    </main>
  );
}

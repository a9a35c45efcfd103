import { GraphiQL, type GraphiQLProps } from 'graphiql';
import { createRoot } from 'react-dom/client';
import 'graphiql/style.css';
import './page.css';
import { at } from '../api/root';
import { authorization, getToken, signInFromAddress } from '../api/token';
import { nonce } from '../nonce';
import { examples } from './examples';

signInFromAddress();
if (!getToken()) location.replace(at('/?next=graphiql'));

// GraphiQL's dialogs look for the nonce of their style element under this name.
Object.assign(globalThis, { __webpack_nonce__: nonce });

const fetcher: GraphiQLProps['fetcher'] = async (request, options) => {
  const headers = new Headers({ 'Content-Type': 'application/json', ...authorization() });
  for (const [name, value] of Object.entries(options?.headers ?? {})) headers.set(name, String(value));
  const response = await fetch(at('/graphql'), { method: 'POST', headers, body: JSON.stringify(request) });
  return (await response.json()) as object;
};

createRoot(document.getElementById('root')!).render(
  <GraphiQL fetcher={fetcher} defaultTabs={examples}>
    <GraphiQL.Logo>
      <a className="graphiql-logo-link" href={at('/')}>
        lineal
      </a>
    </GraphiQL.Logo>
  </GraphiQL>,
);

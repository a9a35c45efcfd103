import { Component, useEffect, useSyncExternalStore, type ComponentType, type ReactNode } from 'react';
import { Admin } from '../admin/Admin';
import { at } from '../api/root';
import { getToken, onTokenChange } from '../api/token';
import { Glossary } from '../business/Glossary';
import { PrivacyReport } from '../data/PrivacyReport';
import { Explorer } from '../explorer/Explorer';
import { Browse } from '../pages/Browse';
import { Cypher } from '../pages/Cypher';
import { Flows } from '../pages/Flows';
import { Home } from '../pages/Home';
import { Problems } from '../pages/Problems';
import { Search } from '../pages/Search';
import { Sources } from '../pages/Sources';
import { Failure } from '../ui/states';
import { isEmbedded, useInvitation, useParam, usePath, useProject } from './address';
import { Staleness } from './Freshness';
import { Shell } from './Shell';
import { Invitation, SignIn } from './SignIn';

/** The gateway serves the app at these addresses alone: see `PAGES` in its `assets.rs`. */
const SCREENS: Record<string, ComponentType> = {
  '/': Home,
  '/admin': Admin,
  '/browse': Browse,
  '/cypher': Cypher,
  '/embed': Explorer,
  '/explore': Explorer,
  '/flows': Flows,
  '/glossary': Glossary,
  '/privacy': PrivacyReport,
  '/problems': Problems,
  '/search': Search,
  '/sources': Sources,
};

/** Keeps a fault in one screen from blanking the whole app. */
class Boundary extends Component<{ children: ReactNode }, { error?: Error }> {
  state: { error?: Error } = {};
  static getDerivedStateFromError = (error: Error) => ({ error });
  render() {
    const { error } = this.state;
    return error ? <Failure error={error} retry={() => location.reload()} /> : this.props.children;
  }
}

export function App() {
  const token = useSyncExternalStore(onTokenChange, getToken);
  const [path, project, next, invitation] = [usePath(), useProject(), useParam('next'), useInvitation()];
  useEffect(() => {
    if (token && next === 'graphiql') location.replace(at('/graphiql'));
  }, [token, next]);
  if (invitation) return <Invitation secret={invitation} />;
  if (!token) return <SignIn />;

  const Screen = SCREENS[path] ?? Home;
  const screen = (
    <Boundary key={`${path} ${project} ${token}`}>
      <Screen />
    </Boundary>
  );
  return isEmbedded() ? (
    <main>
      <Staleness />
      {screen}
    </main>
  ) : (
    <Shell>{screen}</Shell>
  );
}

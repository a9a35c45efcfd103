import { Component, useEffect, useSyncExternalStore, type ComponentType, type ReactNode } from 'react';
import { getToken, onTokenChange } from '../api/token';
import { Explorer } from '../explorer/Explorer';
import { Browse } from '../pages/Browse';
import { Problems } from '../pages/Problems';
import { Sources } from '../pages/Sources';
import { Failure } from '../ui/states';
import { isEmbedded, useParam, usePath, useProject } from './address';
import { Shell } from './Shell';
import { SignIn } from './SignIn';

/** The gateway serves the app at these addresses alone: see `PAGES` in its `assets.rs`. */
const SCREENS: Record<string, ComponentType> = {
  '/': Browse,
  '/browse': Browse,
  '/embed': Explorer,
  '/explore': Explorer,
  '/problems': Problems,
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
  const [path, project, next] = [usePath(), useProject(), useParam('next')];
  useEffect(() => {
    if (token && next === 'graphiql') location.replace('/graphiql');
  }, [token, next]);
  if (!token) return <SignIn />;

  const Screen = SCREENS[path] ?? Browse;
  const screen = (
    <Boundary key={`${path} ${project} ${token}`}>
      <Screen />
    </Boundary>
  );
  return isEmbedded() ? <main>{screen}</main> : <Shell>{screen}</Shell>;
}

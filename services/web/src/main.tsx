import { QueryClientProvider } from '@tanstack/react-query';
import { createRoot } from 'react-dom/client';
import './styles.css';
import { cache } from './api/hooks';
import { finishSignIn } from './api/provider';
import { onTokenChange, signInFromAddress } from './api/token';
import { followLinks } from './app/address';
import { App } from './app/App';
import { applyTheme } from './app/theme';
import { elk } from './diagram/elk';

signInFromAddress();
addEventListener('hashchange', signInFromAddress);
// What one user was shown is not for the next.
onTokenChange(() => cache.clear());
applyTheme();
followLinks();
elk();
await finishSignIn();

createRoot(document.getElementById('root')!).render(
  <QueryClientProvider client={cache}>
    <App />
  </QueryClientProvider>,
);

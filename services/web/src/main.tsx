import { createRoot } from 'react-dom/client';
import { signInFromAddress } from './api/token';

signInFromAddress();
createRoot(document.getElementById('root')!).render(<a href="/graphiql">GraphiQL</a>);

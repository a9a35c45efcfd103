import { Me } from './generated';
import { useData } from './hooks';

/** What to offer the user in this project. The gateway checks every request for itself. */
export function useRights() {
  const me = useData(Me, {}).data?.me;
  const administers = me?.role === 'ADMINISTRATOR';
  return {
    name: me?.name,
    server: me?.administrator ?? false,
    cypher: me?.cypher ?? false,
    administers,
    stewards: administers || me?.role === 'STEWARD',
  };
}

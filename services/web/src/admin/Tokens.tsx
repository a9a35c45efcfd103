import { KeyRound } from 'lucide-react';
import { useState } from 'react';
import { CreateToken, RevokeToken, Tokens as TokenList } from '../api/generated';
import { useAction, useData } from '../api/hooks';
import { useRights } from '../api/rights';
import { useParam } from '../app/address';
import { Box } from '../ui/controls';
import { FormButton, Input, RemoveButton, Select, type Entered } from '../ui/forms';
import { Empty, Loaded } from '../ui/states';
import { Table } from '../ui/Table';
import { when } from '../ui/words';
import { Secret } from './Secret';

const USES = { API: 'All that its user may do', SCAN: 'Updating one scan', EVENTS: 'Posting OpenLineage events' };
const KINDS = { ...USES, SESSION: 'A sign-in', INVITATION: 'Signing in once' };

function Fields() {
  const [use, setUse] = useState('API');
  return (
    <>
      <Input label="Name" name="name" placeholder="What it is for" required />
      <Input label="Days until it expires" name="days" type="number" min={1} max={730} defaultValue={90} required />
      {useRights().administers && (
        <Select
          label="Good for"
          name="use"
          value={use}
          options={Object.entries(USES)}
          onChange={({ target }) => setUse(target.value)}
        />
      )}
      {use === 'SCAN' && <Input label="Scan" name="scan" required />}
    </>
  );
}

export function Tokens() {
  const [user, create, revoke] = [useParam('user'), useAction(CreateToken), useAction(RevokeToken)];
  function submit({ text, optional }: Entered) {
    const [scan, events] = [optional('scan'), text('use') === 'EVENTS'];
    // Only a token for one task belongs to a project.
    return create.mutateAsync({
      name: text('name'),
      days: Number(text('days')),
      user,
      scan,
      events,
      ...(scan || events ? {} : { project: null }),
    });
  }
  const add = (
    <FormButton title="New token" className="primary" submit="Create" onSubmit={submit}>
      <Fields />
    </FormButton>
  );
  return (
    <Box title={user ? `Tokens of ${user}` : 'Your tokens'} action={add}>
      {create.data && <Secret what="Token" text={create.data.createToken.secret} onClose={create.reset} />}
      <Loaded query={useData(TokenList, { user })}>
        {({ tokens }) =>
          tokens.length === 0 ? (
            <Empty icon={KeyRound} title="No tokens">
              A token lets a script, Power BI or Excel use the API.
            </Empty>
          ) : (
            <Table
              label="Tokens"
              rows={tokens}
              columns={[
                { title: 'Name', value: ({ name }) => name, className: 'strong' },
                {
                  title: 'Good for',
                  value: ({ kind, project, scan }) => [KINDS[kind], project, scan].filter(Boolean).join(' · '),
                },
                {
                  title: 'Made',
                  value: (token) => token.createdAt,
                  cell: (token) => when(token.createdAt),
                  className: 'muted',
                },
                {
                  title: 'Expires',
                  value: (token) => token.expiresAt,
                  cell: (token) => when(token.expiresAt),
                  className: 'muted',
                },
                {
                  title: 'Actions',
                  cell: ({ id, name }) => (
                    <RemoveButton verb="Revoke" what={name} onRemove={() => revoke.mutateAsync({ id })}>
                      Whatever uses it is refused from now on.
                    </RemoveButton>
                  ),
                },
              ]}
            />
          )
        }
      </Loaded>
    </Box>
  );
}

import {
  BookOpen,
  CalendarClock,
  FolderKanban,
  History,
  KeyRound,
  Radar,
  ScanLine,
  ShieldCheck,
  Shuffle,
  Users as UsersIcon,
} from 'lucide-react';
import { useRights } from '../api/rights';
import { href, useParam } from '../app/address';
import { Page } from '../app/Page';
import { groupBy } from '../graph/answer';
import { RunPanel } from '../panel/Changes';
import { SideLink } from '../ui/SideLink';
import { Loading } from '../ui/states';
import { capital } from '../ui/words';
import { Access } from './Access';
import { Agents } from './Agents';
import { Dictionary } from './Dictionary';
import { Mappings } from './Mappings';
import { Projects } from './Projects';
import { Runs, Scans } from './Scans';
import { Schedules } from './Schedules';
import { Tokens } from './Tokens';
import { Users } from './Users';

const SECTIONS = [
  { name: 'scans', of: 'This project', needs: 'administers', Icon: ScanLine, Body: Scans },
  { name: 'agents', of: 'This project', needs: 'administers', Icon: Radar, Body: Agents },
  { name: 'runs', of: 'This project', needs: 'administers', Icon: History, Body: Runs },
  { name: 'schedules', of: 'This project', needs: 'administers', Icon: CalendarClock, Body: Schedules },
  { name: 'mappings', of: 'This project', needs: 'administers', Icon: Shuffle, Body: Mappings },
  { name: 'dictionary', of: 'This project', needs: 'stewards', Icon: BookOpen, Body: Dictionary },
  { name: 'access', of: 'This project', needs: 'administers', Icon: ShieldCheck, Body: Access },
  { name: 'projects', of: 'This server', needs: 'server', Icon: FolderKanban, Body: Projects },
  { name: 'users', of: 'This server', needs: 'server', Icon: UsersIcon, Body: Users },
  { name: 'tokens', of: 'You', needs: 'name', Icon: KeyRound, Body: Tokens },
] as const;

export function Admin() {
  const [rights, asked, run] = [useRights(), useParam('section'), useParam('run')];
  const allowed = SECTIONS.filter(({ needs }) => rights[needs]);
  const section = allowed.find(({ name }) => name === asked) ?? allowed[0];
  if (!section) return <Loading />;
  return (
    <Page
      title="Administration"
      panel={run && <RunPanel run={run} />}
      side={
        <nav aria-label="Sections">
          {[...groupBy(allowed, ({ of }) => of)].flatMap(([heading, sections]) => [
            <h3 key={heading}>{heading}</h3>,
            ...sections.map(({ name, Icon }) => (
              <SideLink
                key={name}
                to={href('/admin', { section: name })}
                icon={<Icon />}
                text={capital(name)}
                current={name === section.name}
              />
            )),
          ])}
        </nav>
      }
    >
      <section.Body />
    </Page>
  );
}

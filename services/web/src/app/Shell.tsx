import { Check, FolderKanban, KeyRound, LogOut, Monitor, Moon, Search, Sun, UserRound } from 'lucide-react';
import { useEffect, useState, type ReactNode } from 'react';
import { request } from '../api/client';
import { Projects, SignOut } from '../api/generated';
import { useData } from '../api/hooks';
import { useRights } from '../api/rights';
import { setToken } from '../api/token';
import logo from '../logo.svg';
import { Menu, MenuItem } from '../ui/controls';
import { exploreHref } from '../ui/elements';
import { attempt } from '../ui/feedback';
import { Finder } from '../ui/Finder';
import { label } from '../ui/words';
import { href, navigate, usePath, useProject } from './address';
import { FreshnessMenu, Staleness } from './Freshness';
import { currentTheme, setTheme, THEMES } from './theme';

const LINKS = [
  ['/', 'Overview'],
  ['/browse', 'Browse'],
  ['/explore', 'Explorer'],
  ['/flows', 'Source to target'],
  ['/glossary', 'Glossary'],
  ['/privacy', 'Privacy'],
  ['/sources', 'External'],
  ['/problems', 'Problems'],
  ['/cypher', 'Cypher'],
  ['/admin', 'Admin'],
] as const;

function ProjectMenu() {
  const project = useProject() ?? 'default';
  const projects = useData(Projects, {}).data?.projects ?? [];
  return (
    <Menu label={`Project: ${project}`} face={<span className="clip">{project}</span>} className="quiet project">
      <h3>Projects</h3>
      {projects.map(({ name }) => (
        <a key={name} className="item" href={href('/', { project: name })}>
          <FolderKanban />
          <span className="grow clip">{name}</span>
          {name === project && <Check />}
        </a>
      ))}
    </Menu>
  );
}

function AccountItems() {
  const icons = { system: Monitor, light: Sun, dark: Moon };
  return (
    <>
      <h3>Signed in as {useRights().name}</h3>
      <a className="item" href={href('/admin', { section: 'tokens' })}>
        <KeyRound />
        Your tokens
      </a>
      <h3>Theme</h3>
      {THEMES.map((theme) => (
        <MenuItem key={theme} icon={icons[theme]} chosen={theme === currentTheme()} onClick={() => setTheme(theme)}>
          {label(theme)}
        </MenuItem>
      ))}
      <hr />
      <MenuItem icon={LogOut} onClick={() => attempt(request(SignOut, {}).finally(() => setToken(null)))}>
        Sign out
      </MenuItem>
    </>
  );
}

function QuickSearch() {
  const [open, setOpen] = useState(false);
  useEffect(() => {
    function onKey(event: KeyboardEvent) {
      const typing = (event.target as Element).closest('input, textarea, select, [contenteditable], dialog');
      if (!(event.key === 'k' && (event.ctrlKey || event.metaKey)) && !(event.key === '/' && !typing)) return;
      event.preventDefault();
      setOpen(true);
    }
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, []);
  return (
    <>
      <button className="button find" aria-keyshortcuts="/ Control+K" onClick={() => setOpen(true)}>
        <Search />
        <span className="grow">Search</span>
        <kbd aria-hidden>/</kbd>
      </button>
      {open && (
        <Finder
          label="Search tables, columns, measures and reports"
          onPick={({ id }) => navigate(exploreHref(id))}
          onAll={(text) => navigate(href('/search', { q: text }))}
          onClose={() => setOpen(false)}
        />
      )}
    </>
  );
}

export function Shell({ children }: { children: ReactNode }) {
  const path = usePath();
  const { cypher, stewards, server } = useRights();
  const offered: Record<string, boolean> = { '/cypher': cypher, '/admin': stewards || server };
  return (
    <>
      <header className="top">
        <a className="skip button" href="#main">
          Skip to the content
        </a>
        <a className="brand" href={href('/')} aria-label="lineal">
          <img src={logo} alt="" width={26} height={26} />
          <span>lineal</span>
        </a>
        <ProjectMenu />
        <nav aria-label="Main">
          {LINKS.filter(([to]) => offered[to] ?? true).map(([to, text]) => (
            <a key={to} href={href(to)} aria-current={to === path}>
              {text}
            </a>
          ))}
        </nav>
        <QuickSearch />
        <FreshnessMenu />
        <Menu label="Account and theme" face={null} icon={UserRound} className="quiet icon">
          <AccountItems />
        </Menu>
      </header>
      <main id="main" tabIndex={-1}>
        <Staleness />
        {children}
      </main>
    </>
  );
}

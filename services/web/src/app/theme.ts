const KEY = 'lineal.theme';

export const THEMES = ['system', 'light', 'dark'] as const;
type Theme = (typeof THEMES)[number];

export const currentTheme = () => document.documentElement.dataset.theme;

/** Applies the stored theme. A page that frames the explorer can ask for one with `?theme=`. */
export function applyTheme() {
  const asked = new URLSearchParams(location.search).get('theme');
  document.documentElement.dataset.theme =
    asked ?? ((window.self === window.top && localStorage.getItem(KEY)) || 'system');
}

export function setTheme(theme: Theme) {
  localStorage.setItem(KEY, theme);
  document.documentElement.dataset.theme = theme;
}

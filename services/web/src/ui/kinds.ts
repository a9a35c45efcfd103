/** A colour for each family of kinds, and an icon for each kind. A kind that is not listed is drawn in grey. */
import {
  AppWindow,
  Binary,
  BookOpen,
  Box,
  Boxes,
  Braces,
  CalendarClock,
  ChartColumn,
  ChartPie,
  Code,
  Columns3,
  Component,
  Database,
  Eye,
  File,
  FileChartColumn,
  FileCode,
  FlaskConical,
  Folder,
  FolderKanban,
  FolderTree,
  Funnel,
  Gauge,
  Globe,
  Grid2x2,
  Layers,
  LayoutDashboard,
  Library,
  ListChecks,
  ListTree,
  Map as MapIcon,
  NotebookText,
  Package,
  PanelTop,
  Plug,
  Rows3,
  ScrollText,
  Server,
  Shuffle,
  Sigma,
  SlidersHorizontal,
  SquareFunction,
  Table2,
  Tag,
  TextCursorInput,
  Type,
  Variable,
  Workflow,
  Zap,
  type LucideIcon,
} from 'lucide-react';

interface Family {
  light: string;
  dark: string;
  icons: Record<string, LucideIcon>;
}

const TRANSIENT: Family = {
  light: '#667085',
  dark: '#98a2b3',
  icons: {
    folder: Folder,
    platform: Server,
    connection: Plug,
    statement: Code,
    result_set: Rows3,
    temp_table: Grid2x2,
    temp_column: Columns3,
    result_column: Columns3,
    variable: Variable,
    parameter: SlidersHorizontal,
    filter: Funnel,
  },
};

const FAMILIES: Family[] = [
  TRANSIENT,
  {
    light: '#2563eb',
    dark: '#7aa7ff',
    icons: { database: Database, schema: FolderTree, library: Library, table: Table2, column: Columns3 },
  },
  { light: '#0b8585', dark: '#45cfc5', icons: { view: Eye, dataset: Layers, query: Braces, field: Type } },
  { light: '#977008', dark: '#e0bb50', icons: { file: File, mart_folder: Folder } },
  {
    light: '#c9560c',
    dark: '#fba05e',
    icons: {
      project: FolderKanban,
      procedure: ScrollText,
      function: SquareFunction,
      trigger: Zap,
      script: FileCode,
      package: Package,
      job: CalendarClock,
      program: FileCode,
      stored_process: Binary,
      task: ListChecks,
      component: Component,
      step: Workflow,
      transformation: Shuffle,
      flow_column: Columns3,
      experiment: FlaskConical,
    },
  },
  {
    light: '#7c3aed',
    dark: '#b79cff',
    icons: {
      model: Boxes,
      cube: Box,
      dimension: ListTree,
      model_table: Table2,
      map: MapIcon,
      measure_group: Sigma,
      hierarchy: ListTree,
      measure: Sigma,
      attribute: Tag,
      kpi: Gauge,
      data_item: Tag,
    },
  },
  {
    light: '#d1276f',
    dark: '#f98bb8',
    icons: {
      workbook: NotebookText,
      report: FileChartColumn,
      worksheet: ChartPie,
      dashboard: LayoutDashboard,
      web_page: Globe,
      exposure: AppWindow,
      page: PanelTop,
      section: PanelTop,
      visual: ChartColumn,
      text_box: TextCursorInput,
    },
  },
  { light: '#238636', dark: '#6bd488', icons: { term: BookOpen } },
];

const LOOKS = new Map(
  FAMILIES.flatMap(({ light, dark, icons }) =>
    Object.entries(icons).map(([kind, Icon]) => [kind, { light, dark, Icon }]),
  ),
);

export const lookOf = (kind: string) => LOOKS.get(kind) ?? { light: TRANSIENT.light, dark: TRANSIENT.dark, Icon: Box };

/** A CSS colour that follows the theme. */
export const colourOf = (kind: string) => `light-dark(${lookOf(kind).light}, ${lookOf(kind).dark})`;

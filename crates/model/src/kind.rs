//! What an element can be.

use serde::{Deserialize, Serialize};
use strum::{EnumIter, EnumString, IntoStaticStr};

/// How coarse an element is. A part is a piece of an object that is not a value, such as a statement or a page.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    EnumIter,
    EnumString,
    IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Level {
    System,
    Object,
    Part,
    Member,
}

impl Level {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

macro_rules! kinds {
    ($($level:ident { $($(#[$doc:meta])* $kind:ident,)* })*) => {
        /// The kind of an element.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[derive(EnumIter, EnumString, IntoStaticStr)]
        #[serde(rename_all = "snake_case")]
        #[strum(serialize_all = "snake_case")]
        pub enum Kind {
            $($($(#[$doc])* $kind,)*)*
        }

        impl Kind {
            pub const ALL: &[Kind] = &[$($(Kind::$kind,)*)*];

            pub fn level(self) -> Level {
                match self {
                    $($(Kind::$kind)|* => Level::$level,)*
                }
            }

            /// The label in Neo4j, such as `TempColumn`.
            pub fn label(self) -> &'static str {
                match self {
                    $($(Kind::$kind => stringify!($kind),)*)*
                }
            }
        }
    };
}

kinds! {
    System {
        Database,
        Schema,
        /// A SAS library that is not a database.
        Library,
        /// A project of a tool: SSIS, SSRS, dbt, Enterprise Guide.
        Project,
        /// An Analysis Services database or a Power BI semantic model.
        Model,
        Workbook,
        Folder,
        /// A scheduler, an event namespace or a tool that has no reader.
        Platform,
    }
    Object {
        Table,
        View,
        File,
        Procedure,
        Function,
        Trigger,
        /// A SQL file's statements outside any routine.
        Script,
        Package,
        Job,
        Program,
        StoredProcess,
        Cube,
        Dimension,
        /// A table of a tabular model or of a data source view.
        ModelTable,
        /// A Power Query query that loads no table.
        Query,
        /// A SAS information map.
        Map,
        Dataset,
        Report,
        Worksheet,
        Dashboard,
        Experiment,
        MartFolder,
        WebPage,
        Connection,
        /// A use of data outside the estate, such as a notebook or an application.
        Exposure,
    }
    Part {
        Statement,
        ResultSet,
        TempTable,
        Task,
        Component,
        /// A step of a job or of a program.
        Step,
        Transformation,
        MeasureGroup,
        Hierarchy,
        Page,
        Section,
        Visual,
    }
    Member {
        /// A stored column: of a table, view or file, or of a model's table.
        Column,
        TempColumn,
        ResultColumn,
        /// A column inside a data flow.
        FlowColumn,
        Variable,
        Parameter,
        Measure,
        Attribute,
        Kpi,
        Field,
        DataItem,
        TextBox,
        Filter,
    }
}

impl Kind {
    /// The name in JSON, such as `temp_column`.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Whether it holds or presents rows as a table, view or file does.
    pub fn is_stored(self) -> bool {
        matches!(self, Kind::Table | Kind::View | Kind::File)
    }

    /// Whether it is code that moves data. Such an element is on a path as `via`, and is never passed through.
    pub fn is_process(self) -> bool {
        use Kind::*;
        matches!(self, Procedure | Function | Trigger | Script | Package | Job | Program | StoredProcess)
    }

    /// The prefix of its step in an id. Kinds that one reference can stand for share a prefix, so that a name
    /// read as a table meets its definition as a view.
    pub(crate) fn tag(self) -> &'static str {
        match self {
            Kind::Schema | Kind::Table | Kind::View | Kind::File | Kind::Column => "",
            Kind::Procedure | Kind::Function => "routine",
            Kind::Database => "db",
            other => other.name(),
        }
    }
}

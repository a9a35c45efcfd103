//! The diagnostics of binding.

use lineal_model::Code;

pub const UNKNOWN_COLUMN: Code =
    Code::warning("unknown-column", "Correct the name, or scan the table's current definition.");

pub const UNKNOWN_ORDER: Code =
    Code::info("unknown-column-order", "Scan the DDL of the tables, or list the columns in the statement.");
pub const COLUMN_COUNT: Code =
    Code::warning("column-count", "Correct the statement, or scan the current definitions of its tables.");
pub const DYNAMIC_SQL: Code =
    Code::warning("dynamic-sql", "Check the edges that are marked inferred, and add any that are missing.");
pub const NOT_SQL: Code = Code::info("not-sql", "Add the edges from the model's measures and columns if they matter.");
pub const CALL_LIMIT: Code =
    Code::warning("call-limit", "The routine's own lineage is there. Add the edges through this call if they matter.");
pub const TOO_WIDE: Code = Code::warning("sql-too-wide", "List the columns that are needed in place of the star.");
pub const FAULT: Code = Code::warning("internal", "This is a fault in lineal. Please report it with the file.");

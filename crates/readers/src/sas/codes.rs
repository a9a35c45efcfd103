//! The diagnostics of the SAS reader.

use lineal_model::Code;

pub const SYNTAX: Code = Code::warning("sas-syntax", "If SAS accepts this code, please report it.");
pub const LIMIT: Code = Code::warning(
    "sas-limit",
    "Give the variable that ends the loop or the recursion a value under [mappings.values].",
);
pub const MISSING_INCLUDE: Code = Code::warning("sas-missing-include", "Add that file to a scan of this project.");
pub const MISSING_MACRO: Code =
    Code::warning("sas-missing-macro", "Add the file that defines the macro to a scan of this project.");
pub const MISSING_TABLE: Code =
    Code::warning("sas-missing-table", "Scan a program that includes this one after the one that makes the table.");
pub const UNRESOLVED: Code =
    Code::warning("sas-unresolved-name", "Give the macro variable a value under [mappings.values].");
pub const DYNAMIC: Code = Code::warning("sas-dynamic-code", "Declare what that code does in a .lineage.yaml file.");
pub const TABLE_LEVEL: Code =
    Code::info("sas-table-level", "Declare its columns in a .lineage.yaml file if you need them.");
pub const DAMAGED: Code = Code::warning("sas-damaged-package", "Export the package again.");
pub const UNKNOWN: Code =
    Code::warning("unknown-column", "Correct the name, or scan the current definition of its source.");
pub const AMBIGUOUS: Code =
    Code::warning("ambiguous-column", "Scan the programs or the DDL that make those tables, or list it in KEEP=.");

//! Changes to a project.

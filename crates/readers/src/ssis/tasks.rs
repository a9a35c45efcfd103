//! The tasks that move data, set variables or run something else.

use lineal_model::{EdgeType, Key, Kind, ObjectName, Role, Rowset, Snippet, Source, same_name};

use super::connections::{Endpoint, names_a_file};
use super::run::{Run, Task};
use super::variables::{Assignment, Setting};
use super::{UNRESOLVED, UNSUPPORTED, dts};
use crate::agent;
use crate::xml::Node;

impl<'a> Run<'a, '_> {
    pub fn task(&mut self, task: &Task<'a>, data: Node<'a>) {
        match data.name() {
            "pipeline" => self.data_flow(task, data),
            "SqlTaskData" => self.execute_sql(task, data),
            "ExecutePackageTask" => self.execute_package(task, data),
            "ExecuteProcessData" => self.execute_process(task, data),
            "ExpressionTask" => self.expression_task(task, data),
            "ScriptProject" | "ScriptTaskProjectConfiguration" => self.script_task(task, data),
            "BulkInsertTaskData" => self.bulk_insert(task, data),
            "ASProcessingData" => _ = self.process_model(task, data),
            "FileSystemData" => _ = self.copy_file(task, data),
            "Exec80PackageTaskData" => {
                let message = format!("{} runs a DTS 2000 package, which lineal cannot read.", task.name);
                self.out.report(UNSUPPORTED.at(task.node.place(), message).about(task.key));
            }
            _ => {}
        }
    }

    /// A property that is saved as an attribute of the task's data.
    fn task_property(&self, task: &Task, data: Node, name: &str) -> Option<Setting> {
        self.property(task.node, &task.path, name, data.attribute_code(name))
    }

    fn unknown(&mut self, task: &Task, what: &str) {
        let message = format!("{what} of {} is not known.", task.name);
        self.out.report(UNRESOLVED.at(task.node.place(), message).about(task.key));
    }

    fn statement(&mut self, task: &Task, data: Node) -> Option<Setting> {
        let stated = self.task_property(task, data, "SqlStatementSource")?;
        match &*dts::get(data, "SqlStmtSourceType") {
            "Variable" => self.variable_text(stated.text()).or_else(|| {
                self.unknown(task, "The SQL");
                None
            }),
            "FileConnection" => {
                let path = match self.endpoint(&[stated.text()], data.place()) {
                    Endpoint::File(path) => path,
                    _ => stated.text().into(),
                };
                self.describe(task.key, "script", &path);
                let script = self.solution.script(&path, self.package);
                if script.is_none() {
                    self.unknown(task, &format!("The script {}", dts::file_name(&path)));
                }
                script.map(|script| Setting::fixed(Snippet::of(script)))
            }
            _ => Some(stated),
        }
    }

    fn execute_sql(&mut self, task: &Task<'a>, data: Node<'a>) {
        if let Some(job) = data.attribute("JobName").or_else(|| data.attribute("AgentJobName")) {
            let job = agent::job(&job, self.out).key;
            self.out.link(task.key, EdgeType::Runs, job, task.evidence());
        }
        let mut bindings = data.all("ParameterBinding");
        bindings.sort_by_key(|&binding| dts::get(binding, "ParameterName").trim().parse::<usize>().ok());
        let outcome = self.statement(task, data).and_then(|mut statement| {
            if dts::is_true(&dts::get(data, "IsStoredProc")) {
                statement.code = call(&statement.code, &bindings);
            }
            let connection = self.task_property(task, data, "Connection");
            let endpoint = self.endpoint(&[connection.as_ref().map_or("", Setting::text)], data.place());
            let mut embedded = self.embedded(statement, &endpoint, task.key)?;
            for &binding in &bindings {
                let is_input = matches!(&*dts::get(binding, "ParameterDirection"), "" | "Input");
                let variable = dts::get(binding, "DtsVariableName");
                let sources = if is_input { self.variable_sources(&variable) } else { Vec::new() };
                embedded.parameters.push((dts::get(binding, "ParameterName").into(), sources.clone()));
                embedded.positional.push(sources);
            }
            agent::link_started(&embedded, self.package.document, &self.solution.index, self.out);
            Some(self.catalog.run_with_outputs(&embedded, self.out))
        });
        for (at, &binding) in bindings.iter().enumerate() {
            if matches!(&*dts::get(binding, "ParameterDirection"), "Output" | "ReturnValue") {
                let left = outcome.iter().flat_map(|outcome| [outcome.named.get(at), outcome.positional.get(at)]);
                let sources: Vec<Source> = left.flatten().flatten().copied().collect();
                let evidence = task.evidence().at(binding.place());
                self.assign(&dts::get(binding, "DtsVariableName"), &sources, Assignment::default(), evidence);
            }
        }
        let rows = outcome.and_then(|outcome| outcome.result_sets.into_iter().next()).unwrap_or_default();
        for binding in data.all("ResultBinding") {
            self.bind_result(task, binding, &rows, dts::get(data, "ResultType").ends_with("SingleRow"));
        }
    }

    fn bind_result(&mut self, task: &Task, binding: Node, rows: &Rowset, is_one_row: bool) {
        let name = dts::get(binding, "ResultName");
        let (columns, rows) = match name.trim().parse::<usize>() {
            _ if !is_one_row => (rows.columns.clone(), rows.clone()),
            Ok(position) => (rows.columns.get(position).cloned().into_iter().collect(), Rowset::default()),
            Err(_) => (rows.required(name.trim(), binding.place(), self.out).into_iter().collect(), Rowset::default()),
        };
        let sources: Vec<Source> = columns.into_iter().flat_map(|column| column.sources).collect();
        let assignment = Assignment { rows, ..Assignment::default() };
        self.assign(&dts::get(binding, "DtsVariableName"), &sources, assignment, task.evidence().at(binding.place()));
    }

    fn execute_package(&mut self, task: &Task<'a>, data: Node<'a>) {
        let property = |name: &str| self.property(task.node, &task.path, name, data.find(name).map(Node::code));
        let (named, connection) = (property("PackageName"), property("Connection"));
        let in_project = data.value("UseProjectReference").is_some_and(|stated| dts::is_true(&stated));
        let file = connection.filter(|connection| {
            !in_project && self.manager(connection.text()).is_some_and(|one| dts::get(one, "CreationName") == "FILE")
        });
        let path = match (file.map(|file| self.endpoint(&[file.text()], data.place())), named) {
            (Some(Endpoint::File(path)), _) => path,
            (_, Some(named)) => {
                self.note_variation(&named, &format!("The package that {} runs", task.name));
                named.text().into()
            }
            _ => return self.unknown(task, "The package"),
        };
        let child = self.run_package(task, &path);
        for assignment in data.all("ParameterAssignment") {
            let (Some(name), Some(variable)) =
                (assignment.value("ParameterName"), assignment.value("BindedVariableOrParameterName"))
            else {
                continue;
            };
            let parameter = self.out.mention(child, Kind::Parameter, name.trim()).key;
            for source in self.variable_sources(&variable) {
                self.out.derives(source, parameter, task.evidence().at(assignment.place()));
            }
        }
    }

    fn run_package(&mut self, task: &Task, path: &str) -> Key {
        let (child, guessed) = self.solution.index.resolve(path, self.package.document, self.out);
        self.out.link(task.key, EdgeType::Runs, child, task.evidence().guessed(guessed));
        child
    }

    fn execute_process(&mut self, task: &Task, data: Node) {
        let part = |name| self.task_property(task, data, name).map(|part| part.text().to_owned()).unwrap_or_default();
        let command = format!("{} {}", part("Executable"), part("Arguments"));
        if let Some(path) = agent::package_path(&command).filter(|_| command.to_lowercase().contains("dtexec")) {
            self.run_package(task, &path);
        }
    }

    /// The task runs the scanned database that its connection names.
    fn process_model(&mut self, task: &Task, data: Node) -> Option<()> {
        let connection = data.attribute("ConnectionName").filter(|name| self.manager(name).is_some())?;
        let Endpoint::Cube(Some(database)) = self.endpoint(&[&connection], data.place()) else { return None };
        let database = self.catalog.directory().mappings().model(&database);
        let cube = self.cubes.0.iter().find(|cube| cube.databases.iter().any(|own| same_name(own, database)))?;
        let model = self.out.mention(Key::ROOT, Kind::Model, cube.databases.first()?).key;
        self.out.link(task.key, EdgeType::Runs, model, task.evidence());
        Some(())
    }

    fn expression_task(&mut self, task: &Task, data: Node) {
        let Some(code) = data.attribute_code("Expression") else { return };
        self.describe(task.key, "expression", code.text());
        let Some((target, expression)) = code.text().split_once('=') else { return };
        let assignment = Assignment { value: self.constant(expression), ..Assignment::default() };
        let target = target.trim().trim_end_matches(':').trim().trim_start_matches('@').trim_matches(['[', ']']);
        self.assign(target, &self.expression_sources(expression), assignment, task.evidence().at(code.whole()));
    }

    /// Its code is not read: what it may write is taken to come from what it only reads.
    fn script_task(&mut self, task: &Task, data: Node) {
        let read = dts::get(data, "ReadOnlyVariables");
        let read = read.split(',').flat_map(|name| self.variable_sources(name));
        let sources: Vec<Source> = read.map(|source| source.through(Role::Transformation).guessed(true)).collect();
        for name in dts::get(data, "ReadWriteVariables").split(',') {
            let kept = self.variable_sources(name).into_iter().map(|source| source.guessed(true));
            let sources: Vec<Source> = kept.chain(sources.iter().copied()).collect();
            let rows = self.variable_rows(name).pop().unwrap_or_default();
            self.assign(name, &sources, Assignment { rows, ..Assignment::default() }, task.evidence());
        }
    }

    /// A file's columns fill the table's in order.
    fn bulk_insert(&mut self, task: &Task, data: Node) {
        let reference = |name: &str| {
            [format!("{name}Connection"), format!("{name}ConnectionName")].map(|name| dts::get(data, &name))
        };
        let (from, to) = (reference("Source"), reference("Destination"));
        let ends = [&from, &to].map(|[id, name]| self.endpoint(&[id, name], data.place()));
        let ([Endpoint::File(path), Endpoint::Database(connection)], Some(name)) =
            (ends, self.task_property(task, data, "DestinationTableName"))
        else {
            return self.unknown(task, "The file or the table");
        };
        let table = self.catalog.table(&connection, &ObjectName::parse(name.text()), name.code.whole(), self.out);
        let (file, evidence) = (self.file(&path).key, task.evidence().at(data.place()));
        self.out.feeds(file, table.key, evidence);
        let layout = from.iter().find_map(|reference| dts::data(self.manager(reference)?));
        let listed = layout.map(|layout| dts::members(layout, "FlatFileColumn")).unwrap_or_default();
        // A format file may put fields in any order.
        let is_guess = dts::is_true(&dts::get(data, "UseFormatFile")) || listed.len() != table.rows.columns.len();
        for (position, column) in table.rows.columns.iter().enumerate() {
            let name = match listed.get(position) {
                Some(&field) if !is_guess => dts::name(field),
                _ => column.name.as_str().into(),
            };
            let field = Source::identity(self.out.mention(file, Kind::Column, &name).key).guessed(is_guess);
            column.sources.iter().for_each(|target| self.out.derives(field, target.key, evidence));
        }
    }

    fn copy_file(&mut self, task: &Task, data: Node) -> Option<()> {
        let operation = data.attribute("TaskOperationType").unwrap_or("CopyFile".into());
        if !matches!(&*operation, "CopyFile" | "MoveFile" | "RenameFile") {
            return None;
        }
        let mut path = |end: &str| {
            let reference = data.attribute(&format!("Task{end}Path"))?;
            if dts::is_true(&dts::get(data, &format!("TaskIs{end}Variable"))) {
                return self.variable_text(&reference).map(|setting| setting.text().to_owned());
            }
            self.manager(&reference)?;
            match self.endpoint(&[&reference], data.place()) {
                Endpoint::File(path) => Some(path.trim_end_matches('*').to_owned()),
                _ => None,
            }
        };
        let (from, mut to) = (path("Source").filter(|from| dts::file_name(from).contains('.'))?, path("Destination")?);
        if !names_a_file(&to) && !to.contains('*') {
            to = format!(r"{}\{}", to.trim_end_matches(['\\', '/']), dts::file_name(&from));
        }
        let (from, to) = (self.file(&from), self.file(&to).key);
        if from.key != to {
            self.out.feeds(from.key, to, task.evidence());
            from.rows.open.into_iter().for_each(|open| self.out.pass_through(open, to, task.evidence()));
        }
        Some(())
    }
}

/// The call that `IsStoredProc` stands for, when the statement is only a procedure's name.
fn call(name: &Snippet, bindings: &[Node]) -> Snippet {
    let (mut returned, mut arguments) = (String::new(), Vec::new());
    for &binding in bindings {
        let (marker, passed) = match dts::get(binding, "ParameterName").trim().trim_start_matches('@') {
            name if name.parse::<usize>().is_ok() => ("?".into(), "?".into()),
            name => (format!("@{name}"), format!("@{name} = @{name}")),
        };
        match &*dts::get(binding, "ParameterDirection") {
            "ReturnValue" => returned = format!("{marker} = "),
            "Output" => arguments.push(passed + " OUTPUT"),
            _ => arguments.push(passed),
        }
    }
    Snippet::computed(format!("EXEC {returned}{} {}", name.text().trim(), arguments.join(", ")), name.whole())
}

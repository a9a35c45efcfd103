// Projects, their sources and their graphs.
CREATE CONSTRAINT project_name IF NOT EXISTS FOR (n:LinealProject) REQUIRE n.name IS UNIQUE;
CREATE CONSTRAINT lease_key IF NOT EXISTS FOR (n:Lease) REQUIRE n.key IS UNIQUE;
CREATE CONSTRAINT element_key IF NOT EXISTS FOR (n:Element) REQUIRE n.key IS UNIQUE;
CREATE CONSTRAINT document_key IF NOT EXISTS FOR (n:Document) REQUIRE n.key IS UNIQUE;
CREATE CONSTRAINT diagnostic_key IF NOT EXISTS FOR (n:Diagnostic) REQUIRE n.key IS UNIQUE;
CREATE CONSTRAINT scan_key IF NOT EXISTS FOR (n:Scan) REQUIRE n.key IS UNIQUE;
CREATE CONSTRAINT run_id IF NOT EXISTS FOR (n:Run) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT worker_name IF NOT EXISTS FOR (n:Worker) REQUIRE n.name IS UNIQUE;
CREATE CONSTRAINT notice_key IF NOT EXISTS FOR (n:Notice) REQUIRE n.key IS UNIQUE;
CREATE INDEX system_project IF NOT EXISTS FOR (n:System) ON (n.project);
CREATE INDEX object_project IF NOT EXISTS FOR (n:Object) ON (n.project);
CREATE INDEX document_project IF NOT EXISTS FOR (n:Document) ON (n.project);
CREATE INDEX diagnostic_project IF NOT EXISTS FOR (n:Diagnostic) ON (n.project);
CREATE INDEX scan_project IF NOT EXISTS FOR (n:Scan) ON (n.project);
CREATE INDEX run_project IF NOT EXISTS FOR (n:Run) ON (n.project);
CREATE INDEX run_status IF NOT EXISTS FOR (n:Run) ON (n.status);
CREATE INDEX in_project IF NOT EXISTS FOR (n:InProject) ON (n.project);
CREATE FULLTEXT INDEX element_search IF NOT EXISTS FOR (n:Element) ON EACH [n.search]
OPTIONS {indexConfig: {`fulltext.analyzer`: 'whitespace'}};
// What each run changed, and what nothing uses.
CREATE INDEX change_element IF NOT EXISTS FOR (n:Change) ON (n.project, n.element);
CREATE INDEX change_run IF NOT EXISTS FOR (n:Change) ON (n.run);
CREATE INDEX usage_project IF NOT EXISTS FOR (n:Usage) ON (n.project);

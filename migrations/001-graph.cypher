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

// Who may get in, and what people write about elements.
CREATE CONSTRAINT holder_key IF NOT EXISTS FOR (n:Holder) REQUIRE n.key IS UNIQUE;
CREATE CONSTRAINT grant_key IF NOT EXISTS FOR (n:Grant) REQUIRE n.key IS UNIQUE;
CREATE CONSTRAINT token_hash IF NOT EXISTS FOR (n:Token) REQUIRE n.hash IS UNIQUE;
CREATE CONSTRAINT token_id IF NOT EXISTS FOR (n:Token) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT annotation_key IF NOT EXISTS FOR (n:Annotation) REQUIRE n.key IS UNIQUE;
CREATE CONSTRAINT term_key IF NOT EXISTS FOR (n:Term) REQUIRE n.key IS UNIQUE;
CREATE CONSTRAINT vocabulary_key IF NOT EXISTS FOR (n:Vocabulary) REQUIRE n.key IS UNIQUE;
CREATE CONSTRAINT collection_key IF NOT EXISTS FOR (n:SearchCollection) REQUIRE n.key IS UNIQUE;
CREATE INDEX annotation_project IF NOT EXISTS FOR (n:Annotation) ON (n.project);
CREATE INDEX term_project IF NOT EXISTS FOR (n:Term) ON (n.project);
CREATE FULLTEXT INDEX dictionary_search IF NOT EXISTS FOR (n:Annotation|Term) ON EACH [n.search]
OPTIONS {indexConfig: {`fulltext.analyzer`: 'whitespace'}};
MERGE (everyone:Holder {key: 'group:everyone'}) SET everyone:LinealGroup, everyone.name = 'everyone'
MERGE (admin:Holder {key: 'user:admin'}) SET admin:LinealUser, admin.name = 'admin', admin.administrator = true
MERGE (admin)-[:MEMBER_OF]->(everyone);

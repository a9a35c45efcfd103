// What stewards have ruled, and what agents have found.
CREATE CONSTRAINT correction_key IF NOT EXISTS FOR (n:Correction) REQUIRE n.key IS UNIQUE;
CREATE CONSTRAINT profile_key IF NOT EXISTS FOR (n:Profile) REQUIRE n.key IS UNIQUE;
CREATE INDEX profile_project IF NOT EXISTS FOR (n:Profile) ON (n.project);
CREATE INDEX profile_element IF NOT EXISTS FOR (n:Profile) ON (n.project, n.element);
CREATE CONSTRAINT privacy_ruling_key IF NOT EXISTS FOR (n:PrivacyRuling) REQUIRE n.key IS UNIQUE;
CREATE INDEX privacy_ruling_project IF NOT EXISTS FOR (n:PrivacyRuling) ON (n.project);
CREATE CONSTRAINT personal_data_key IF NOT EXISTS FOR (n:PersonalData) REQUIRE n.key IS UNIQUE;
CREATE INDEX personal_data_project IF NOT EXISTS FOR (n:PersonalData) ON (n.project);

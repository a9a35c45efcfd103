-- dialect: snowflake
-- about: a task merges from a stream, which stands for its table

USE DATABASE dw;
USE SCHEMA core;
CREATE TABLE raw_user (id NUMBER, email VARCHAR);
CREATE TABLE app_user (id NUMBER, email VARCHAR, domain VARCHAR AS (SPLIT_PART(email, '@', 2)));
CREATE STREAM user_changes ON TABLE raw_user;
CREATE TASK sync WAREHOUSE = w SCHEDULE = '5 MINUTE' WHEN SYSTEM$STREAM_HAS_DATA('user_changes') AS
MERGE INTO app_user u USING (SELECT * FROM user_changes WHERE METADATA$ACTION = 'INSERT') c ON u.id = c.id
WHEN MATCHED THEN UPDATE SET u.email = LOWER(c.email)
WHEN NOT MATCHED THEN INSERT (id, email) VALUES (c.id, c.email);

-- expect: dw.core.app_user.id <- dw.core.raw_user.id
-- expect: dw.core.app_user.email <- dw.core.raw_user.email
-- expect: dw.core.app_user.domain <- dw.core.app_user.email

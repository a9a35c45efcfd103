-- dialect: mysql
-- about: a view with no database is not the system table of the same name that it reads

CREATE VIEW innodb_lock_waits AS SELECT w.requesting_trx_id AS waiting FROM information_schema.innodb_lock_waits w;
CREATE VIEW stuck AS SELECT waiting AS trx FROM innodb_lock_waits;

-- expect: innodb_lock_waits.waiting <- information_schema.innodb_lock_waits.requesting_trx_id
-- expect: stuck.trx <- innodb_lock_waits.waiting

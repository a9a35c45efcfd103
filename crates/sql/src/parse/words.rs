//! Sets of keywords.

use std::sync::OnceLock;

use rustc_hash::FxHashSet;

/// Words in upper case, written with spaces between them.
pub(super) struct Words {
    list: &'static str,
    set: OnceLock<FxHashSet<&'static str>>,
}

impl Words {
    pub const fn new(list: &'static str) -> Self {
        Self { list, set: OnceLock::new() }
    }

    pub fn has(&self, word: &str) -> bool {
        self.set.get_or_init(|| self.list.split_whitespace().collect()).contains(word)
    }
}

/// What starts a T-SQL statement, or ends a block. None of them can be a bare name, so they end the statement before.
pub(super) static TRANSACT_STATEMENTS: Words = Words::new(
    "ALTER BACKUP BEGIN BREAK BULK CHECKPOINT CLOSE COMMIT CONTINUE CREATE DBCC DEALLOCATE DECLARE DELETE DENY DROP \
     ELSE END EXEC EXECUTE FETCH GOTO GRANT IF INSERT KILL MERGE OPEN PRINT RAISERROR READTEXT RECONFIGURE RESTORE \
     RETURN REVERT REVOKE ROLLBACK SAVE SELECT SET SETUSER SHUTDOWN THROW TRUNCATE UPDATE UPDATETEXT USE WAITFOR WHILE \
     WITH WRITETEXT",
);

/// What starts a statement that moves no data and decides no name.
pub(super) static QUIET_STATEMENTS: Words = Words::new(
    "ABORT ADD ANALYZE ANALYSE ASSERT ATTACH AUDIT BACKUP BREAK BT CACHE CHECK CHECKPOINT CHECKSUM CLEAR CLOSE CLUSTER \
     COLLECT COMMENT COMMIT CONTINUE CONVERT DBCC DEALLOCATE DENY DESC DESCRIBE DETACH DIAGNOSTIC DISABLE DISCARD \
     ENABLE ET EXIT EXPLAIN FLASHBACK FLUSH FORCE FSCK GENERATE GET GO GOTO GRANT HELP IMPORT INSTALL ITERATE KILL LEAVE LIST \
     LISTEN LOCK LS MOVE MSCK NOAUDIT NOTIFY NULL OPTIMIZE PRAGMA PRINT PURGE PUT RAISE RAISERROR READTEXT REASSIGN \
     RECEIVE RECONFIGURE REFRESH REINDEX RELEASE REMOVE REORG REPAIR RESET RESIGNAL RESTORE REVERT REVOKE RM ROLLBACK \
     SAVE SAVEPOINT SECURITY SEND SETUSER SHOW SHUTDOWN SIGNAL START SUMMARIZE THROW UNCACHE UNDROP UNLISTEN UNLOCK \
     UNSET UPDATETEXT VACUUM WAITFOR WRITETEXT",
);

/// What is never a bare name of a column, in any dialect.
pub(super) static CLAUSES: Words =
    Words::new("AND AS ELSE FROM HAVING INTO JOIN ON OR SELECT THEN UNION WHEN WHERE CREATE INTERSECT");

/// What cannot be an alias without `AS` either.
pub(super) static NOT_ALIASES: Words = Words::new(
    "ALTER CROSS DELETE DROP END EXCEPT FETCH FOR FULL GRANT GROUP INNER INSERT LATERAL LEFT NATURAL ORDER OUTER \
     RETURNING RIGHT SET STRAIGHT_JOIN UPDATE USING VALUES WITH",
);

-- dialect: tsql
-- about: a cursor over a table variable of constants drives dynamic SQL, and MERGE fills a temp table

CREATE TABLE dbo.Jan (Amt money)
CREATE TABLE dbo.Feb (Amt money)
CREATE TABLE dbo.Adjust (Amt money, Extra money)
CREATE TABLE dbo.Year1 (Amt money, Extra money)
GO
DECLARE @names TABLE (N sysname)
INSERT @names VALUES ('Jan'), ('Feb')
CREATE TABLE #all (Amt money, Extra money)
DECLARE @n sysname
DECLARE c CURSOR FOR SELECT N FROM @names
OPEN c
WHILE 1 = 1 BEGIN
    FETCH NEXT FROM c INTO @n
    IF @@FETCH_STATUS <> 0 BREAK
    EXEC ('INSERT #all (Amt) SELECT Amt FROM dbo.' + @n)
END;
MERGE #all t USING dbo.Adjust s ON s.Amt = t.Amt WHEN MATCHED THEN UPDATE SET Extra = s.Extra;
INSERT dbo.Year1 SELECT * FROM #all

-- expect: dbo.Year1.Amt <- dbo.Jan.Amt, dbo.Feb.Amt
-- expect: dbo.Year1.Extra <- dbo.Adjust.Extra
-- influences: dbo.Year1 <- dbo.Adjust.Amt

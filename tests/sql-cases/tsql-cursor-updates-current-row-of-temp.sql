-- dialect: tsql
-- about: WHERE CURRENT OF changes one row, so the old values stay

CREATE TABLE dbo.Loan (LoanID int, Due money, Penalty money)
CREATE TABLE dbo.Demand (LoanID int, Due money)
GO
SELECT LoanID, Due, Penalty INTO #l FROM dbo.Loan
DECLARE @p money
DECLARE c CURSOR LOCAL FOR SELECT Penalty FROM #l FOR UPDATE OF Due
OPEN c FETCH c INTO @p
WHILE @@FETCH_STATUS = 0 BEGIN UPDATE #l SET Due = @p WHERE CURRENT OF c FETCH NEXT FROM c INTO @p END
CLOSE c DEALLOCATE c
INSERT dbo.Demand SELECT LoanID, Due FROM #l

-- expect: dbo.Demand.Due <- dbo.Loan.Due, dbo.Loan.Penalty

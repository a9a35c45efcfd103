-- dialect: tsql
-- about: an INSERT reads the OUTPUT of a MERGE, and a DELETE outputs into a table variable

CREATE TABLE dbo.Stage (Nk int, Tier int)
CREATE TABLE dbo.Dim (Nk int, Tier int, IsCurrent bit)
CREATE TABLE dbo.Next (Nk int, NewTier int, OldTier int)
CREATE TABLE dbo.Gone (Nk int)
GO
INSERT dbo.Next (Nk, NewTier, OldTier)
SELECT Nk, Tier, Was FROM (
    MERGE dbo.Dim d USING dbo.Stage s ON d.Nk = s.Nk
    WHEN MATCHED AND d.Tier <> s.Tier THEN UPDATE SET IsCurrent = 0
    WHEN NOT MATCHED THEN INSERT VALUES (Nk, Tier, 1)
    OUTPUT $action, s.Nk, s.Tier, deleted.Tier) c (Act, Nk, Tier, Was)
WHERE Act = 'UPDATE';
DECLARE @gone TABLE (K int)
DELETE d OUTPUT deleted.Nk INTO @gone FROM dbo.Dim d WHERE d.IsCurrent = 0
INSERT dbo.Gone SELECT K FROM @gone

-- expect: dbo.Dim.Nk <- dbo.Stage.Nk
-- expect: dbo.Dim.Tier <- dbo.Stage.Tier
-- expect: dbo.Next.Nk <- dbo.Stage.Nk
-- expect: dbo.Next.NewTier <- dbo.Stage.Tier
-- expect: dbo.Next.OldTier <- dbo.Dim.Tier
-- expect: dbo.Gone.Nk <- dbo.Dim.Nk
-- influences: dbo.Gone <- dbo.Dim.IsCurrent

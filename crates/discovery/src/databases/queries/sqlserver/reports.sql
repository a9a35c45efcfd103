-- 2 is a report, 5 a shared data source, 8 a shared dataset and 13 a Power BI report.
SELECT [Path], [Type], CASE WHEN [Type] <> 13 THEN CAST(Content AS varbinary(max)) END
FROM dbo.[Catalog]
WHERE [Type] IN (2, 5, 8, 13)

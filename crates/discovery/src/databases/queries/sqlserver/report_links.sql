-- What each item is bound to now, which need not be what its definition says. No credential is selected.
SELECT item.[Path], 'DataSource', s.Name, shared.[Path]
FROM dbo.DataSource s
JOIN dbo.[Catalog] item ON item.ItemID = s.ItemID
JOIN dbo.[Catalog] shared ON shared.ItemID = s.Link
UNION ALL
SELECT item.[Path], 'DataSet', d.Name, shared.[Path]
FROM dbo.DataSets d
JOIN dbo.[Catalog] item ON item.ItemID = d.ItemID
JOIN dbo.[Catalog] shared ON shared.ItemID = d.LinkID

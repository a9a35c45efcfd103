-- dialect: tsql
-- about: A method of a spatial or hierarchy column uses that column, and is not a function of another database.
CREATE TABLE dbo.Region (Border geography, Centre geography, Node hierarchyid);
GO
CREATE VIEW dbo.Shape AS
SELECT r.Border.STGeometryType() AS Kind,
       Border.STNumPoints() AS Points,
       r.Border.Reduce(100).STUnion(r.Centre).STAsText() AS Outline,
       r.Node.GetReparentedValue('/1/', '/2/') AS Moved
FROM dbo.Region AS r;

-- expect: Shape.Kind <- Region.Border
-- expect: Shape.Points <- Region.Border
-- expect: Shape.Outline <- Region.Border, Region.Centre
-- expect: Shape.Moved <- Region.Node

-- dialect: tsql
-- about: functions call functions, one calls itself, and an unused argument is no source

CREATE TABLE dbo.Node (Id int, Parent int, Weight int, Note varchar(9), Scale int)
GO
CREATE FUNCTION dbo.Factorial (@n int) RETURNS int AS BEGIN
    IF @n <= 1 RETURN 1
    RETURN @n * dbo.Factorial(@n - 1)
END
GO
CREATE FUNCTION dbo.Scaled (@v int, @ignored varchar(9), @by int = 2) RETURNS int AS BEGIN RETURN dbo.Factorial(@v) * @by END
GO
CREATE FUNCTION dbo.Wrapped (@v int) RETURNS TABLE RETURN SELECT dbo.Scaled(@v, 'x', DEFAULT) AS R
GO
CREATE VIEW dbo.Sized AS
SELECT dbo.Scaled(Weight, Note, Scale) AS A, w.R AS B, dbo.Factorial(dbo.Factorial(Id)) AS C
FROM dbo.Node CROSS APPLY dbo.Wrapped(Parent) w
GO

-- expect: dbo.Sized.A <- dbo.Node.Weight, dbo.Node.Scale
-- expect: dbo.Sized.B <- dbo.Node.Parent
-- expect: dbo.Sized.C <- dbo.Node.Id

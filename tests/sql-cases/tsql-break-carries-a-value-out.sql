-- dialect: tsql
-- about: a value set before BREAK is not overwritten by the rest of the loop

CREATE TABLE dbo.Bid (Early money, Late money)
CREATE TABLE dbo.Winner (Price money)
GO
DECLARE @p money, @n int = 0
WHILE 1 = 1
BEGIN
    SELECT @p = Early FROM dbo.Bid
    IF @n > 3 BREAK
    SELECT @p = Late FROM dbo.Bid
    SET @n += 1
    IF @n > 9 BREAK
END
INSERT dbo.Winner VALUES (@p)

-- expect: dbo.Winner.Price <- dbo.Bid.Early, dbo.Bid.Late

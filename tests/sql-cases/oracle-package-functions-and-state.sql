-- dialect: oracle
-- about: a package variable set by one procedure is read by a function, and overloads differ

CREATE TABLE fx (rate NUMBER);
CREATE TABLE sale (net NUMBER, tax NUMBER, tip NUMBER);
CREATE TABLE home_sale (a NUMBER, b NUMBER);
CREATE OR REPLACE PACKAGE BODY fin.money AS
    g_rate NUMBER;
    FUNCTION conv(p NUMBER) RETURN NUMBER IS BEGIN RETURN p * g_rate; END;
    FUNCTION conv(p NUMBER, q NUMBER) RETURN NUMBER IS BEGIN RETURN q; END conv;
    PROCEDURE init IS BEGIN SELECT rate INTO g_rate FROM fx; END;
END money;
/
BEGIN
    fin.money.init;
    INSERT INTO home_sale SELECT fin.money.conv(net), fin.money.conv(q => tax, p => tip) FROM sale;
END;
/

-- expect: home_sale.a <- sale.net, fx.rate
-- expect: home_sale.b <- sale.tax

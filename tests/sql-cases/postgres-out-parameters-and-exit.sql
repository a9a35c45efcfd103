-- dialect: postgres
-- about: OUT parameters read as fields, named arguments, and EXIT out of a loop

CREATE TABLE pay (gross numeric, rate numeric, bonus numeric);
CREATE FUNCTION split(g numeric, r numeric, OUT net numeric, OUT whole numeric) AS $$
BEGIN
  LOOP
    whole := g;
    EXIT WHEN random() > 0.5;
    whole := 0;
  END LOOP;
  net := g * r;
END $$ LANGUAGE plpgsql;
CREATE VIEW slip AS SELECT (split(r => rate, g => gross)).net, s.whole FROM pay, LATERAL split(bonus, rate) s;

-- expect: slip.net <- pay.gross, pay.rate
-- expect: slip.whole <- pay.bonus

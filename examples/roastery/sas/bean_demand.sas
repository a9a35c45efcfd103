/* Green coffee to order, by origin and month. */
libname dw sqlsvr database="DW" schema="dw";
libname plan "/sas/planning";

%let roast_loss = 0.16;

proc sql;
  create table roasted as
  select p.Origin as bean_origin,
         intnx('month', s.OrderDate, 0) as roast_month format=monyy7.,
         s.Kilograms as roasted_kg,
         s.CostAmount as bean_cost
  from dw.FactSales s
  inner join dw.DimProduct p on p.ProductKey = s.ProductKey;
quit;

proc summary data=roasted nway;
  class bean_origin roast_month;
  var roasted_kg bean_cost;
  output out=roasted(drop=_type_ _freq_) sum=;
run;

data plan.bean_demand;
  set roasted;
  green_kg = roasted_kg / (1 - &roast_loss);
  lost_kg = green_kg - roasted_kg;
  %share_of(lost_kg, green_kg)
run;

proc infomaps mappath="/Roastery/Maps";
  new infomap "Bean Buying";
  insert datasource sasserver="SASApp" table="plan".bean_demand id="demand";
  insert dataitem column="demand".bean_origin name="Bean Origin";
  insert dataitem expression="<<demand.green_kg>> / 60" name="Sacks";
  insert filter name="Whole Sacks" condition="<<root.Sacks>> >= 1";
  save;
run;

/* Adds PART as a share of WHOLE to a DATA step, under the name PART_share. */
%macro share_of(part, whole);
  if &whole > 0 then &part._share = &part / &whole;
%mend share_of;

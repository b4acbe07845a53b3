"""The notes on a column that other layers act on. They are stored with readings, so their wording must stay."""

# A column has one of these notes if its values are not on the scale that a sheet stores, or that its cells print.
SHOWN_PERCENT_NOTE = "Percentages are as the sheet shows them: 12.5% is 12.5."
SHOWN_SCALE_NOTE = "Numbers are on the scale that the sheet shows them in, such as thousands."
IN_FULL_NOTE = "Amounts such as $2.5M are given in full."

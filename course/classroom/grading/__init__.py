"""`course grade`: mend each submission on a copy, run it under limits, and record its marks."""

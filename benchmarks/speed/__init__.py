"""Each section yields the header of a table and then its rows."""

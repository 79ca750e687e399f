"""From a tournament's results to figures, tables and the page that shows them."""

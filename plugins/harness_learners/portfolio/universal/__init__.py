"""Learners that average over all constant portfolios, or over all sequences of winners."""

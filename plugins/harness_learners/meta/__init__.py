"""Learners that mix copies of another learner."""

"""From a results store to tables."""

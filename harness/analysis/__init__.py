"""From a results store to tables and statistics."""

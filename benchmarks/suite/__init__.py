"""The asv suite. It reads the registry, so every installed plugin is covered."""

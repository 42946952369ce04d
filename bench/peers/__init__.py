"""The same jobs, done with the fastest other tools."""

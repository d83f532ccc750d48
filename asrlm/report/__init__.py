"""Results as people read them: terminal tables, files and plots."""

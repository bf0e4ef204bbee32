"""Writing and reading studies, projects, reports and output files."""

"""What people have typed and what became of it, a file for each subject in SQLite."""

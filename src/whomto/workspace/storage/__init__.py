"""The workspace on the disk: the pointer, tables, derived files and SQLite, safe against crashes and damage."""

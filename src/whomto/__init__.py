"""Whom to meet in a company or at a conference, and why."""

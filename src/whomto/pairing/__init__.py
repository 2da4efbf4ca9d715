"""Rounds of introductions: who sits with whom."""

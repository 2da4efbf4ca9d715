"""One person's side: signing in, their lists and facts, their download and their erasure."""
